#include "boost_peers.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>

namespace boost_peers {
namespace {

namespace compute = boost::compute;
namespace sw = stridewise;

template <class T>
struct range {
  explicit range(sw::view<T> whole)
      : buffer(sw::opencl::native(whole).buffer), begin(buffer, 0), end(buffer, whole.size()) {}

  compute::buffer buffer;
  compute::buffer_iterator<T> begin;
  compute::buffer_iterator<T> end;
};

}  // namespace

template <class Key>
void sort(sw::queue& q, sw::view<Key> keys) {
  compute::command_queue queue{sw::opencl::native(q)};
  const range all{keys};
  compute::sort(all.begin, all.end, queue);
}

template void sort(sw::queue&, sw::view<std::uint32_t>);
template void sort(sw::queue&, sw::view<std::uint64_t>);
template void sort(sw::queue&, sw::view<float>);

void sort_by_key(sw::queue& q, sw::view<std::uint32_t> keys, sw::view<std::uint32_t> values) {
  compute::command_queue queue{sw::opencl::native(q)};
  const range all{keys};
  compute::sort_by_key(all.begin, all.end, range{values}.begin, queue);
}

void sum(sw::queue& q, sw::view<std::uint32_t> from, sw::view<std::uint32_t> to) {
  compute::command_queue queue{sw::opencl::native(q)};
  const range all{from};
  compute::reduce(all.begin, all.end, range{to}.begin, queue);
}

void scan(sw::queue& q, sw::view<std::uint32_t> from, sw::view<std::uint32_t> to) {
  compute::command_queue queue{sw::opencl::native(q)};
  const range all{from};
  compute::inclusive_scan(all.begin, all.end, range{to}.begin, queue);
}

}  // namespace boost_peers
