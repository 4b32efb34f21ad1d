#include "opencl/own_kernels.hpp"

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace {

using sw::opencl::launch;
using testing::ElementsAre;

SUITE_ON_OPENCL(opencl_arguments);

TEST_P(opencl_arguments, views_keep_their_offsets_and_strides) {
  const auto from = upload(counting(12));
  auto to = upload(std::vector(6, -1));
  const auto copy = test_kernel(q(), "copy_matrix");
  const auto copied = [&](sw::view<const int, 2> source) {
    launch(q(), copy, {{2, 3}}, source, to.view().reshaped({2, 3}));
    return download(to);
  };
  const auto matrix = from.view().reshaped({3, 4});
  EXPECT_THAT(copied(matrix.slice(1, 1, 4, 2).transposed()), ElementsAre(1, 5, 9, 3, 7, 11));
  EXPECT_THAT(copied(matrix.slice(0, 1, 3).reversed(1)), ElementsAre(7, 6, 5, 11, 10, 9));
  EXPECT_THAT(copied(matrix.column(2).broadcast({2, 3})), ElementsAre(2, 6, 10, 2, 6, 10));
}

TEST_P(opencl_arguments, arrays_and_untyped_views_are_views) {
  const auto from = upload(counting(6));
  sw::array<int, 2> pitched{q(), {2, 3}, sw::pitched};
  sw::array<int> to{q(), 6};
  const auto copy = test_kernel(q(), "copy_matrix");
  launch(q(), copy, {{2, 3}}, sw::any_const_view{from}.reshaped({2, 3}), pitched);
  launch(q(), copy, {{2, 3}}, std::as_const(pitched), sw::any_view{to}.reshaped({2, 3}));
  EXPECT_EQ(download(to), counting(6));
}

TEST_P(opencl_arguments, a_kernel_passes_a_view_to_a_function) {
  auto from = upload(counting(8));
  sw::array<int> to{q(), 8};
  launch(q(), test_kernel(q(), "flatten_cube"), {{2, 2, 2}},
         from.view().reshaped({2, 2, 2}).permuted({2, 0, 1}), to);
  EXPECT_THAT(download(to), ElementsAre(0, 2, 4, 6, 1, 3, 5, 7));
}

TEST_P(opencl_arguments, a_kernel_sees_the_layout_and_an_empty_array_is_null) {
  sw::array<index_t> facts{q(), 6};
  const sw::array<short, 2> matrix{q(), {3, 5}};
  const auto describe = test_kernel(q(), "describe");
  launch(q(), describe, {{1}}, matrix.view().reversed(1), facts);
  EXPECT_THAT(download(facts), ElementsAre(2, 15, 3, -2, 8, false));
  launch(q(), describe, {{1}}, sw::array<short, 2>{q(), {3, 0}}, facts);
  EXPECT_THAT(download(facts), ElementsAre(2, 0, 3, 2, 0, true));
}

TEST_P(opencl_arguments, cursors_reach_unaligned_elements_and_no_bytes_between) {
  std::vector<std::byte> bytes(16, std::byte{0xab});
  const auto write_multiples = [](std::vector<std::byte>& memory, float first) {
    for (index_t i = 0; i < 3; ++i) {
      (sw::byte_ptr{memory.data()} + 1 + 5 * i).store(first * static_cast<float>(i + 1));
    }
  };
  write_multiples(bytes, 1.5F);
  auto memory = upload(bytes);
  const auto factors = upload(std::vector{0.0F, 4.0F});
  launch(q(), test_kernel(q(), "scale_packed"), {{3}},
         sw::opencl::view_of<float>(sw::opencl::native(memory).buffer, 1, {3}, sw::byte_strides{5}),
         factors.view().at(0, 1));
  write_multiples(bytes, 6.0F);
  EXPECT_EQ(download(memory), bytes);
}

TEST_P(opencl_arguments, a_pointer_takes_a_buffer_or_null_or_a_flat_view) {
  const auto from = upload(counting(3));
  sw::array<int> to{q(), 3};
  const auto copy = test_kernel(q(), "copy_or_zero");
  launch(q(), copy, {{3}}, sw::opencl::native(from).buffer, to);
  EXPECT_THAT(download(to), ElementsAre(0, 1, 2));
  launch(q(), copy, {{2}}, nullptr, to.view().slice(0, 0, 2));
  EXPECT_THAT(download(to), ElementsAre(0, 0, 2));

  EXPECT_THAT([&] { launch(q(), copy, {{2}}, from.view().slice(0, 1, 3), to); },
              refuses("argument 1 is a view with byte offset 4"));
  EXPECT_THAT([&] { launch(q(), copy, {{2}}, from, to.view().slice(0, 0, 3, 2)); },
              refuses("byte strides (8,), but kernel copy_or_zero takes int* to; declare it with"));
}

TEST_P(opencl_arguments, values_arrive_as_they_are) {
  struct {
    int first = 1, second = 5;
  } both;
  sw::array<float> to{q(), 5};
  const auto take = test_kernel(q(), "take_values");
  const auto with_vector = [&](const auto& vector) {
    launch(q(), take, {{1}}, to, std::int8_t{-1}, std::uint64_t{2} << 40, std::complex{0.0F, 3.0F},
           vector, both);
  };
  with_vector(std::array{0.0F, 0.0F, 0.0F, 4.0F});
  EXPECT_THAT(download(to), ElementsAre(-1, 2, 3, 4, 5));
  EXPECT_THAT([&] { with_vector(std::array<float, 3>{}); },
              refuses("argument 5 is a value of type opaque of 12 bytes, but kernel take_values "
                      "takes float4 vector"));
}

TEST_P(opencl_arguments, the_count_is_in_the_users_terms) {
  sw::array<int, 2> matrix{q(), {1, 1}};
  const auto copy = test_kernel(q(), "copy_matrix");
  EXPECT_THAT([&] { launch(q(), copy, {{1}}, matrix); },
              refuses("kernel copy_matrix takes 2 arguments (from, to) but was given 1"));
  EXPECT_THAT([&] { launch(q(), copy, {{1}}, matrix, matrix, 1, 2); }, refuses("was given 4"));
}

TEST_P(opencl_arguments, each_must_suit_its_parameter) {
  auto numbers = upload(std::vector{7});
  const auto add = test_kernel(q(), "add");
  const auto with = [&](auto to, auto amount) {
    return [&, to, amount] { launch(q(), add, {{1}}, to, amount); };
  };
  const sw::view<int> view = numbers.view();
  EXPECT_THAT(with(sw::view<const int>{view}, 1),
              refuses("argument 1 is a view of const elements, but kernel add takes "
                      "SW_VIEW(int, 1, to)"));
  EXPECT_THAT(with(sw::any_const_view{view}, 1), refuses("a view of const elements"));
  EXPECT_THAT(with(view.reshaped({1, 1}), 1), refuses("argument 1 is a view of rank 2"));
  EXPECT_THAT(with(view.as<float>(), 1), refuses("argument 1 is a view of float32"));
  EXPECT_THAT(with(index_t{1}, 1), refuses("argument 1 is a value of type int64"));
  EXPECT_THAT(with(sw::opencl::native(view).buffer, 1), refuses("opencl::view_of makes a view"));
  EXPECT_THAT(with(view, view), refuses("argument 2 is a view, but kernel add takes int amount"));
  EXPECT_THAT(with(view, 1.0F), refuses("argument 2 is a value of type float32"));
  EXPECT_THAT(with(view, index_t{1}), refuses("argument 2 is a value of type int64"));
  EXPECT_THAT(with(view, sw::opencl::local_memory{4}), refuses("argument 2 is local memory"));
  EXPECT_THAT([&] { launch(q(), test_kernel(q(), "reverse_groups"), {{1}}, view, view); },
              refuses("takes __local int* tile"));
  with(view.as<unsigned>(), 1U)();
  EXPECT_THAT(download(numbers), ElementsAre(8));
}

TEST_P(opencl_arguments, memory_out_of_reach_is_refused) {
  std::vector<int> host(1);
  sw::queue other = in_another_context(q());
  const sw::array<int> foreign{other, 1};
  sw::array<int> own{q(), 1};
  const auto copy = test_kernel(q(), "copy_or_zero");
  EXPECT_THAT([&] { launch(q(), copy, {{1}}, own, sw::view{host}); },
              refuses("argument 2 is in host memory"));
  EXPECT_THAT([&] { launch(q(), copy, {{1}}, foreign, own); },
              refuses("argument 1 is a buffer of another OpenCL context"));
  EXPECT_THAT([&] { launch(q(), copy, {{1}}, sw::opencl::native(foreign).buffer, own); },
              refuses("argument 1 is a buffer of another OpenCL context"));
}

}  // namespace
