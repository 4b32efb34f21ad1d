#include "opencl/runtime/context.hpp"

#include "opencl/compile/sources.hpp"

#include <stridewise/detail/require.hpp>

#include <utility>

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

owned<cl_context> context_for(cl_device_id device) {
  // Without a platform, OpenCL lets the loader choose one.
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_of(device)), 0};
  return create("creating a context", cl().clCreateContext, properties, 1, &device, nullptr,
                nullptr);
}

}  // namespace

std::shared_ptr<context> context::own(int device_number) {
  const std::scoped_lock lock{contexts().mutex};
  std::shared_ptr<context>& lasting = contexts().own[device_number];
  if (!lasting) {
    cl_device_id device = usable_devices().at(device_number).id;
    lasting = of(context_for(device).get(), device);
  }
  return lasting;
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
  return property<cl_context>(buffer, CL_MEM_CONTEXT) == handle();
}

template <class Source>
const built_program& context::kept(std::string_view name, const std::string& options,
                                   const Source& source) {
  const std::scoped_lock lock{programs_mutex_};
  std::string key = message(options, "\n", name);
  if (const auto known = programs_.find(key); known != programs_.end()) return known->second;
  return programs_[std::move(key)] = load_or_compile(handle(), device_, source(), options);
}

const built_program& context::program(const std::string& source, const std::string& options) {
  return kept(source, options, [&] { return source; });
}

const built_program& context::library_program(std::string_view file, const std::string& options) {
  return kept(file, options, [&] {
    return with_embedded_files(file, message("#include \"opencl/kernels/", file, "\""));
  });
}

}  // namespace stridewise::detail::opencl
