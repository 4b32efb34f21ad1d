// Where a bad index or offset is reported, and which of several.

#include "support/on_device.hpp"

#include <functional>
#include <vector>

namespace {

using testing::ElementsAre;

class faults : public on_device {
 protected:
  void take(int index) {
    const auto indices = upload<int>({0, index});
    sw::array<int> to{q(), 3};
    sw::take_along_axis(q(), to, indices, to.view().slice(0, 0, 2));
  }

  void argsort_up_to(int offset) {
    const auto keys = upload<int>({2, 1});
    const auto offsets = upload<int>({0, offset});
    sw::array<int> indices{q(), 2};
    sw::argsort(q(), keys, indices, {.segments = offsets});
  }
};
INSTANTIATE_TEST_SUITE_P(, faults, every_device(), device_label);

TEST_P(faults, the_message_names_the_call) {
  auto keys = upload<int>({2, 1});
  auto other = upload<int>({0, 0});
  auto indices = upload<int>({0, 0});
  const auto offsets = upload<int>({0, 3});
  const sw::sort_options bad{.segments = offsets};
  const auto expect = [&](const std::string& name, const std::function<void()>& call) {
    expect_fault(q(), call, name + ": segments[1] is 3");
  };
  expect("sort", [&] { sw::sort(q(), keys, bad); });
  expect("sort_copy", [&] { sw::sort_copy(q(), keys, other, bad); });
  expect("argsort", [&] { sw::argsort(q(), keys, indices, bad); });
  expect("sort_with_indices", [&] { sw::sort_with_indices(q(), keys, other, indices, bad); });
  expect("sort_by_key", [&] { sw::sort_by_key(q(), keys, other, bad); });
  expect("argsort_by", [&] { sw::argsort_by(q(), {keys, other}, indices, {.segments = offsets}); });
  expect("radix_sorter", [&] { sw::radix_sorter<int>{q(), 2}.sort(keys, bad); });
  expect_fault(q(), [&] { take(7); }, "take_along_axis: indices holds 7,");
}

TEST_P(faults, the_first_of_two_is_reported) {
  expect_fault(q(), [&] { take(7), take(9); }, "take_along_axis: indices holds 7,");
  expect_fault(q(), [&] { take(7), argsort_up_to(5); }, "take_along_axis: indices holds 7,");
  expect_fault(q(), [&] { argsort_up_to(5), take(7); }, "argsort: segments[1] is 5,");
  expect_fault(q(), [&] { argsort_up_to(5), argsort_up_to(6); }, "argsort: segments[1] is 5,");
}

TEST_P(faults, no_data_reaches_the_host_after_one) {
  const auto from = upload<int>({10, 20, 30});
  const auto indices = upload<int>({0, 7});
  sw::array<int> to{q(), 2};
  for (const index_t step : {1, 2}) {
    std::vector host{9, 9, 9, 9};
    const auto take_and_download = [&] {
      sw::take_along_axis(q(), from, indices, to);
      sw::copy(q(), to, sw::view{host}.slice(0, 0, 2 * step, step));
    };
    EXPECT_THAT(take_and_download, refuses<sw::index_error>("take_along_axis: indices holds 7,"));
    EXPECT_THAT(host, testing::Each(9));
    EXPECT_NO_THROW(q().wait());
  }
}

TEST_P(faults, one_stays_with_its_queue_through_later_calls) {
  sw::queue other{q().device()};
  const auto calls = [&] {
    take(3);
    take(1);
    EXPECT_NO_THROW(other.wait());
  };
  expect_fault(q(), calls, "indices holds 3,");
  EXPECT_THAT(download(upload<int>({4})), ElementsAre(4));
}

}  // namespace
