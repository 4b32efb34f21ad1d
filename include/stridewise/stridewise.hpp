#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array.hpp>
#include <stridewise/config.hpp>
#include <stridewise/copy.hpp>
#include <stridewise/device.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/error.hpp>
#include <stridewise/float16.hpp>
#include <stridewise/memory_kind.hpp>
#include <stridewise/pointer/strided_ptr.hpp>
#include <stridewise/queue.hpp>
#include <stridewise/radix_sorter.hpp>
#include <stridewise/sort.hpp>
#include <stridewise/sort_options.hpp>
#include <stridewise/view.hpp>
