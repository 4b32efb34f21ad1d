// Views of buffers that the caller made.

#include "opencl/callers_opencl.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <random>

namespace {

using sw::byte_strides;
using sw::dtype;
using sw::opencl::view_of;
using testing::ElementsAre;

/// Its own context is that of no array.
class opencl_view_of : public on_device {
 protected:
  void SetUp() override {
    on_device::SetUp();
    if (IsSkipped()) return;
    own = std::make_unique<callers_opencl>(device_of(q()));
    wrapped = std::make_unique<sw::queue>(sw::opencl::wrap(own->queue.get()));
  }

  /// A sub-buffer may start only at a multiple of this many bytes.
  int sub_buffer_step() {
    return static_cast<int>(
        ask<cl_uint>(cl().clGetDeviceInfo, device_of(q()), CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
  }

  std::unique_ptr<callers_opencl> own;
  std::unique_ptr<sw::queue> wrapped;
};
INSTANTIATE_TEST_SUITE_P(, opencl_view_of, testing::Values("opencl:0"), device_label);

owned<cl_mem> part_of(const owned<cl_mem>& buffer, index_t begin, index_t bytes,
                      cl_mem_flags flags = 0) {
  const cl_buffer_region region{static_cast<std::size_t>(begin), static_cast<std::size_t>(bytes)};
  return create("making a sub-buffer", LOADED(clCreateSubBuffer), buffer.get(), flags,
                CL_BUFFER_CREATE_TYPE_REGION, &region);
}

TEST_P(opencl_view_of, algorithms_work_at_any_byte_offset_and_write_nothing_else) {
  std::mt19937_64 random{1};
  for (index_t offset = 0; offset <= 17; ++offset) {
    const index_t size = offset % 3 == 0 ? 20000 : 100;
    // The second view starts at another odd place, and ends where the buffer does.
    const index_t second = 2 * offset + 4 * size;
    std::vector<std::uint8_t> host(second + 4 * size);
    std::ranges::generate(host, random);
    const auto buffer = own->buffer_of(host);
    const auto run = [](sw::queue& on, sw::view<int> keys, sw::view<int> sums) {
      sw::sort(on, keys);
      sw::scan(on, keys, sums, sw::op::sum);
      sw::copy(on, sums.slice(0, 0, 50).reversed(0), keys.slice(0, 0, 100, 2));
      sw::reduce(on, sums, keys.at(0, 1), sw::op::sum);
    };
    run(*wrapped, view_of<int>(buffer.get(), offset, {size}),
        view_of<int>(buffer.get(), second, {size}));

    sw::queue cpu{sw::device{"cpu"}};
    const auto on_host = [&](index_t start) {
      return sw::any_view{host.data() + start, dtype::int32, {size}}.typed<int>();
    };
    run(cpu, on_host(offset), on_host(second));
    ASSERT_TRUE(own->read<std::uint8_t>(buffer) == host) << "offset " << offset;
  }
}

TEST_P(opencl_view_of, takes_strides_and_a_type_that_is_known_at_run_time) {
  const auto buffer = own->buffer_of<int>({6, 5, 4, 3, 2, 1});
  const sw::any_view rows = view_of<void>(buffer.get(), 0, dtype::int32, {2, 3});
  sw::sort(*wrapped, rows);
  EXPECT_THAT(own->read<int>(buffer), ElementsAre(4, 5, 6, 1, 2, 3));
  sw::sort(*wrapped, view_of<void>(buffer.get(), 20, dtype::int32, {3}, {-8}));
  EXPECT_THAT(own->read<int>(buffer), ElementsAre(4, 5, 6, 3, 2, 1));

  std::array<int, 4> host{};
  sw::copy(*wrapped, view_of<const int>(buffer.get(), 4, {2, 2}, byte_strides{0, 12}),
           sw::view{host.data(), {2, 2}});
  EXPECT_THAT(host, ElementsAre(5, 2, 5, 2));
}

TEST_P(opencl_view_of, native_follows_slices) {
  const auto buffer = own->buffer(CL_MEM_READ_WRITE, 100);
  const auto [found, byte_offset] =
      sw::opencl::native(view_of<int>(buffer.get(), 3, {4, 5}).row(2).reversed(0));
  EXPECT_EQ(found, buffer.get());
  EXPECT_EQ(byte_offset, 3 + 2 * 20 + 16);
  const sw::array<int> empty{q(), 0};
  EXPECT_EQ(sw::opencl::native(empty).buffer, nullptr);
  const std::vector<int> host(1);
  EXPECT_THAT([&] { sw::opencl::native(host); }, refuses("is not of an OpenCL buffer"));
}

TEST_P(opencl_view_of, every_element_must_lie_in_the_buffer) {
  const auto buffer = own->buffer(CL_MEM_READ_WRITE, 100);
  const auto viewing = [&](index_t offset, index_t extent, index_t stride = 4) {
    return [=, &buffer] { view_of<int>(buffer.get(), offset, {extent}, byte_strides{stride}); };
  };
  EXPECT_NO_THROW(viewing(0, 25)());
  EXPECT_THAT(viewing(1, 25), refuses("opencl::view_of: elements of 4 bytes with shape (25,) and "
                                      "byte strides (4,) span bytes [1, 101), but the buffer has "
                                      "100"));
  EXPECT_NO_THROW(viewing(96, 25, -4)());
  EXPECT_THAT(viewing(95, 25, -4), refuses("span bytes [-1, 99)"));
  EXPECT_THAT(viewing(97, 2, -4), refuses("span bytes [93, 101)"));
  EXPECT_NO_THROW(viewing(96, 1000000, 0)());
  EXPECT_NO_THROW(viewing(100, 0)());
  EXPECT_THAT(viewing(101, 0), refuses("byte_offset is 101 but the buffer has 100 bytes"));
  EXPECT_THAT(viewing(-4, 1), refuses("byte_offset is -4"));
  EXPECT_THAT(viewing(0, -1), refuses("extent -1 of axis 0 is negative"));

  EXPECT_NO_THROW(view_of<int>(buffer.get(), 80, {5, 5}, byte_strides{-20, 4}));
  EXPECT_THAT(([&] { view_of<int>(buffer.get(), 60, {5, 7}, byte_strides{-20, 8}); }),
              refuses("span bytes [-20, 112)"));
  EXPECT_THAT(([&] { view_of<void>(buffer.get(), 97, dtype::int32, {}); }),
              refuses("span bytes [97, 101)"));
}

TEST_P(opencl_view_of, spans_that_overflow_do_not_wrap_into_the_buffer) {
  const auto buffer = own->buffer(CL_MEM_READ_WRITE, 100);
  for (const index_t stride : {index_t{1} << 62, -(index_t{1} << 62), INT64_MAX, INT64_MIN}) {
    EXPECT_THAT([&] { view_of<int>(buffer.get(), 8, {5}, byte_strides{stride}); },
                refuses("the span in bytes exceeds 63 bits"));
    EXPECT_NO_THROW(view_of<int>(buffer.get(), 8, {1}, byte_strides{stride}));
  }
  EXPECT_THAT([&] { view_of<int>(buffer.get(), 8, {5}, byte_strides{index_t{1} << 59}); },
              refuses("span more than 2^60 bytes"));
  EXPECT_THAT([&] { view_of<int>(buffer.get(), 0, {index_t{1} << 62}); },
              refuses("exceeds 63 bits"));
  EXPECT_THAT([&] { view_of<int>(buffer.get(), INT64_MAX, {1}); }, refuses("byte_offset is"));
}

/// Null if the device has no images.
owned<cl_mem> make_image(cl_context context) {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = shape.image_height = 4;
  return owned<cl_mem>{
      LOADED(clCreateImage)(context, CL_MEM_READ_WRITE, &format, &shape, nullptr, nullptr)};
}

TEST_P(opencl_view_of, what_is_no_buffer_is_refused) {
  EXPECT_THAT([] { view_of<int>(nullptr, 0, {1}); }, refuses("buffer is null"));
  const owned<cl_mem> picture = make_image(own->context.get());
  if (!picture) GTEST_SKIP() << "the device has no images";
  EXPECT_THAT([&] { view_of<int>(picture.get(), 0, {1}); }, refuses("is an image or a pipe"));
}

TEST_P(opencl_view_of, a_kernel_takes_an_image_only_for_an_image) {
  const owned<cl_mem> picture = make_image(context_of(q()));
  if (!picture) GTEST_SKIP() << "the device has no images";
  const sw::opencl::program program{q(), R"(
      kernel void width(read_only image2d_t from, global int* to) { *to = get_image_width(from); }
      kernel void sample(sampler_t how) {})"};
  sw::array<int> width{q(), 1};
  const auto with = [&](cl_mem from, cl_mem to) {
    return [&, from, to] { sw::opencl::launch(q(), program.kernel("width"), {{1}}, from, to); };
  };
  cl_mem buffer = sw::opencl::native(width).buffer;
  EXPECT_THAT(with(buffer, buffer), refuses("argument 1 is a buffer or null"));
  EXPECT_THAT(with(nullptr, buffer), refuses("argument 1 is a buffer or null"));
  EXPECT_THAT(with(picture.get(), picture.get()), refuses("argument 2 is an image"));
  EXPECT_THAT([&] { sw::opencl::launch(q(), program.kernel("sample"), {{1}}, buffer); },
              refuses("takes sampler_t how"));
  with(picture.get(), buffer)();
  EXPECT_THAT(download(width), testing::ElementsAre(4));
}

TEST_P(opencl_view_of, a_read_only_buffer_is_an_input_and_never_an_output) {
  const auto input = own->buffer_of<int>({3, 1, 2}, CL_MEM_READ_ONLY);
  const auto output = own->buffer_of<int>({0, 0, 0});
  sw::sort_copy(*wrapped, view_of<const int>(input.get(), 0, {3}),
                view_of<int>(output.get(), 0, {3}));
  EXPECT_THAT(own->read<int>(output), ElementsAre(1, 2, 3));

  const auto read_only = refuses("CL_MEM_READ_ONLY, so the view's elements must be const");
  EXPECT_THAT([&] { view_of<int>(input.get(), 0, {3}); }, read_only);
  EXPECT_THAT(([&] { view_of<void>(input.get(), 0, dtype::int32, {3}); }), read_only);
  EXPECT_NO_THROW(view_of<const void>(input.get(), 0, dtype::int32, {3}));
  const auto read_only_part = part_of(output, 0, 8, CL_MEM_READ_ONLY);
  EXPECT_THAT([&] { view_of<int>(read_only_part.get(), 0, {2}); }, read_only);
}

TEST_P(opencl_view_of, a_write_only_buffer_is_no_input) {
  const auto buffer = own->buffer(CL_MEM_WRITE_ONLY, 8);
  EXPECT_THAT([&] { view_of<const int>(buffer.get(), 0, {2}); }, refuses("CL_MEM_WRITE_ONLY"));
}

TEST_P(opencl_view_of, a_write_only_buffer_is_refused_where_it_may_be_read) {
  const auto buffer = own->buffer(CL_MEM_WRITE_ONLY, 8);
  const auto numbers = view_of<int>(buffer.get(), 0, {2});
  EXPECT_THAT([&] { sw::sort(*wrapped, numbers); }, refuses("is in a CL_MEM_WRITE_ONLY buffer"));
}

TEST_P(opencl_view_of, a_sub_buffer_has_its_own_bounds_and_its_parents_name) {
  const int step = sub_buffer_step();
  const auto whole = own->buffer(CL_MEM_READ_WRITE, 3 * step);
  const auto part = part_of(whole, step, 40);
  const auto [found, byte_offset] = sw::opencl::native(view_of<int>(part.get(), 4, {9}));
  EXPECT_EQ(found, whole.get());
  EXPECT_EQ(byte_offset, step + 4);
  EXPECT_THAT([&] { view_of<int>(part.get(), 4, {10}); }, refuses("the buffer has 40"));
  EXPECT_THAT([&] { view_of<int>(part.get(), 0, {2}, byte_strides{-4}); }, refuses("[-4, 4)"));
}

TEST_P(opencl_view_of, sub_buffers_that_overlap_are_seen_to) {
  constexpr int size = 50000;
  const int shift = sub_buffer_step() / 4;
  std::vector<int> host(size + shift);
  std::iota(host.begin(), host.end(), 0);
  const auto whole = own->buffer_of(host);
  const auto low = part_of(whole, 0, 4 * size);
  const auto high = part_of(whole, 4 * shift, 4 * size);
  const auto from = view_of<int>(low.get(), 0, {size});
  const auto to = view_of<int>(high.get(), 0, {size});
  EXPECT_THAT([&] { sw::sort_by_key(*wrapped, from, to); }, refuses("keys and values overlap"));
  sw::copy(*wrapped, from, to);
  std::copy_backward(host.begin(), host.begin() + size, host.end());
  EXPECT_EQ(own->read<int>(whole), host);
}

TEST_P(opencl_view_of, a_buffer_may_use_host_memory_that_is_aligned) {
  alignas(16) std::array host{9, 3, 1, 2, 0};
  const auto unaligned = own->buffer(CL_MEM_USE_HOST_PTR, 12, &host[1]);
  EXPECT_THAT([&] { view_of<int>(unaligned.get(), 0, {3}); },
              refuses("host memory that is not aligned to 16 bytes"));

  const auto buffer = own->buffer(CL_MEM_USE_HOST_PTR, sizeof host, host.data());
  sw::sort(*wrapped, view_of<int>(buffer.get(), 4, {3}));
  EXPECT_THAT(own->read<int>(buffer), ElementsAre(9, 1, 2, 3, 0));
}

TEST_P(opencl_view_of, buffers_on_the_same_host_memory_are_seen_to_overlap) {
  constexpr int size = 50000;
  std::vector<int> host(2 * size);
  std::iota(host.begin(), host.end(), 0);
  const std::vector<int> backwards(host.rend() - size, host.rend());
  const auto first = own->buffer(CL_MEM_USE_HOST_PTR, 8 * size, host.data());
  const auto second = own->buffer(CL_MEM_USE_HOST_PTR, 8 * size, host.data());
  const auto from = view_of<int>(first.get(), 0, {size});
  const auto to = view_of<int>(second.get(), 0, {size});
  EXPECT_TRUE(sw::overlaps(from, to));
  EXPECT_TRUE(sw::overlaps(from, sw::view{host}));
  EXPECT_FALSE(sw::overlaps(from, view_of<int>(second.get(), 4 * size, {size})));
  EXPECT_THAT([&] { sw::sort_by_key(*wrapped, from, to); }, refuses("keys and values overlap"));

  sw::copy(*wrapped, from.reversed(0), to);
  std::vector<int> result(size);
  sw::copy(*wrapped, to, result);
  EXPECT_TRUE(result == backwards);
}

TEST_P(opencl_view_of, a_buffer_of_another_context_is_refused_and_nothing_is_written) {
  const auto buffer = own->buffer_of<int>({2, 1});
  const auto callers = view_of<int>(buffer.get(), 0, {2});
  auto ours = upload<int>({4, 3});
  std::vector<int> host(2);
  const auto foreign = [](const std::string& name) {
    return refuses(name + " is a buffer of another OpenCL context than the queue's");
  };
  EXPECT_THAT([&] { sw::sort(q(), callers); }, foreign("keys"));
  EXPECT_THAT([&] { sw::sort_by_key(*wrapped, callers, ours); }, foreign("values"));
  EXPECT_THAT([&] { sw::copy(q(), callers, ours); }, foreign("from"));
  EXPECT_THAT([&] { sw::copy(q(), host, callers); }, foreign("to"));
  EXPECT_THAT(own->read<int>(buffer), ElementsAre(2, 1));
  EXPECT_THAT(download(ours), ElementsAre(4, 3));
}

}  // namespace
