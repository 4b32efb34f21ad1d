#include "algorithms/arithmetic_types.hpp"
#include "algorithms/conversions.hpp"
#include "algorithms/index_checks.hpp"
#include "algorithms/scatter/steps.hpp"
#include "algorithms/staged_views.hpp"

#include <stridewise/bincount.hpp>

namespace stridewise::detail {
namespace {

constexpr const char* bincount_name = "bincount";

void check_bins(const checker& check, const any_const_view& indices, const argument& bins) {
  const argument given{"indices", indices};
  indices.dtype() == dtype::boolean ? check.input(given) : check_index_input(check, given);
  check_rank_1(check, given);
  check_rank_1(check, bins);
  if (bins.view.empty() && !indices.empty()) {
    check.refuse(bins.name, " is empty, so no index is in range");
  }
}

any_const_view as_integers(pipeline& work, const any_const_view& indices) {
  return indices.dtype() == dtype::boolean ? converted(work, indices, dtype::uint8) : indices;
}

}  // namespace

void bincount(queue& q, const any_const_view& indices, const any_view& counts) {
  backend& device = *backend_of(q);
  const checker check{bincount_name, device};
  check_bins(check, indices, {"counts", counts});
  check_index_output(check, {"counts", counts}, indices.size());

  pipeline::run(bincount_name, device, [&](pipeline work) {
    if (indices.empty()) return work.fill(counts, 0);
    staged_views staged{work};
    const any_view bins = staged.output(counts);
    const any_const_view lane = as_integers(work, staged.input(indices));
    histogram_job job{lane_of(lane), indexed(bins, 0, lane.dtype()), lane_of(bins)};
    job.bins.wrap = 0;
    work.fill(bins, 0);
    work.submit(job);
    staged.write_back();
  });
}

void bincount(queue& q, const any_const_view& indices, const any_const_view& weights,
              const any_view& sums) {
  backend& device = *backend_of(q);
  const checker check{bincount_name, device};
  check_bins(check, indices, {"sums", sums});
  check.same_shape({"weights", weights}, {"indices", indices});
  const dtype type = weights.dtype();
  const bool is_real =
      type == dtype::boolean || is_integer(type) || kind_of(type) == number_kind::real;
  const bool converts =
      is_real && sums.dtype() == dtype::float64 && !holds_results(sums.dtype(), type);
  if (!converts) check_arithmetic_types(check, op::sum, {"weights", weights}, {"sums", sums});
  check.input({"weights", weights});
  check.output({"sums", sums});

  pipeline::run(bincount_name, device, [&](pipeline work) {
    if (indices.empty()) return work.fill(sums, 0);
    staged_views staged{work};
    const any_view bins = staged.output(sums);
    const any_const_view lane = as_integers(work, staged.input(indices));
    const any_const_view numbers =
        converted(work, staged.input(weights), converts ? sums.dtype() : type);
    work.fill(bins, 0);
    accumulate_steps(work, numbers, lane, bins, op::sum, false);
    staged.write_back();
  });
}

}  // namespace stridewise::detail
