#pragma once

// Present in a build with the OpenCL back end, which defines `STRIDEWISE_HAS_OPENCL`.

#include <stridewise/opencl/interop.hpp>
#include <stridewise/opencl/launch.hpp>
#include <stridewise/opencl/program.hpp>
