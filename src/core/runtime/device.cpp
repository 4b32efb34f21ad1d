#include "core/runtime/platform.hpp"

#include <stridewise/detail/require.hpp>
#include <stridewise/device.hpp>

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace stridewise {
namespace {

/// A kind whose devices are numbered.
struct numbered_kind {
  device_kind kind;
  std::string_view prefix;
  std::string_view not_built;
};

/// In the order of preference.
constexpr numbered_kind numbered_kinds[] = {
    {device_kind::cuda, "cuda", "this build has no CUDA"},
    {device_kind::opencl, "opencl",
     "this build has no OpenCL; install its headers (opencl-c-headers on Debian) and build again"}};

int count(device_kind kind, int (detail::platform::*counter)() const) {
  const detail::platform* platform = detail::find_platform(kind);
  return platform == nullptr ? 0 : (platform->*counter)();
}

int device_count(device_kind kind) { return count(kind, &detail::platform::device_count); }
int gpu_count(device_kind kind) { return count(kind, &detail::platform::gpu_count); }

bool is_usable(device_kind kind, int index) {
  return detail::find_platform(kind)->obstacle(index).empty();
}

}  // namespace

const detail::platform* detail::find_platform(device_kind kind) {
#ifdef STRIDEWISE_HAS_CUDA
  if (kind == device_kind::cuda) return &cuda_platform();
#endif
#ifdef STRIDEWISE_HAS_OPENCL
  if (kind == device_kind::opencl) return &opencl_platform();
#endif
  return kind == device_kind::cpu ? &cpu_platform() : nullptr;
}

device::device(std::string_view id) {
  // Naming the CPU must not start a GPU driver, which takes far longer than a small sort.
  if (id == "cpu") return;

  const std::size_t colon = id.find(':');
  const auto* named =
      std::ranges::find(numbered_kinds, id.substr(0, colon), &numbered_kind::prefix);
  bool well_formed = named != std::end(numbered_kinds);
  if (well_formed && colon != std::string_view::npos) {
    const std::string_view digits = id.substr(colon + 1);
    const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), index_);
    well_formed = problem == std::errc{} && end == digits.end() && index_ >= 0;
  }
  detail::require(well_formed, "device: '", id,
                  "' is not a device id; use 'cpu', 'cuda:N' or 'opencl:N'");

  kind_ = named->kind;
  const detail::platform* platform = detail::find_platform(kind_);
  detail::require(platform != nullptr, "device: there is no ", id, ": ", named->not_built);
  const int count = platform->device_count();
  if (index_ >= count) {
    detail::refuse("device: there is no ", id, ": ",
                   count == 0 ? platform->absence()
                              : detail::message("the last is ", named->prefix, ":", count - 1));
  }
  const std::string obstacle = platform->obstacle(index_);
  detail::require(obstacle.empty(), "device: ", id, " cannot be used: ", obstacle);
}

std::vector<device> device::all() {
  std::vector<device> found;
  const auto add = [&](device_kind kind, int begin, int end) {
    for (int index = begin; index < end; ++index) {
      if (is_usable(kind, index)) found.push_back({kind, index});
    }
  };
  for (const numbered_kind& each : numbered_kinds) add(each.kind, 0, gpu_count(each.kind));
  add(device_kind::cpu, 0, 1);
  for (const numbered_kind& each : numbered_kinds) {
    add(each.kind, gpu_count(each.kind), device_count(each.kind));
  }
  return found;
}

device device::best() {
  if (const char* chosen = std::getenv("STRIDEWISE_DEVICE"); chosen != nullptr && *chosen != '\0') {
    try {
      return device{chosen};
    } catch (const argument_error& problem) {
      throw argument_error(detail::message(problem.what(), " (set by STRIDEWISE_DEVICE)"));
    }
  }
  // No driver is started after the first that has a GPU.
  for (const numbered_kind& each : numbered_kinds) {
    for (int index = 0; index < gpu_count(each.kind); ++index) {
      if (is_usable(each.kind, index)) return {each.kind, index};
    }
  }
  return {device_kind::cpu, 0};
}

std::string device::id() const {
  if (kind_ == device_kind::cpu) return "cpu";
  return detail::message(std::ranges::find(numbered_kinds, kind_, &numbered_kind::kind)->prefix,
                         ":", index_);
}

std::string device::name() const { return detail::find_platform(kind_)->name(index_); }

device_limits device::limits() const { return detail::find_platform(kind_)->limits(index_); }

}  // namespace stridewise
