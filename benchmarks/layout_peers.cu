#include "layout_peers.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include <memory>

namespace benchmarks {
namespace {

template <class T>
std::function<void()> prepare_cub(sw::queue& q, const std::string& call, const T* from, T* to,
                                  int size) {
  cudaStream_t stream = sw::cuda::native(q);
  cub_entry run;
  if (call == "CUB sum") {
    run = [=](void* room, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(room, bytes, from, to, size, stream);
    };
  } else if (call == "CUB max") {
    run = [=](void* room, std::size_t& bytes) {
      return cub::DeviceReduce::Max(room, bytes, from, to, size, stream);
    };
  } else if (call == "CUB scan") {
    run = [=](void* room, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(room, bytes, from, to, size, stream);
    };
  } else {
    throw sw::error("there is no call " + call);
  }
  return with_scratch(q, run);
}

}  // namespace

std::function<void()> with_scratch(sw::queue& q, const cub_entry& run) {
  std::size_t bytes = 0;
  check(run(nullptr, bytes));
  const auto scratch = std::make_shared<sw::array<std::byte>>(q, bytes);
  return [=]() mutable { check(run(scratch->data(), bytes)); };
}

std::function<void()> prepare_peer(sw::queue& q, const std::string& call, const sw::any_view& from,
                                   const sw::any_view& to) {
  if (call == "plain copy") {
    return [=, stream = sw::cuda::native(q)] {
      check(cudaMemcpyAsync(to.data(), from.data(), from.size() * from.element_size(),
                            cudaMemcpyDeviceToDevice, stream));
    };
  }
  const auto prepare = [&]<class T>(T) {
    return prepare_cub(q, call, static_cast<const T*>(from.data()), static_cast<T*>(to.data()),
                       static_cast<int>(from.size()));
  };
  if (from.dtype() == sw::dtype::float32) return prepare(float{});
  if (from.dtype() == sw::dtype::int32) return prepare(std::int32_t{});
  if (from.dtype() == sw::dtype::int64) return prepare(std::int64_t{});
  throw sw::error("CUB is compiled here for float32, int32 and int64 only");
}

}  // namespace benchmarks
