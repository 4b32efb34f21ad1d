#pragma once

// What kernels use.
#include <stridewise/config.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/float16.hpp>
#include <stridewise/global_index.hpp>
#include <stridewise/mdspan.hpp>
#include <stridewise/memory_kind.hpp>
#include <stridewise/pointer/byte_ptr.hpp>
#include <stridewise/pointer/load_ptr.hpp>
#include <stridewise/pointer/pitched_ptr.hpp>
#include <stridewise/pointer/store_ptr.hpp>
#include <stridewise/pointer/strided_ptr.hpp>
#include <stridewise/version.hpp>
#include <stridewise/view.hpp>

// What only the host uses, which NVRTC cannot compile.
#ifndef __CUDACC_RTC__
#include <stridewise/any_view.hpp>
#include <stridewise/argmax.hpp>
#include <stridewise/argsort_by.hpp>
#include <stridewise/array.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/axis_list.hpp>
#include <stridewise/bincount.hpp>
#include <stridewise/compress.hpp>
#include <stridewise/copy.hpp>
#include <stridewise/cpu.hpp>
#include <stridewise/cuda.hpp>
#include <stridewise/device.hpp>
#include <stridewise/element_format.hpp>
#include <stridewise/error.hpp>
#include <stridewise/fill.hpp>
#include <stridewise/for_each_index.hpp>
#include <stridewise/kth_value.hpp>
#include <stridewise/nd_range.hpp>
#include <stridewise/op.hpp>
#include <stridewise/opencl.hpp>
#include <stridewise/overlap.hpp>
#include <stridewise/quantile.hpp>
#include <stridewise/quantile_method.hpp>
#include <stridewise/queue.hpp>
#include <stridewise/radix_sorter.hpp>
#include <stridewise/reduce.hpp>
#include <stridewise/scan.hpp>
#include <stridewise/scatter.hpp>
#include <stridewise/searchsorted.hpp>
#include <stridewise/sort.hpp>
#include <stridewise/sort_options.hpp>
#include <stridewise/take.hpp>
#include <stridewise/take_along_axis.hpp>
#include <stridewise/top_k.hpp>
#include <stridewise/unique.hpp>
#endif
