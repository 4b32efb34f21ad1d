#include "opencl/context.hpp"

#include "opencl/disk_cache.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace stridewise::detail::opencl {
namespace {

struct registry {
  std::recursive_mutex mutex;
  std::map<int, std::shared_ptr<context>> own;
  std::map<std::pair<cl_context, cl_device_id>, std::weak_ptr<context>> in_use;
};

/// Never destroyed, since a driver may have shut down before the program's statics do.
registry& contexts() {
  static auto* const instance = new registry;
  return *instance;
}

owned<cl_context> retained(cl_context handle) {
  check(cl().clRetainContext(handle), "retaining a context");
  return owned<cl_context>{handle};
}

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

owned<cl_program> from_source(cl_context context, cl_device_id device, const std::string& source,
                              const std::string& options) {
  const char* text = source.c_str();
  owned<cl_program> program =
      create("creating a program", cl().clCreateProgramWithSource, context, 1, &text, nullptr);
  const cl_int status =
      cl().clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  require(status != CL_INVALID_BUILD_OPTIONS, "opencl::program: the driver refuses the options '",
          options, "'");
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    refuse(
        "opencl::program: the build failed:\n",
        ask<std::string>(cl().clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG));
  }
  check(status, "building a program");
  return program;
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

}  // namespace

std::shared_ptr<context> context::own(int device_number) {
  const std::scoped_lock lock{contexts().mutex};
  std::shared_ptr<context>& kept = contexts().own[device_number];
  if (!kept) {
    cl_device_id device = usable_devices().at(device_number).id;
    kept =
        of(create("creating a context", cl().clCreateContext, nullptr, 1, &device, nullptr, nullptr)
               .get(),
           device);
  }
  return kept;
}

std::shared_ptr<context> context::of(cl_context handle, cl_device_id device) {
  const std::scoped_lock lock{contexts().mutex};
  std::erase_if(contexts().in_use, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<context>& known = contexts().in_use[{handle, device}];
  std::shared_ptr<context> found = known.lock();
  if (!found) known = found = std::make_shared<context>(handle, device);
  return found;
}

context::context(cl_context handle, cl_device_id device)
    : handle_(retained(handle)), device_(device), housekeeping_(create_queue()) {}

owned<cl_command_queue> context::create_queue() const {
  return create("creating a queue", cl().clCreateCommandQueue, handle(), device_.id, 0);
}

owned<cl_mem> context::create_buffer(index_t bytes) const {
  if (bytes > device_.limits.max_allocation_bytes) return nullptr;
  cl_int status = CL_SUCCESS;
  owned<cl_mem> buffer{cl().clCreateBuffer(handle(), CL_MEM_READ_WRITE, bytes, nullptr, &status)};
  // Drivers put the allocation off until the first use, which could be in the middle of a call.
  if (const char zero = 0; status == CL_SUCCESS) {
    status = cl().clEnqueueWriteBuffer(housekeeping_.get(), buffer.get(), CL_TRUE, 0, 1, &zero, 0,
                                       nullptr, nullptr);
  }
  if (status == CL_SUCCESS) status = cl().clFinish(housekeeping_.get());
  if (lacks_memory(status) || status == CL_OUT_OF_RESOURCES) return nullptr;
  check(status, "allocating memory");
  return buffer;
}

bool context::owns(cl_mem buffer) const {
  return ask<cl_context>(cl().clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) == handle();
}

owned<cl_program> context::build(const std::string& source, const std::string& options,
                                 bool may_cache) const {
  const cache_entry entry{message(device_.compiler, "\n", options, "\n", source)};
  if (const std::string binary = may_cache ? entry.load() : ""; !binary.empty()) {
    if (auto loaded = from_binary(handle(), device_.id, binary, options)) return loaded;
  }
  owned<cl_program> built = from_source(handle(), device_.id, source, options);
  if (may_cache && entry.enabled()) entry.store(binary_of(built.get(), device_.id));
  return built;
}

cl_program context::program(const std::string& source, const std::string& options) {
  const std::scoped_lock lock{programs_mutex_};
  owned<cl_program>& kept = programs_[message(options, "\n", source)];
  if (!kept) kept = build(source, options, true);
  return kept.get();
}

}  // namespace stridewise::detail::opencl
