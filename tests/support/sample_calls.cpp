#include "support/sample_calls.hpp"

#include "support/trial.hpp"

#include <algorithm>
#include <memory>

namespace {

constexpr index_t columns = 4;

/// A `placement` that makes its views without the heap, which may be about to fail.
class spot {
 public:
  spot(const placement& where) : model_(where.in({})) {}

  sw::any_view in(address base) const {
    auto layout = sw::detail::layout_of(model_);
    layout.origin = base + layout.origin.offset;
    return {layout, model_.format()};
  }

 private:
  sw::any_view model_;
};

}  // namespace

sample_calls::sample_calls(sw::device device) {
  const index_t size = device.kind() == sw::device_kind::opencl ? 6000 : 100000;
  add_sorts(size);
  add_steps_after_sorting(size);
  add_others(size);
  sw::queue cpu{sw::device{"cpu"}};
  for (const call& each : calls_) {
    each.run(cpu, start_of(results_.emplace_back(memory_.bytes())));
    EXPECT_TRUE(results_.back() != memory_.bytes()) << each.name << " does nothing";
  }
}

void sample_calls::add_sorts(index_t size) {
  using enum sw::dtype;
  const spot keys = memory_.add(uint32, {size});
  const spot other = memory_.add(uint32, {size}, {.gap = 4});
  const spot indices = memory_.add(uint32, {size});
  const spot wide = memory_.add(uint64, {size}, {.misalignment = 1});
  const spot complex = memory_.add(complex64, {size});
  const spot records = memory_.add({opaque, 12}, {size});
  const spot table = memory_.add(uint32, {size / columns, columns});
  const placement edges = memory_.add(int64, {5});
  write_integers(memory_.on_host(edges), {1, 4, 100, 100, size - 1});
  const spot offsets = edges;
  const sw::median_options by_column{.axis = 0};
  const sw::fractions tails{0.9, 0.1};
  const sw::quantile_options nearest{.method = sw::quantile_method::nearest};

  calls_ = {
      {"sort", [=](sw::queue& q, address at) { sw::sort(q, keys.in(at)); }},
      {"sort, unaligned", [=](sw::queue& q, address at) { sw::sort(q, wide.in(at)); }},
      {"sort, complex", [=](sw::queue& q, address at) { sw::sort(q, complex.in(at)); }},
      {"sort, rows", [=](sw::queue& q, address at) { sw::sort(q, table.in(at)); }},
      {"sort, columns", [=](sw::queue& q, address at) { sw::sort(q, table.in(at), {.axis = 0}); }},
      {"sort, segments",
       [=](sw::queue& q, address at) { sw::sort(q, keys.in(at), {.segments = offsets.in(at)}); }},
      {"sort_copy", [=](sw::queue& q, address at) { sw::sort_copy(q, keys.in(at), other.in(at)); }},
      {"argsort", [=](sw::queue& q, address at) { sw::argsort(q, keys.in(at), indices.in(at)); }},
      {"sort_with_indices",
       [=](sw::queue& q, address at) {
         sw::sort_with_indices(q, keys.in(at), other.in(at), indices.in(at));
       }},
      {"sort_by_key",
       [=](sw::queue& q, address at) { sw::sort_by_key(q, keys.in(at), other.in(at)); }},
      {"sort_by_key, records",
       [=](sw::queue& q, address at) { sw::sort_by_key(q, keys.in(at), records.in(at)); }},
      {"argsort_by",
       [=](sw::queue& q, address at) {
         sw::argsort_by(q, {keys.in(at), other.in(at), wide.in(at)}, indices.in(at));
       }},
      {"top_k",
       [=](sw::queue& q, address at) {
         sw::top_k(q, keys.in(at), other.in(at).slice(0, 0, 5), indices.in(at).slice(0, 0, 5));
       }},
      {"top_k, many",
       [=](sw::queue& q, address at) {
         sw::top_k(q, keys.in(at), other.in(at).slice(0, 0, size / 5),
                   indices.in(at).slice(0, 0, size / 5));
       }},
      {"kth_value",
       [=](sw::queue& q, address at) {
         sw::kth_value(q, keys.in(at), size / 3, other.in(at).at(0, 0), indices.in(at).at(0, 0));
       }},
      {"median, columns",
       [=](sw::queue& q, address at) {
         sw::median(q, table.in(at), complex.in(at).real().slice(0, 0, columns), by_column);
       }},
      {"quantile",
       [=](sw::queue& q, address at) {
         sw::quantile(q, keys.in(at), tails, other.in(at).slice(0, 0, 2), nearest);
       }},
      {"argmax",
       [=](sw::queue& q, address at) {
         sw::argmax(q, table.in(at).transposed(), indices.in(at).at(0, 0));
       }},
      {"radix_sorter",
       [=](sw::queue& q, address at) {
         sw::radix_sorter<std::uint32_t, std::uint32_t>{q, size}.sort(keys.in(at), other.in(at));
       },
       true}};
}

void sample_calls::add_steps_after_sorting(index_t size) {
  using enum sw::dtype;
  using sw::op;
  constexpr index_t bins = 256;
  const spot keys = memory_.add(uint8, {size});
  const spot table = memory_.add(uint8, {size / columns, columns});
  const spot crossed = memory_.add(uint32, {size / columns, columns}, {.column_major = true});
  const spot numbers = memory_.add(uint32, {size});
  const spot distinct = memory_.add(uint8, {bins});
  const spot totals = memory_.add(uint32, {bins});
  const spot offsets = memory_.add(uint32, {bins + 1});
  const spot count = memory_.add(uint32, {});
  const placement rising = memory_.add(uint32, {100});
  std::vector<index_t> squares(100);
  for (index_t i = 0; i < 100; ++i) squares[i] = i * i * size / 10000;
  write_integers(memory_.on_host(rising), squares);
  const spot edges = rising;

  const call added[] = {
      {"searchsorted",
       [=](sw::queue& q, address at) {
         sw::searchsorted(q, edges.in(at), keys.in(at), numbers.in(at));
       }},
      {"compress",
       [=](sw::queue& q, address at) {
         sw::compress(q, keys.in(at), numbers.in(at), numbers.in(at), count.in(at));
       }},
      {"compress, rows",
       [=](sw::queue& q, address at) {
         sw::compress(q, table.in(at).column(0), crossed.in(at), crossed.in(at), count.in(at), {0});
       }},
      {"flatnonzero",
       [=](sw::queue& q, address at) {
         sw::flatnonzero(q, keys.in(at), numbers.in(at), count.in(at));
       }},
      {"run_lengths",
       [=](sw::queue& q, address at) {
         sw::run_lengths(q, keys.in(at), distinct.in(at), offsets.in(at), count.in(at));
       }},
      {"unique",
       [=](sw::queue& q, address at) {
         sw::unique(q, table.in(at), distinct.in(at), count.in(at),
                    {.index = offsets.in(at).slice(0, 0, bins),
                     .inverse = crossed.in(at),
                     .counts = totals.in(at)});
       }},
      {"unique, rows",
       [=](sw::queue& q, address at) {
         sw::unique(q, table.in(at), table.in(at), count.in(at), {.axis = 0});
       }},
      {"reduce_by_key",
       [=](sw::queue& q, address at) {
         sw::reduce_by_key(q, keys.in(at), numbers.in(at), distinct.in(at), totals.in(at),
                           count.in(at), op::sum);
       }},
      {"reduce, segments",
       [=](sw::queue& q, address at) {
         sw::reduce(q, numbers.in(at), totals.in(at).slice(0, 0, 99), op::sum,
                    {.segments = edges.in(at)});
       }},
      {"scan, segments",
       [=](sw::queue& q, address at) {
         sw::scan(q, numbers.in(at), numbers.in(at), op::sum, {.segments = edges.in(at)});
       }},
      {"bincount", [=](sw::queue& q, address at) { sw::bincount(q, keys.in(at), totals.in(at)); }},
      {"bincount, weights",
       [=](sw::queue& q, address at) {
         sw::bincount(q, keys.in(at), numbers.in(at), totals.in(at));
       }},
      {"take",
       [=](sw::queue& q, address at) { sw::take(q, numbers.in(at), keys.in(at), numbers.in(at)); }},
      {"scatter", [=](sw::queue& q,
                      address at) { sw::scatter(q, numbers.in(at), keys.in(at), totals.in(at)); }},
      {"scatter, sum",
       [=](sw::queue& q, address at) {
         sw::scatter(q, numbers.in(at), keys.in(at), numbers.in(at), op::sum);
       }},
      {"put_along_axis", [=](sw::queue& q, address at) {
         sw::put_along_axis(q, crossed.in(at), table.in(at), crossed.in(at), {.axis = 0});
       }}};
  calls_.insert(calls_.end(), std::begin(added), std::end(added));
}

void sample_calls::add_others(index_t size) {
  using enum sw::dtype;
  const spot numbers = memory_.add(uint32, {size});
  const spot indices = memory_.add(uint8, {size});
  const spot total = memory_.add(uint32, {});
  const auto host = std::make_shared<std::vector<std::uint32_t>>(2 * size, 7);

  const call others[] = {
      {"copy, onto itself",
       [=](sw::queue& q, address at) { sw::copy(q, numbers.in(at), numbers.in(at).reversed(0)); }},
      {"copy, from the host",
       [=](sw::queue& q, address at) {
         sw::copy(q, sw::view{*host}.slice(0, 0, 2 * size, 2), numbers.in(at).reversed(0));
       },
       true},
      {"fill", [=](sw::queue& q, address at) { sw::fill(q, numbers.in(at), 3); }},
      {"take_along_axis",
       [=](sw::queue& q, address at) {
         sw::take_along_axis(q, numbers.in(at), indices.in(at), numbers.in(at));
       }},
      {"reduce",
       [=](sw::queue& q, address at) { sw::reduce(q, numbers.in(at), total.in(at), sw::op::sum); }},
      {"scan",
       [=](sw::queue& q, address at) {
         sw::scan(q, numbers.in(at), numbers.in(at).reversed(0), sw::op::sum);
       }},
      {"array",
       [=](sw::queue& q, address at) {
         const sw::array<std::uint32_t> extra{q, size};
         sw::fill(q, total.in(at), extra.size());
       },
       true}};
  calls_.insert(calls_.end(), std::begin(others), std::end(others));
  calls_.push_back({"queue",
                    [=](sw::queue& q, address at) {
                      const sw::queue extra{q.device()};
                      sw::fill(q, total.in(at), 1);
                    },
                    true});
}

void sample_calls::give_result(const call& which, address base) const {
  std::ranges::copy(results_[&which - calls_.data()], base.pointer());
}

testing::AssertionResult sample_calls::is_right(sw::queue& q, const call& which) const {
  return is_right(q, which, [&](address at) {
    which.run(q, at);
    q.wait();
  });
}

testing::AssertionResult sample_calls::is_right(sw::queue& q, const call& which,
                                                const std::function<void(address)>& work) const {
  return memory_.same_after(q, work, [&](address at) { give_result(which, at); })
         << " in " << which.name;
}

/// Says whether the failure came.
bool sample_calls::survives_failure(const call& which, const resource& scarce,
                                    int successes) const {
  sw::queue q = scarce.open();
  bool refused = false;
  bool failed = false;
  const auto work = [&](address at) {
    scarce.fail_after(successes);
    try {
      which.run(q, at);
    } catch (const sw::out_of_memory&) {
      refused = true;
    } catch (...) {
      scarce.has_failed();
      throw;
    }
    failed = scarce.has_failed();
    q.wait();
  };
  EXPECT_TRUE(memory_.same_after(q, work, [&](address at) {
    if (!refused) give_result(which, at);
  })) << (refused ? "after a refusal" : "with no error");
  EXPECT_TRUE(failed || !refused);
  EXPECT_TRUE(is_right(q, which));
  return failed;
}

int sample_calls::expect_failures_to_be_harmless(const resource& scarce) const {
  int failures = 0;
  for (const call& each : calls_) {
    // What a first call sets up for good, such as compiled kernels, is no leak.
    sw::queue first = scarce.open();
    EXPECT_TRUE(is_right(first, each));
    for (int successes = 0; !testing::Test::HasFailure(); ++successes, ++failures) {
      SCOPED_TRACE(each.name + ", request " + std::to_string(successes));
      const std::int64_t before = scarce.out();
      const bool failed = survives_failure(each, scarce, successes);
      const std::int64_t after = scarce.out();
      EXPECT_LE(after, before) << "a leak";
      if (!failed) break;
    }
  }
  return failures;
}
