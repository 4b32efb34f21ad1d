#include "file_sort/budget.hpp"

#include "core/host/threads.hpp"
#include "core/runtime/platform.hpp"

#include <stridewise/cpu.hpp>

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>

namespace stridewise::file_sort {
namespace {

namespace fs = std::filesystem;

constexpr index_t unlimited = INT64_MAX;

/// In bytes, the number that follows `label` at the start of a line, if there is one.
std::optional<index_t> read_amount(const fs::path& path, const std::string& label = {}) {
  std::ifstream file{path};
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(label)) continue;
    std::istringstream rest{line.substr(label.size())};
    if (index_t amount = 0; rest >> amount) return line.ends_with("kB") ? amount * 1024 : amount;
  }
  return {};
}

/// How one version of control groups names things. Cached files are not counted as used, since
/// they give way.
struct hierarchy {
  const char* marker;
  const char* root;
  const char* limit;
  const char* used;
};

constexpr hierarchy hierarchies[]{
    {"0::", "/sys/fs/cgroup", "memory.max", "anon "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "}};

index_t left_in(const hierarchy& names, const fs::path& group) {
  const fs::path folder = names.root / group.relative_path();
  const std::optional<index_t> limit = read_amount(folder / names.limit);
  const index_t left =
      limit ? *limit - read_amount(folder / "memory.stat", names.used).value_or(0) : unlimited;
  return group.has_relative_path() ? std::min(left, left_in(names, group.parent_path())) : left;
}

index_t left_in_control_groups() {
  index_t left = unlimited;
  std::ifstream groups{"/proc/self/cgroup"};
  for (std::string line; std::getline(groups, line);) {
    for (const hierarchy& names : hierarchies) {
      const std::string marker = names.marker;
      if (const std::size_t at = line.find(marker); at != std::string::npos) {
        left = std::min(left, left_in(names, line.substr(at + marker.size())));
      }
    }
  }
  return left;
}

/// A thread hardly touches its stack, but resource limits count it whole.
index_t bytes_of_a_stack() {
  pthread_attr_t defaults;
  std::size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return static_cast<index_t>(bytes);
}

index_t left_in_resource_limits() {
  index_t left = unlimited;
  for (const auto& [resource, label] :
       {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || std::cmp_greater(limit.rlim_cur, unlimited)) continue;
    const index_t used = read_amount("/proc/self/status", label).value_or(0);
    left = std::min(left, static_cast<index_t>(limit.rlim_cur) - used);
  }
  return left;
}

bool shares_host_memory(device where) {
  return where.index() >= detail::find_platform(where.kind())->gpu_count();
}

}  // namespace

void keep_threads_within_limits() {
  const index_t most = 1 + left_in_resource_limits() / 4 / bytes_of_a_stack();
  cpu::set_max_threads(detail::threads_for_tasks(most));
}

index_t host_budget(std::optional<index_t> cap) {
  const index_t stacks = bytes_of_a_stack() * (detail::threads_for(unlimited) - 1);
  const index_t left = std::min({read_amount("/proc/meminfo", "MemAvailable:").value_or(unlimited),
                                 left_in_control_groups(), left_in_resource_limits() - stacks});
  // What is left is an estimate, and others may take some meanwhile.
  const index_t allowed = std::min(left - left / 8, cap.value_or(unlimited));
  return std::max(allowed, least_cap) - program_bytes;
}

footprint budget_on(device where, std::optional<index_t> cap) {
  const index_t host = host_budget(cap);
  if (where.kind() == device_kind::cpu) return {.host = host};
  // A driver does not say how much of its memory is free.
  const device_limits limits = where.limits();
  return {host, std::min(limits.memory_bytes / 4 * 3, cap.value_or(unlimited)),
          limits.max_allocation_bytes};
}

footprint footprint_on(device where, index_t host_bytes, index_t operand_bytes,
                       index_t working_bytes) {
  if (where.kind() == device_kind::cpu) return {.host = host_bytes + working_bytes};
  return {host_bytes + operand_bytes + (shares_host_memory(where) ? working_bytes : 0),
          working_bytes, std::max(operand_bytes, working_bytes - operand_bytes)};
}

}  // namespace stridewise::file_sort
