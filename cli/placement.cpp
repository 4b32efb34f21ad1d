#include "placement.hpp"

#include <algorithm>
#include <cstdlib>

namespace stridewise::cli {
namespace {

/// Below this many keys, starting a GPU's driver costs more than the GPU saves.
constexpr index_t fewest_keys_for_a_gpu = index_t{1} << 26;

}  // namespace

device choose_device(const std::optional<device>& asked, index_t keys, index_t bytes) {
  if (asked) return *asked;
  const char* named = std::getenv("STRIDEWISE_DEVICE");
  if (named != nullptr && *named != '\0') return device::best();
  if (keys < fewest_keys_for_a_gpu) return device{"cpu"};

  const device best = device::best();
  const device_limits limits = best.limits();
  // Scratch is one allocation, and may be several times as large as the data.
  const index_t room = std::min(limits.memory_bytes, limits.max_allocation_bytes);
  return bytes <= room / 4 ? best : device{"cpu"};
}

resident::resident(queue& q, const npy::contents& file)
    : memory_(q, q.device().kind() == device_kind::cpu ? 0 : file.size_in_bytes()),
      host_(file.view()),
      view_(memory_.size() == 0 ? host_ : file.view_in(memory_.view())) {}

resident resident::upload(queue& q, const npy::contents& file) {
  resident placed{q, file};
  copy(q, placed.host_, placed.view_);
  return placed;
}

void resident::download(queue& q) const {
  q.wait();
  copy(q, view_, host_);
}

}  // namespace stridewise::cli
