#include "opencl/compile/build.hpp"

#include "opencl/compile/disk_cache.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace stridewise::detail::opencl {
namespace {

/// Null if the driver does not take the binary.
owned<cl_program> from_binary(cl_context context, cl_device_id device, const std::string& binary,
                              const std::string& options) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  owned<cl_program> program{
      cl().clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr)};
  const bool built = program && cl().clBuildProgram(program.get(), 1, &device, options.c_str(),
                                                    nullptr, nullptr) == CL_SUCCESS;
  return built ? std::move(program) : nullptr;
}

/// Empty if the driver gives none. A program has a place for each device of its context.
std::string binary_of(cl_program program, cl_device_id device) {
  const auto devices =
      ask<std::vector<cl_device_id>>(cl().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  std::vector<std::size_t> sizes(devices.size());
  const auto get = [&](cl_program_info name, auto& to) {
    return cl().clGetProgramInfo(program, name, to.size() * sizeof(to.front()),
                                 static_cast<void*>(to.data()), nullptr) == CL_SUCCESS;
  };
  const std::size_t own = std::ranges::find(devices, device) - devices.begin();
  if (own == devices.size() || !get(CL_PROGRAM_BINARY_SIZES, sizes)) return {};

  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> targets;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    binaries[i].resize(sizes[i]);
    targets.push_back(binaries[i].data());
  }
  return get(CL_PROGRAM_BINARIES, targets) ? binaries[own] : std::string{};
}

bool names_an_error(const std::string& log) {
  return log.find("error") != std::string::npos || log.find("Error") != std::string::npos;
}

}  // namespace

built_program compile(cl_context context, const device_facts& device, const std::string& source,
                      const std::string& options) {
  // PoCL fails a build, and logs no error, if another process replaces the same program in its
  // cache at that moment. MPI ranks build in step, so they meet this often.
  constexpr int most_attempts = 4;
  const char* text = source.c_str();
  for (int attempt = 1;; ++attempt) {
    owned<cl_program> program =
        create("creating a program", cl().clCreateProgramWithSource, context, 1, &text, nullptr);
    const cl_int status =
        cl().clBuildProgram(program.get(), 1, &device.id, options.c_str(), nullptr, nullptr);
    require(status != CL_INVALID_BUILD_OPTIONS, "opencl::program: the driver refuses the options '",
            options, "'");
    if (status != CL_BUILD_PROGRAM_FAILURE) {
      check(status, "building a program");
      return {std::move(program), true};
    }
    const auto log = ask<std::string>(cl().clGetProgramBuildInfo, program.get(), device.id,
                                      CL_PROGRAM_BUILD_LOG);
    require(attempt < most_attempts && !names_an_error(log), "opencl::program: the build failed:\n",
            log);
  }
}

built_program load_or_compile(cl_context context, const device_facts& device,
                              const std::string& source, const std::string& options) {
  const cache_entry entry{message(device.compiler, "\n", options, "\n", source)};
  if (const std::string binary = entry.load(); !binary.empty()) {
    if (auto loaded = from_binary(context, device.id, binary, options)) return {std::move(loaded)};
  }
  built_program built = compile(context, device, source, options);
  if (entry.enabled()) entry.store(binary_of(built.handle.get(), device.id));
  return built;
}

}  // namespace stridewise::detail::opencl
