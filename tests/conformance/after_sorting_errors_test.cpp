// What the calls that follow a sort refuse, and with which words.

#include "support/on_device.hpp"

#include <cstdint>
#include <vector>

namespace {

using enum sw::dtype;
using sw::op;

class after_sorting_errors : public on_device {
 protected:
  static constexpr index_t room = 256;

  void SetUp() override {
    on_device::SetUp();
    if (!IsSkipped()) memory_ = upload(std::vector<std::uint8_t>(16 * room, 1));
  }

  /// A view that overlaps none of the fifteen before it.
  sw::any_view view(sw::element_format format, const std::vector<index_t>& extents) {
    return view_at(start_of(memory_) + made_++ % 16 * room, format, extents);
  }
  sw::any_view count() { return view(int64, {}); }

  /// Nothing may have been written either.
  template <class Error = sw::argument_error>
  void expect(const std::string& text, const std::function<void()>& call) {
    EXPECT_THAT(call, refuses<Error>(text));
    EXPECT_THAT(download(memory_), testing::Each(1)) << text;
  }

 private:
  sw::array<std::uint8_t> memory_;
  index_t made_ = 0;
};
INSTANTIATE_TEST_SUITE_P(, after_sorting_errors, every_device(), device_label);

TEST_P(after_sorting_errors, searchsorted) {
  const auto search = [&](const sw::any_view& sorted, const sw::any_view& values,
                          const sw::any_view& indices, sw::searchsorted_options options = {}) {
    return [=, this] { sw::searchsorted(q(), sorted, values, indices, options); };
  };
  expect("searchsorted: indices has shape (4,) but the result has (3,)",
         search(view(int8, {5}), view(int8, {3}), view(int64, {4})));
  expect("sorted has shape () and values has (3,), but sorted needs an axis",
         search(view(int8, {}), view(int8, {3}), view(int64, {3})));
  expect("they must differ only in the extent of the searched axis",
         search(view(int8, {2, 5}), view(int8, {3, 1}), view(int64, {3, 1})));
  expect("with by_rows their last extents must be equal",
         search(view(int8, {5, 2}), view(int8, {3, 4}), view(int64, {3}), {.by_rows = true}));
  expect<sw::type_error>("values has type int64 but sorted has time64",
                         search(view(time64, {5}), view(int64, {3}), view(int64, {3})));
  expect<sw::type_error>("sorted has type opaque of 4 bytes but must be a bool or a number",
                         search(view({opaque, 4}, {5}), view(int8, {3}), view(int64, {3})));
  expect<sw::type_error>("indices has type int16 but must be a 32- or 64-bit integer",
                         search(view(int8, {5}), view(int8, {3}), view(int16, {3})));
}

TEST_P(after_sorting_errors, compress_and_flatnonzero) {
  const auto compress = [&](const sw::any_view& condition, const sw::any_view& to,
                            const sw::any_view& total, std::optional<int> axis = {}) {
    return [=, this] { sw::compress(q(), condition, view(int64, {2, 3}), to, total, {axis}); };
  };
  expect(
      "compress: condition has shape (7,) but must have rank 1 and at most 6 elements, or the "
      "shape of from",
      compress(view(boolean, {7}), view(int64, {6}), count()));
  expect("condition has shape (3,) but must have rank 1 and at most 2 elements",
         compress(view(boolean, {3}), view(int64, {2, 3}), count(), 0));
  expect("to has shape (2, 2) but the result has (2, 3)",
         compress(view(boolean, {2}), view(int64, {2, 2}), count(), 0));
  expect("count has shape (2,) but must have one element",
         compress(view(boolean, {6}), view(int64, {6}), view(int64, {2})));
  expect<sw::axis_error>("compress: axis 2 is out of range",
                         compress(view(boolean, {2}), view(int64, {2, 3}), count(), 2));
  expect<sw::type_error>("to has type int32 but from has int64",
                         compress(view(boolean, {6}), view(int32, {6}), count()));
  expect<sw::type_error>("count has type float32 but must be a 32- or 64-bit integer",
                         compress(view(boolean, {6}), view(int64, {6}), view(float32, {})));
  const sw::any_view both = view(int64, {6});
  expect("to and count are both written, but overlap",
         compress(view(boolean, {6}), both, both.at(0, 5)));
  expect("flatnonzero: indices and count are both written, but overlap",
         [&] { sw::flatnonzero(q(), view(int8, {6}), both, both.at(0, 0)); });
  expect("flatnonzero: indices has shape (2, 3) but must have rank 1",
         [&] { sw::flatnonzero(q(), view(int8, {6}), view(int64, {2, 3}), count()); });
}

TEST_P(after_sorting_errors, unique_and_run_lengths) {
  const auto unique = [&](const sw::any_view& distinct, const sw::unique_options& options) {
    return [=, this] { sw::unique(q(), view(int32, {2, 3}), distinct, count(), options); };
  };
  expect("unique: the result has shape (2,) but distinct has (2, 3)",
         unique(view(int32, {2, 3}), {}));
  expect("index has shape (5,) but must have (6,)",
         unique(view(int32, {6}), {.index = view(int32, {5})}));
  expect("counts has shape (7,) but must have (6,)",
         unique(view(int32, {6}), {.counts = view(int32, {7})}));
  expect("inverse has shape (6,) but keys has (2, 3)",
         unique(view(int32, {6}), {.inverse = view(int32, {6})}));
  expect("inverse has shape (2,) but must have (3,)",
         unique(view(int32, {2, 3}), {.axis = 1, .inverse = view(int32, {2})}));
  expect<sw::type_error>("distinct has type uint32 but keys has int32",
                         unique(view(uint32, {6}), {}));
  const sw::any_view both = view(int32, {6});
  expect("index and counts are both written, but overlap",
         unique(view(int32, {6}), {.index = both, .counts = both}));
  expect("run_lengths: offsets has shape (6,) but must have (7,)",
         [&] { sw::run_lengths(q(), view(int8, {6}), view(int8, {6}), both, count()); });
}

TEST_P(after_sorting_errors, reduce_by_key) {
  const auto reduce = [&](const sw::any_view& keys, const sw::any_view& values,
                          const sw::any_view& results, op operation = op::sum) {
    return [=, this] {
      sw::reduce_by_key(q(), keys, values, view(int8, {4}), results, count(), operation);
    };
  };
  expect("reduce_by_key: keys has shape (6,) and values has (5,), but keys must have rank 1",
         reduce(view(int8, {6}), view(int8, {5}), view(int8, {4})));
  expect("keys has shape (2, 3) and values has (2, 3)",
         reduce(view(int8, {2, 3}), view(int8, {2, 3}), view(int8, {4, 3})));
  expect("results has shape (4,) but the result has (4, 2)",
         reduce(view(int8, {6}), view(int8, {6, 2}), view(int8, {4})));
  expect<sw::type_error>("results has type int32 but for float32 it must be float32 or float64",
                         reduce(view(int8, {6}), view(float32, {6}), view(int32, {4})));
  expect<sw::type_error>(
      "values has type complex64, which has no min or max",
      reduce(view(int8, {6}), view(complex64, {6}), view(complex64, {4}), op::min));
}

TEST_P(after_sorting_errors, segments_and_axes) {
  const auto reduce = [&](const sw::any_view& to, const sw::reduce_options& options) {
    return [=, this] { sw::reduce(q(), view(int8, {2, 3, 4}), to, op::sum, options); };
  };
  expect("reduce: to has shape (3, 3, 4) but the result has (2, 3, 4)",
         reduce(view(int8, {3, 3, 4}), {.segments = view(int8, {3})}));
  expect("segments has shape (0,) but must have rank 1, with n + 1 offsets for n segments",
         reduce(view(int8, {0, 3, 4}), {.segments = view(int8, {0})}));
  expect("2 axes are given, but segments need one",
         reduce(view(int8, {2, 4}), {.axis = {0, 1}, .segments = view(int8, {3})}));
  expect("reduce: axis 2 is given twice", reduce(view(int8, {2, 3}), {.axis = {2, -1}}));
  expect("to has shape (2,) but for those axes of (2, 3, 4) it must have (3,) or (1, 3, 1)",
         reduce(view(int8, {2}), {.axis = {0, 2}}));
  expect("a min needs at least one element", [&] {
    sw::reduce(q(), view(int8, {2, 3, 0}), view(int8, {3}), op::min, {.axis = {0, 2}});
  });
  expect<sw::type_error>("scan: segments has type float32 but must be an integer", [&] {
    sw::scan(q(), view(int8, {4}), view(int8, {4}), op::sum, {.segments = view(float32, {2})});
  });
}

TEST_P(after_sorting_errors, bincount) {
  expect("bincount: indices has shape (2, 3) but must have rank 1",
         [&] { sw::bincount(q(), view(int8, {2, 3}), view(int64, {4})); });
  expect("counts is empty, so no index is in range",
         [&] { sw::bincount(q(), view(int8, {6}), view(int64, {0})); });
  expect<sw::type_error>("indices has type float32 but must be an integer",
                         [&] { sw::bincount(q(), view(float32, {6}), view(int64, {4})); });
  expect("weights has shape (5,) but indices has (6,)",
         [&] { sw::bincount(q(), view(int8, {6}), view(float32, {5}), view(float32, {4})); });
  expect<sw::type_error>("sums has type float32 but for float64 it must be float64", [&] {
    sw::bincount(q(), view(int8, {6}), view(float64, {6}), view(float32, {4}));
  });
}

TEST_P(after_sorting_errors, take_and_scatter) {
  expect("take: to has shape (4, 2) but the result has (2, 4)",
         [&] { sw::take(q(), view(int8, {2, 3}), view(int8, {4}), view(int8, {4, 2}), {1}); });
  expect("from is empty, so no index is in range",
         [&] { sw::take(q(), view(int8, {0}), view(int8, {4}), view(int8, {4})); });
  expect<sw::type_error>("indices has type bool but must be an integer", [&] {
    sw::take(q(), view(int8, {3}), view(boolean, {3}), view(int8, {3}));
  });
  expect("scatter: from has shape (4, 2), which does not broadcast to (4, 3)",
         [&] { sw::scatter(q(), view(int8, {4, 2}), view(int8, {4}), view(int8, {5, 3})); });
  expect("to has rank 0 but must have from 1",
         [&] { sw::scatter(q(), view(int8, {4}), view(int8, {4}), view(int8, {})); });
  expect("axis 0 of to is empty, so no index is in range",
         [&] { sw::scatter(q(), view(int8, {4}), view(int8, {4}), view(int8, {0})); });
  expect("to is written, but with shape (5,) and byte strides (0,)", [&] {
    sw::scatter(q(), view(int8, {4}), view(int8, {4}), view(int8, {1}).broadcast({5}));
  });
  expect<sw::type_error>("to has type int64 but from has int8", [&] {
    sw::scatter(q(), view(int8, {4}), view(int8, {4}), view(int64, {5}));
  });
  expect("put_along_axis: indices has shape (4,) but to has (2, 3); they need the same rank",
         [&] { sw::put_along_axis(q(), view(int8, {4}), view(int8, {4}), view(int8, {2, 3})); });
  expect("indices has shape (3, 4), which does not broadcast to (2, 4)",
         [&] { sw::put_along_axis(q(), view(int8, {}), view(int8, {3, 4}), view(int8, {2, 3})); });
}

}  // namespace
