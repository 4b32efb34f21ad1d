// Boost.Compute's algorithms, on the harness's OpenCL queue and buffers.

#include "interface.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/version.hpp>

namespace benchmarks {
namespace {

namespace compute = boost::compute;

template <class T>
struct range {
  explicit range(const array& whole)
      : buffer(static_cast<cl_mem>(whole.memory)), begin(buffer, 0), end(buffer, whole.size) {}

  compute::buffer buffer;
  compute::buffer_iterator<T> begin;
  compute::buffer_iterator<T> end;
};

/// Attempts `f` with the queue and the range of `input`.
template <class... Types, class Function>
failure with_range(const context& on, const array& input, Function f) {
  return with_type<Types...>(input, [&]<class T>(T) {
    compute::command_queue queue{static_cast<cl_command_queue>(on.stream)};
    f(queue, range<T>{input});
  });
}

}  // namespace

extern "C" {

int boost_version() { return BOOST_VERSION; }

failure sort(const context& on, const array& keys) {
  return with_range<std::uint32_t, std::uint64_t, float>(
      on, keys, [](auto& queue, const auto& all) { compute::sort(all.begin, all.end, queue); });
}

failure sort_by_key(const context& on, const array& keys, const array& values) {
  return with_range<std::uint32_t>(on, keys, [&](auto& queue, const auto& all) {
    compute::sort_by_key(all.begin, all.end, range<std::uint32_t>{values}.begin, queue);
  });
}

failure sum(const context& on, const array& from, const array& to) {
  return with_range<std::uint32_t>(on, from, [&](auto& queue, const auto& all) {
    compute::reduce(all.begin, all.end, range<std::uint32_t>{to}.begin, queue);
  });
}

failure scan(const context& on, const array& from, const array& to) {
  return with_range<std::uint32_t>(on, from, [&](auto& queue, const auto& all) {
    compute::inclusive_scan(all.begin, all.end, range<std::uint32_t>{to}.begin, queue);
  });
}

}  // extern "C"
}  // namespace benchmarks
