#pragma once

#include <stridewise/stridewise.hpp>

#include <cstring>

// Kernels written with the library, each followed by its twin with raw pointers.

namespace benchmarks {

namespace sw = stridewise;
using sw::index_t;

__device__ inline index_t along_x() { return index_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline index_t along_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

template <class In, class Out>
__global__ void twice(In in, Out out) {
  const index_t i = sw::cuda::global_index();
  out[i] = 2 * in[i];
}

__global__ void twice_dense(const float* in, float* out) { out[along_x()] = 2 * in[along_x()]; }

__global__ void twice_strided(const float* in, index_t stride, float* out) {
  out[along_x()] = 2 * in[along_x() * stride];
}

__global__ void twice_pitched(const float* in, index_t width, index_t pitch, float* out) {
  const index_t i = along_x();
  out[i] = 2 * in[i / width * pitch + i % width];
}

__global__ void twice_pitched_here(const float* in, index_t width, index_t pitch, float* out) {
  const index_t i = sw::cuda::global_index();
  out[i] = 2 * sw::pitched_ptr{in, width, sw::bytes{pitch * 4}}[i];
}

__global__ void twice_ldcs(const float* in, float* out) {
  out[along_x()] = 2 * __ldcs(in + along_x());
}

__global__ void twice_stwt(const float* in, float* out) {
  __stwt(out + along_x(), 2 * in[along_x()]);
}

__global__ void twice_strided_ldg(const float* in, index_t stride, float* out) {
  out[along_x()] = 2 * __ldg(in + along_x() * stride);
}

__global__ void unpack(sw::const_byte_ptr records, index_t size, float* out) {
  const index_t i = sw::cuda::global_index();
  out[i] = (records + i * size + 1).load<float>();
}

__global__ void unpack_raw(const void* records, index_t size, float* out) {
  float value = 0;
  std::memcpy(&value, static_cast<const char*>(records) + along_x() * size + 1, sizeof value);
  out[along_x()] = value;
}

__global__ void twice_aligned(sw::const_byte_ptr records, index_t size, float* out) {
  const index_t i = sw::cuda::global_index();
  out[i] = 2 * *(records + i * size).as<float>();
}

__global__ void twice_view(sw::view<const float, 2> in, sw::view<float, 2> out) {
  const index_t i = sw::cuda::global_index<2>(0);
  const index_t j = sw::cuda::global_index<2>(1);
  out(i, j) = 2 * in(i, j);
}

__global__ void twice_matrix(const float* in, index_t pitch, float* out, index_t width) {
  out[along_y() * width + along_x()] = 2 * in[along_y() * pitch + along_x()];
}

__global__ void twice_rows(const float* in, index_t pitch, float* out, index_t width) {
  const index_t i = blockIdx.y;
  out[i * width + along_x()] = 2 * in[i * pitch + along_x()];
}

__global__ void twice_slices(const float* in, index_t slice, index_t pitch, float* out,
                             index_t height, index_t width) {
  const index_t i = blockIdx.z;
  const index_t j = blockIdx.y;
  out[(i * height + j) * width + along_x()] = 2 * in[i * slice + j * pitch + along_x()];
}

__global__ void sum_columns(sw::view<const float, 2> in, float* out) {
  const index_t j = sw::cuda::global_index();
  float sum = 0;
  for (const float value : in.column(j)) sum += value;
  out[j] = sum;
}

__global__ void sum_columns_raw(const float* in, index_t height, index_t pitch, float* out) {
  float sum = 0;
  for (index_t i = 0; i < height; ++i) sum += in[i * pitch + along_x()];
  out[along_x()] = sum;
}

inline void twice_each(sw::queue& q, sw::view<const float> in, sw::view<float> out) {
  sw::for_each_index(q, {out.size()},
                     [=] STRIDEWISE_HOST_DEVICE(index_t i) { out(i) = 2 * in(i); });
}

inline void twice_each(sw::queue& q, sw::view<const float, 2> in, sw::view<float, 2> out) {
  sw::for_each_index(
      q, {out.extent(0), out.extent(1)},
      [=] STRIDEWISE_HOST_DEVICE(index_t i, index_t j) { out(i, j) = 2 * in(i, j); });
}

inline void twice_each(sw::queue& q, sw::view<const float, 3> in, sw::view<float, 3> out) {
  sw::for_each_index(q, {out.extent(0), out.extent(1), out.extent(2)},
                     [=] STRIDEWISE_HOST_DEVICE(index_t i, index_t j, index_t k) {
                       out(i, j, k) = 2 * in(i, j, k);
                     });
}

/// Reads a table at random places, while the places and the results stream past.
template <sw::load_hint Load, sw::store_hint Store>
__global__ void look_up(const float* table, std::uint32_t size, const std::uint32_t* places,
                        float* out) {
  const index_t i = sw::cuda::global_index();
  sw::with_hint<Store>(out)[i] = table[__umulhi(sw::with_hint<Load>(places)[i], size)];
}

}  // namespace benchmarks
