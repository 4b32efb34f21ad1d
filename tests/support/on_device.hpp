#pragma once

#include "support/address.hpp"

#include <stridewise/stridewise.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace sw = stridewise;
using sw::index_t;

/// Whether STRIDEWISE_TEST_DEVICES, which lists ids with commas between them, names this device. If
/// so its absence fails a test, which would otherwise be skipped.
bool is_required(const char* device);

/// Gives a test a queue on the device that its parameter names, or skips it if that is absent.
class on_device : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    try {
      queue_ = std::make_unique<sw::queue>(sw::device{GetParam()});
    } catch (const sw::argument_error& absent) {
      ASSERT_FALSE(is_required(GetParam())) << absent.what();
      GTEST_SKIP() << absent.what();
    }
  }

  sw::queue& q() { return *queue_; }

  template <class T>
  sw::array<T> upload(const std::vector<T>& host) {
    sw::array<T> result{q(), host.size()};
    sw::copy(q(), host, result);
    return result;
  }

  template <class T>
  auto download(sw::view<T> source) {
    std::vector<std::remove_const_t<T>> host(source.size());
    sw::copy(q(), source, host);
    q().wait();
    return host;
  }

  template <class T>
  std::vector<T> download(const sw::array<T>& source) {
    return download(source.view());
  }

 private:
  std::unique_ptr<sw::queue> queue_;
};

inline std::string device_label(const testing::TestParamInfo<const char*>& info) {
  const std::string id = info.param;
  return id.substr(0, id.find(':'));
}

inline auto every_device() { return testing::Values("cpu", "cuda:0", "opencl:0"); }

/// Declares a suite whose tests run on each of `devices`.
#define SUITE_ON(name, devices)                                              \
  class name : public on_device {}; /* NOLINT(bugprone-macro-parentheses) */ \
  INSTANTIATE_TEST_SUITE_P(, name, devices, device_label)

#define SUITE_ON_EVERY_DEVICE(name) SUITE_ON(name, every_device())
#define SUITE_ON_CPU_AND_CUDA(name) SUITE_ON(name, testing::Values("cpu", "cuda:0"))
#define SUITE_ON_CUDA(name) SUITE_ON(name, testing::Values("cuda:0"))
#define SUITE_ON_OPENCL(name) SUITE_ON(name, testing::Values("opencl:0"))

/// Matches a function that throws an `Error` whose message contains `text`.
template <class Error = sw::argument_error>
auto refuses(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

/// `calls` meet a bad index or offset, whose report contains `text`. It is thrown once: on the CPU
/// by the call, and on other devices by the next wait.
inline void expect_fault(sw::queue& q, const std::function<void()>& calls,
                         const std::string& text) {
  if (q.device().kind() == sw::device_kind::cpu) {
    EXPECT_THAT(calls, refuses<sw::index_error>(text));
  } else {
    calls();
    EXPECT_THAT([&] { q.wait(); }, refuses<sw::index_error>(text));
  }
  EXPECT_NO_THROW(q.wait());
}

/// Scratch from arrays on a device, with a record of what was asked for. It refuses requests once
/// `allowed` of them have been met.
class recording_allocator : public sw::scratch_allocator {
 public:
  explicit recording_allocator(sw::device device) : queue_(device) {}

  void* allocate(std::size_t bytes) override {
    requests.push_back(static_cast<index_t>(bytes));
    if (blocks_.size() >= allowed) return nullptr;
    ++outstanding;
    return start_of(blocks_.emplace_back(queue_, bytes)).base;
  }
  void deallocate(void* /*memory*/, std::size_t /*bytes*/) noexcept override { --outstanding; }

  std::size_t allowed = SIZE_MAX;
  std::vector<index_t> requests;
  int outstanding = 0;

 private:
  sw::queue queue_;
  std::vector<sw::array<std::byte>> blocks_;
};
