#pragma once

#include "core/jobs/select.hpp"
#include "core/layout/scratch_layout.hpp"
#include "opencl/runtime/stream.hpp"
#include "opencl/tile_plan.hpp"

#include <string_view>
#include <type_traits>

namespace stridewise::detail::opencl {

/// Finds the codes at some places of each lane's sort, as `kernels/select/search.clh` describes.
/// One group makes all the passes over a lane, in the kernel that writes the results. But where
/// lanes are few and long, groups share them in chunks, and a pass is two kernels.
class radix_select {
 public:
  /// It searches the candidates of `job`, whose outputs only take part in the grid of lanes.
  radix_select(const stream& on, const select_job& job, index_t places, address scratch,
               scratch_layout& parts);

  /// In each lane.
  index_t chunks() const { return plan_.chunks; }

  /// Queues the passes over shared lanes: as many as any keys need, since the host never learns
  /// when the places are found. The passes after that read nothing.
  template <class Goal>
  void search_shared_lanes(stream& on, const Goal& goal) const {
    if (chunks() == 1) return;
    const auto kernel = [&](const char* name) -> const built_kernel& {
      constexpr bool finds_quantiles = std::is_same_v<Goal, quantile_goal>;
      return on.kernel(
          variant(on, "select/narrow_ranges.cl", name, finds_quantiles, sizeof(ulong)));
    };
    const index_t lanes = job_.shape.count;
    on.launch(kernel("start_searches"), lanes, searches_, plan_);
    for (int pass = 0; pass < most_passes(); ++pass) {
      launch(on, variant(on, "select/count_bins.cl", "count_bins"), lanes * chunks());
      on.launch(kernel("narrow_ranges"), lanes, searches_, plan_, goal, cl_int{pass == 0});
    }
  }

  kernel_variant variant(const stream& on, std::string_view file, const char* name,
                         bool finds_quantiles = false, index_t count_size = sizeof(uint)) const;

  /// For a kernel that begins with `SEARCH_PARAMETERS`, and then takes `arguments`.
  template <class... Arguments>
  void launch(stream& on, const kernel_variant& variant, index_t groups,
              const Arguments&... arguments) const {
    on.launch(
        on.kernel(variant), groups, job_.keys.origin, job_.groups.numbers.origin, searches_, plan_,
        grid_of_lanes(on, job_.shape, {job_.values, job_.keys, job_.indices, job_.groups.numbers}),
        on.notes_buffer(), masks_of(job_.order), arguments...);
  }

 private:
  index_t chunk_length(const stream& on) const;
  int most_passes() const;

  select_job job_;
  search_plan plan_{};
  address searches_;
};

}  // namespace stridewise::detail::opencl
