#include "opencl/user_kernels/program.hpp"

#include "core/host/heap.hpp"
#include "opencl/backend.hpp"
#include "opencl/compile/build_log.hpp"
#include "opencl/compile/disk_cache.hpp"
#include "opencl/compile/sources.hpp"

#include <stridewise/detail/require.hpp>
#include <stridewise/opencl/program.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <utility>

namespace stridewise {
namespace detail::opencl {
namespace {

/// Joins each line that ends in a backslash to the next.
std::string with_lines_joined(std::string text) {
  for (const std::string_view joint : {"\\\n", "\\\r\n"}) {
    for (std::size_t at = 0; (at = text.find(joint, at)) != std::string::npos;) {
      text.erase(at, joint.size());
    }
  }
  return text;
}

/// Whether a word that stands between these two texts may be a directive or an option.
bool may_name_a_file(std::string_view before, std::string_view after) {
  before = before.substr(0, before.find_last_not_of(" \t\v\f") + 1);
  if (before.ends_with('-') || before.ends_with("__has_")) return true;
  if (!after.empty() && std::isalnum(static_cast<unsigned char>(after.front())) != 0) return false;
  return std::ranges::any_of(std::array{"#", "%:", "?\?=", "*/"},
                             [&](const char* end) { return before.ends_with(end); });
}

/// Whether the build may depend on a file, whose contents no cache knows. It errs towards yes.
bool reads_files(const std::string& source, const std::string& options) {
  const std::string joined = with_lines_joined(message(options, "\n", source));
  const std::string_view text = joined;
  for (const std::string_view word : {"include", "import", "imacros", "embed"}) {
    for (std::size_t at = 0; (at = text.find(word, at + 1)) != std::string::npos;) {
      if (may_name_a_file(text.substr(0, at), text.substr(at + word.size()))) return true;
    }
  }
  return false;
}

/// A driver may have a cache of its own that looks only at the text.
std::string made_unique(const std::string& source) {
  return message(source, "\n// ", std::chrono::system_clock::now().time_since_epoch().count());
}

/// A binary need not describe its parameters. So that a launch is checked alike whatever is cached,
/// the description always comes from a build of the source, and is cached beside the binary.
std::string cached_description(const context& owner, const built_program& program,
                               const std::string& source, const std::string& options) {
  const cache_entry entry{
      message("signatures 1\n", owner.device().compiler, "\n", options, "\n", source)};
  std::string description = entry.load();
  if (!description.empty()) return description;
  const auto describe = [&](const built_program& built) {
    return describe_kernels(built.handle.get(), owner.device().id);
  };
  description = program.is_from_source
                    ? describe(program)
                    : describe(compile(owner.handle(), owner.device(), source, options));
  entry.store(description);
  return description;
}

}  // namespace

user_program::user_program(std::shared_ptr<context> owner, std::string_view source,
                           std::string_view options)
    : owner_(std::move(owner)) {
  require(source.find('\0') == std::string_view::npos, "opencl::program: source has a null byte");
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());

  const std::string text = with_embedded_files("source", source);
  const std::string flags = message(describing_option, options.empty() ? "" : " ", options);
  try {
    build(text, flags);
  } catch (const argument_error& failure) {
    refuse(with_original_lines(failure.what(), text));
  }
}

void user_program::build(const std::string& source, const std::string& options) {
  if (reads_files(source, options)) {
    uncached_ = compile(owner_->handle(), owner_->device(), made_unique(source), options).handle;
    handle_ = uncached_.get();
    kernels_ = parse_signatures(describe_kernels(handle_, owner_->device().id));
  } else {
    const built_program& kept = owner_->program(source, options);
    handle_ = kept.handle.get();
    kernels_ = parse_signatures(cached_description(*owner_, kept, source, options));
  }
}

const signature& user_program::find(std::string_view name) const {
  const auto found = std::ranges::find(kernels_, name, &signature::name);
  if (found != kernels_.end()) return *found;
  std::string names;
  for (const signature& kernel : kernels_) names += message(names.empty() ? "" : ", ", kernel.name);
  refuse("opencl::program: there is no kernel '", name, "'; the program has ",
         names.empty() ? "none" : names);
}

user_kernel::user_kernel(std::shared_ptr<const user_program> source, std::string_view name)
    : program(std::move(source)),
      declared(program->find(name)),
      handle(create("creating a kernel", cl().clCreateKernel, program->handle(),
                    declared.name.c_str())) {
  cl_device_id device = program->owner().device().id;
  limits = {static_cast<index_t>(ask<std::size_t>(cl().clGetKernelWorkGroupInfo, handle.get(),
                                                  device, CL_KERNEL_WORK_GROUP_SIZE)),
            declared.local_memory_bytes};
  max_argument_bytes = program->owner().device().max_argument_bytes;
}

}  // namespace detail::opencl

opencl::program::program(const queue& q, std::string_view source, std::string_view options)
    : state_(detail::guarding_heap("opencl::program", [&] {
        return std::make_shared<detail::opencl::user_program>(
            detail::opencl::context_of("opencl::program", q), source, options);
      })) {}

opencl::kernel opencl::program::kernel(std::string_view name) const {
  return opencl::kernel{detail::guarding_heap("opencl::program", [&] {
    return std::make_shared<detail::opencl::user_kernel>(state_, name);
  })};
}

}  // namespace stridewise
