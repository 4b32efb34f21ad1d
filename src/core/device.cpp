#include "core/backend.hpp"

#include <stridewise/detail/require.hpp>
#include <stridewise/device.hpp>

#include <charconv>
#include <cstdlib>

namespace stridewise {

const detail::platform* detail::find_platform(device_kind kind) {
#ifdef STRIDEWISE_HAS_CUDA
  if (kind == device_kind::cuda) return &cuda_platform();
#endif
  return kind == device_kind::cpu ? &cpu_platform() : nullptr;
}

device::device(std::string_view id) {
  // Naming the CPU must not start a GPU driver, which takes far longer than a small sort.
  if (id == "cpu") return;

  constexpr std::string_view prefix = "cuda:";
  bool well_formed = id == "cuda";
  if (id.starts_with(prefix)) {
    const std::string_view digits = id.substr(prefix.size());
    const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), index_);
    well_formed = problem == std::errc{} && end == digits.end() && index_ >= 0;
  }
  detail::require(well_formed, "device: '", id, "' is not a device id; use 'cpu' or 'cuda:N'");

  kind_ = device_kind::cuda;
  const detail::platform* platform = detail::find_platform(kind_);
  if (platform == nullptr) {
    throw argument_error(detail::message("device: there is no ", id, ": this build has no CUDA"));
  }
  const int count = platform->device_count();
  if (index_ >= count) {
    throw argument_error(detail::message(
        "device: there is no ", id, ": ",
        count == 0 ? platform->absence() : detail::message("the last is cuda:", count - 1)));
  }
}

std::vector<device> device::all() {
  std::vector<device> found;
  for (const device_kind kind : {device_kind::cuda, device_kind::cpu}) {
    const detail::platform* platform = detail::find_platform(kind);
    const int count = platform == nullptr ? 0 : platform->device_count();
    for (int index = 0; index < count; ++index) found.push_back({kind, index});
  }
  return found;
}

device device::best() {
  const char* chosen = std::getenv("STRIDEWISE_DEVICE");
  if (chosen == nullptr || *chosen == '\0') return all().front();
  try {
    return device{chosen};
  } catch (const argument_error& problem) {
    throw argument_error(detail::message(problem.what(), " (set by STRIDEWISE_DEVICE)"));
  }
}

std::string device::id() const {
  return kind_ == device_kind::cpu ? "cpu" : detail::message("cuda:", index_);
}

std::string device::name() const { return detail::find_platform(kind_)->name(index_); }

device_limits device::limits() const { return detail::find_platform(kind_)->limits(index_); }

}  // namespace stridewise
