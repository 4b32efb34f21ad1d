#include "core/runtime/backend.hpp"

#include "core/runtime/platform.hpp"
#include "cpu/jobs.hpp"
#include "cpu/map.hpp"
#include "cpu/scratch_pool.hpp"
#include "cpu/tuning.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>
#include <limits>
#include <utility>

namespace stridewise::detail {
namespace cpu {
namespace {

class cpu_backend final : public backend {
 public:
  using backend::backend;

  void* native() const override { return nullptr; }
  void wait() override {}
  /// A job throws its fault at once.
  fault_report take_fault() override { return {}; }
  void close() noexcept override {}

  memory_kind memory() const override { return memory_kind::host; }
  reach reach_of(address place) const override {
    return place.kind == memory_kind::host || place.kind == memory_kind::unknown ? reach::direct
                                                                                 : reach::none;
  }
  std::shared_ptr<void> allocate(index_t bytes) override { return allocate_block(bytes); }
  scratch_allocator& pool() override { return pool_; }

  void transfer(address from, address to, index_t bytes) override {
    std::memcpy(to.pointer(), from.pointer(), bytes);
  }

  index_t scratch_bytes(any_job job) const override {
    return visit_for_scratch(job, [](const auto& own) { return cpu::scratch_bytes(own); });
  }
  void run(any_job job, address scratch) override {
    std::visit([&](const auto* own) { cpu::run(*own, scratch); }, job);
  }

  index_t narrowest_accumulator() const override { return 1; }
  bool scatters_in_order() const override { return true; }
  sort_limits limits_of_sort(index_t /*element_size*/) const override {
    return {.longest_crossed_lane = tuning::longest_crossed_lane,
            .longest_cut_lane = std::numeric_limits<index_t>::max()};
  }
  select_limits limits_of_select(const selection_size& size) const override {
    const bool is_better_unpruned =
        !size.lanes_cross && (size.k == 1 || size.length / tuning::fewest_pruned_for_each < size.k);
    return {.longest_unpruned = is_better_unpruned ? size.length : tuning::longest_batched_lane,
            .longest_crossed_lane = tuning::longest_batched_lane,
            .most_sorted = tuning::most_sorted,
            .most_quantiles = tuning::most_quantiles,
            .longest_sorted_whole = tuning::longest_sorted_whole};
  }

 private:
  scratch_pool pool_;
};

class host final : public platform {
 public:
  int device_count() const override { return 1; }

  std::string name(int /*index*/) const override {
    std::ifstream processors{"/proc/cpuinfo"};
    for (std::string line; std::getline(processors, line);) {
      const std::size_t colon = line.find(": ");
      if (line.starts_with("model name") && colon != std::string::npos) {
        return line.substr(colon + 2);
      }
    }
    return "CPU";
  }

  /// A CPU has no grid and no local memory: its work is loops, which nothing bounds.
  device_limits limits(int /*index*/) const override {
    constexpr index_t unbounded = std::numeric_limits<index_t>::max();
    device_limits limits;
    limits.max_dimensions = static_cast<int>(limits.max_group_extent.size());
    limits.max_group_extent.fill(unbounded);
    limits.max_group_size = unbounded;
    limits.max_group_count.fill(unbounded);
    limits.memory_bytes = index_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
    limits.max_allocation_bytes = limits.memory_bytes;
    return limits;
  }

  std::shared_ptr<backend> open(device device,
                                std::shared_ptr<scratch_allocator> allocator) const override {
    return std::make_shared<cpu_backend>(device, std::move(allocator));
  }
};

}  // namespace
}  // namespace cpu

const platform& cpu_platform() {
  static const cpu::host instance;
  return instance;
}

}  // namespace stridewise::detail
