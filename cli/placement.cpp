#include "placement.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <vector>

namespace stridewise::cli {
namespace {

/// Below this many keys, starting a GPU's driver costs more than the GPU saves.
constexpr index_t fewest_keys_for_a_gpu = index_t{1} << 26;

std::string device_in_environment() {
  const char* named = std::getenv("STRIDEWISE_DEVICE");
  return named == nullptr ? "" : named;
}

}  // namespace

device choose_device(const std::optional<device>& asked, index_t keys, index_t bytes) {
  if (asked) return *asked;
  if (!device_in_environment().empty()) return device::best();
  if (keys < fewest_keys_for_a_gpu) return device{"cpu"};

  const device best = device::best();
  const device_limits limits = best.limits();
  // Scratch is one allocation, and may be several times as large as the data.
  const index_t room = std::min(limits.memory_bytes, limits.max_allocation_bytes);
  return bytes <= room / 4 ? best : device{"cpu"};
}

device device_of_rank(const std::string& asked, int rank_on_node) {
  const std::string id = asked.empty() ? device_in_environment() : asked;
  const device first = id.empty() ? device::best() : device{id};
  if (first.kind() == device_kind::cpu || id.find(':') != std::string::npos) return first;

  // GPUs are listed before the CPU, and a kind's other devices after it.
  const std::vector<device> all = device::all();
  const auto others = std::ranges::find(all, device{"cpu"});
  const bool is_gpu = std::find(all.begin(), others, first) != others;
  std::vector<device> alike;
  std::copy_if(is_gpu ? all.begin() : others, is_gpu ? others : all.end(),
               std::back_inserter(alike),
               [&](device listed) { return listed.kind() == first.kind(); });
  return alike[rank_on_node % alike.size()];
}

}  // namespace stridewise::cli
