#pragma once

#include "support/image.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

/// Something that a call allocates from, and that can be made to fail.
struct resource {
  /// So many more requests succeed, and then one fails.
  std::function<void(int)> fail_after;
  /// Calls the failure off, and says whether it came.
  std::function<bool()> has_failed;
  /// How much of it is in use.
  std::function<std::int64_t()> out;
  /// Opens a queue that draws on it.
  std::function<sw::queue()> open;
};

/// One call of each algorithm, and of each way in which core composes one, on the same image.
class sample_calls {
 public:
  struct call {
    std::string name;
    std::function<void(sw::queue&, address)> run;
    bool waits = false;  ///< If so, no graph can capture it.
  };

  /// For lanes that are long enough to need scratch and threads on `device`.
  explicit sample_calls(sw::device device);
  sample_calls(const sample_calls&) = delete;
  sample_calls& operator=(const sample_calls&) = delete;

  const std::vector<call>& all() const { return calls_; }

  /// Whether the call gives the bytes that it gave on the CPU when this object was made.
  testing::AssertionResult is_right(sw::queue& q, const call& which) const;
  /// The same for other `work` that is to make the call, on the image at an address.
  testing::AssertionResult is_right(sw::queue& q, const call& which,
                                    const std::function<void(address)>& work) const;
  /// The bytes of the image before any call.
  const std::vector<std::byte>& input() const { return memory_.bytes(); }

  /// Fails each request of each call in turn, and returns how many there were. The call must throw
  /// `out_of_memory` and write nothing, or else succeed; leak nothing; and work when it is
  /// repeated.
  int expect_failures_to_be_harmless(const resource& scarce) const;

 private:
  void add_sorts(index_t size);
  void add_steps_after_sorting(index_t size);
  void add_others(index_t size);
  void give_result(const call& which, address base) const;
  bool survives_failure(const call& which, const resource& scarce, int successes) const;

  image memory_;
  std::vector<call> calls_;
  std::vector<std::vector<std::byte>> results_;
};
