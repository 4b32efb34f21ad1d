// Launches the kernels of pointer_kernels.cuh.

#include "library.hpp"
#include "pointer_kernels.cuh"

#include <functional>
#include <map>

namespace benchmarks {
namespace {

// Every extent is a multiple of `threads`, so that no kernel needs a check of its bounds.
constexpr int threads = 256;
constexpr index_t width = 2048;
constexpr index_t pitch = width + 64;
constexpr index_t slice_height = 64;

struct twins {
  std::function<void()> ours;
  std::function<void()> raw;
};

void launch_twin(sw::queue& q, const std::string& name, bool raw, int count,
                 sw::view<const float> all, sw::view<float> flat) {
  const index_t size = flat.size();
  const index_t height = size / width;
  if (size % (slice_height * width) != 0) throw sw::error{"the size must be a multiple of 2^17"};
  const float* in = all.data();
  float* out = flat.data();
  const sw::view<const float, 2> rows{in, {height, width}, sw::byte_strides{4 * pitch, 4}};
  const auto matrix = flat.reshaped({height, width});
  const sw::nd_range range{{size}, {threads}};
  const dim3 blocks(size / threads);
  const dim3 row_blocks(width / threads, height);
  const dim3 slice_blocks(width / threads, slice_height, height / slice_height);

  const auto checked = [&q](auto kernel, const sw::nd_range& over, auto... arguments) {
    return [=, &q] { sw::cuda::launch(q, kernel, over, arguments...); };
  };
  const auto plain = [stream = sw::cuda::native(q)](auto kernel, dim3 grid, auto... arguments) {
    return [=] { kernel<<<grid, threads, 0, stream>>>(arguments...); };
  };
  const auto through = [&]<class In, class Out>(In from, Out to) {
    return checked(twice<In, Out>, range, from, to);
  };
  const auto each = [&q](auto from, auto to) { return [=, &q] { twice_each(q, from, to); }; };

  const std::map<std::string, twins> kernels{
      {"`strided_ptr`",
       {through(sw::strided_ptr{in, 2}, out), plain(twice_strided, blocks, in, 2, out)}},
      {"`pitched_ptr`",
       {through(sw::pitched_ptr{in, width, sw::bytes{4 * pitch}}, out),
        plain(twice_pitched, blocks, in, width, pitch, out)}},
      {"`pitched_ptr`, made by each thread",
       {checked(twice_pitched_here, range, in, width, pitch, out),
        plain(twice_pitched, blocks, in, width, pitch, out)}},
      {"`load_ptr`, streaming",
       {through(sw::with_hint<sw::load_hint::streaming>(in), out),
        plain(twice_ldcs, blocks, in, out)}},
      {"`store_ptr`, write-through",
       {through(in, sw::with_hint<sw::store_hint::write_through>(out)),
        plain(twice_stwt, blocks, in, out)}},
      {"`strided_ptr` over `load_ptr`",
       {through(sw::with_hint<sw::load_hint::read_only>(sw::strided_ptr{in, 2}), out),
        plain(twice_strided_ldg, blocks, in, 2, out)}},
      {"`byte_ptr::load`, unaligned",
       {checked(unpack, range, in, 5, out), plain(unpack_raw, blocks, in, 5, out)}},
      {"`byte_ptr::as`",
       {checked(twice_aligned, range, in, 8, out), plain(twice_strided, blocks, in, 2, out)}},
      {"`view`, rank 2",
       {checked(twice_view, {{height, width}, {1, threads}}, rows, matrix),
        plain(twice_matrix, row_blocks, in, pitch, out, width)}},
      {"`view`, a loop over each column",
       {checked(sum_columns, {{size / 16}, {threads}}, all.slice(0, 0, size).reshaped({16, -1}),
                out),
        plain(sum_columns_raw, dim3(blocks.x / 16), in, 16, size / 16, out)}},
      {"`for_each_index`, rank 1", {each(all, flat), plain(twice_dense, blocks, in, out)}},
      {"`for_each_index`, rank 2",
       {each(rows, matrix), plain(twice_rows, row_blocks, in, pitch, out, width)}},
      {"`for_each_index`, rank 3",
       {each(rows.reshaped({-1, slice_height, width}), flat.reshaped({-1, slice_height, width})),
        plain(twice_slices, slice_blocks, in, slice_height * pitch, pitch, out, slice_height,
              width)}},
  };
  const twins& both = kernels.at(name);
  for (int i = 0; i < count; ++i) (raw ? both.raw : both.ours)();
}

}  // namespace

extern "C" {

/// Launches a kernel or its raw twin `count` times. `in` is twice as long as `out`.
failure pointer_kernel(const context& on, const char* name, int raw, int count, const array& in,
                       const array& out) {
  return attempt([&] {
    launch_twin(*on.queue, name, raw != 0, count, view(in).typed<float>(),
                view(out).typed<float>());
  });
}

failure table_look_up(const context& on, int hinted, const array& table, const array& places,
                      const array& out) {
  return attempt([&] {
    const auto kernel = hinted != 0 ? look_up<sw::load_hint::streaming, sw::store_hint::streaming>
                                    : look_up<sw::load_hint::normal, sw::store_hint::normal>;
    sw::cuda::launch(*on.queue, kernel, {{out.size}}, table.data<float>(),
                     static_cast<std::uint32_t>(table.size), places.data<std::uint32_t>(),
                     out.data<float>());
  });
}

}  // extern "C"
}  // namespace benchmarks
