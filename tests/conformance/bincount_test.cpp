#include "support/numbers.hpp"
#include "support/scene.hpp"

#include <cstring>

namespace {

using sw::dtype;
using sw::op;
using testing::AssertionResult;
using testing::ElementsAre;

class bincount : public with_scenes {
 protected:
  AssertionResult counts(index_t size, index_t bins, spread how,
                         arrangement layout = arrangement::dense, std::optional<dtype> type = {}) {
    scene views{maker, layout};
    placement indices = views.add_integers("indices", positions(size, bins, how), type);
    views.sometimes_broadcast(indices);
    const placement tally = bins > 1 << 22 ? views.add("counts", dtype::int32, {bins})
                                           : views.add_indices("counts", {bins});
    const auto work = [&](address at) { sw::bincount(q(), indices.in(at), tally.in(at)); };
    const auto model = [&](address at) {
      std::vector<std::uint32_t> found(bins);
      for (const index_t index : read_integers(indices.in(at))) ++found[index];
      std::byte* const first = at.pointer() + tally.offset;
      for (index_t i = 0; i < bins; ++i) {
        std::byte* const bin = first + i * tally.strides[0];
        std::memcpy(bin, &found[i], 4);
        if (tally.format.size() == 8) std::memset(bin + 4, 0, 4);
      }
    };
    return views.same_after(q(), work, model) << "spread " << static_cast<int>(how);
  }

  AssertionResult weighs(index_t size, index_t bins, spread how, dtype from, dtype to,
                         arrangement layout = arrangement::dense) {
    scene views{maker, layout};
    const placement indices = views.add_integers("indices", positions(size, bins, how));
    placement weights = views.add_numbers("weights", from, {size}, op::sum);
    if (to == dtype::float64 && size_of(from) == 8 && from != to) {
      write_integers(views.before(weights), positions(size, 1 << 30, spread::uniform));
    }
    views.sometimes_broadcast(weights);
    const placement sums = views.add("sums", to, {bins});
    views.compare_as_numbers(sums);
    const auto work = [&](address at) {
      sw::bincount(q(), indices.in(at), weights.in(at), sums.in(at));
    };
    const auto model = [&](address at) {
      combine_with_oracle(weights.in(at), read_integers(indices.in(at)), sums.in(at), op::sum,
                          bins);
    };
    return views.same_after(q(), work, model) << "spread " << static_cast<int>(how);
  }
};
SUITE_WITH_SCENES(bincount);

TEST_P(bincount, any_true_byte_is_index_1) {
  const auto bytes = upload<std::uint8_t>({0, 1, 255, 2, 0});
  const auto weights = upload<float>({1, 2, 4, 8, 16});
  const sw::any_const_view flags = sw::any_const_view{bytes}.as(dtype::boolean);
  sw::array<int> tally{q(), 3};
  sw::array<float> sums{q(), 3};
  sw::bincount(q(), flags, tally);
  sw::bincount(q(), flags, weights, sums);
  EXPECT_THAT(download(tally), ElementsAre(2, 3, 0));
  EXPECT_THAT(download(sums), ElementsAre(17, 14, 0));
}

TEST_P(bincount, indices_across_the_edges_of_tiles) {
  ASSERT_TRUE(counts(0, 0, spread::uniform));
  for (const index_t size : tile_edges()) {
    for (const index_t bins : {3, 5000}) {
      ASSERT_TRUE(counts(size, bins, maker.one_of(all_spreads), maker.any_layout(), dtype::int32));
    }
    ASSERT_TRUE(weighs(size, 100, spread::skewed, dtype::float32, dtype::float32));
  }
}

TEST_P(bincount, bins_across_the_edges_of_fast_memory) {
  for (const index_t bins : joined(tile_edges(), beside({12288, 24576, 58112, 65536}))) {
    if (bins == 0) continue;
    for (const spread how : {spread::uniform, spread::skewed, spread::at_both_ends}) {
      ASSERT_TRUE(counts(how == spread::uniform ? 70000 : 9000, bins, how, arrangement::dense,
                         coin() ? dtype::int32 : dtype::int64));
    }
  }
}

TEST_P(bincount, random_indices_of_every_type) {
  for (const dtype type : integer_types) {
    for (const spread how : all_spreads) {
      const index_t reach =
          size_of(type) > 2 ? 100000 : 1 << (8 * size_of(type) - !is_unsigned(type));
      ASSERT_TRUE(counts(maker.size_up_to(100000), coin() ? reach : maker.size_up_to(reach), how,
                         maker.any_layout(), type));
    }
  }
}

TEST_P(bincount, random_weights_of_every_type) {
  for (const auto& [operation, from, to] : arithmetic_cases()) {
    if (operation != op::sum) continue;
    // Few 16-bit floats meet, since a device may round after each.
    const index_t size = size_of(to) == 2 && fields_of(to).exponent > 0 ? 60 : 9000;
    ASSERT_TRUE(weighs(size, 300, spread::skewed, from, to, maker.any_layout()));
    if (from != to || is_complex(from)) continue;
    ASSERT_TRUE(weighs(9000, 300, spread::skewed, from, dtype::float64, maker.any_layout()));
  }
}

TEST_P(bincount, long_lanes_into_few_bins) {
  for (const index_t bins : {1, 2, 256, 1000, 30000}) {
    ASSERT_TRUE(counts((1 << 18) + below(3) - 1, bins, spread::uniform, arrangement::spaced));
    ASSERT_TRUE(counts(long_sizes.back(), bins, bins == 1000 ? spread::skewed : spread::uniform));
  }
  ASSERT_TRUE(counts(long_sizes.back(), 100000, spread::all_equal));
  ASSERT_TRUE(weighs(1100000, 1000, spread::skewed, dtype::float32, dtype::float32));
}

TEST_P(bincount, long_lanes_into_many_bins) {
  for (const index_t bins : {100000, (1 << 18) - 1, (1 << 18) + 1, (1 << 20) + 1}) {
    for (const spread how : {spread::uniform, spread::skewed, spread::ascending}) {
      ASSERT_TRUE(counts(600000, bins, how, coin() ? arrangement::dense : arrangement::spaced));
    }
  }
  ASSERT_TRUE(counts(long_sizes.back(), 1 << 21, spread::skewed));
  ASSERT_TRUE(counts(100, 5000000, spread::at_both_ends));
  ASSERT_TRUE(counts(long_sizes.back(), 20000003, spread::uniform));
  ASSERT_TRUE(counts(long_sizes.back(), 1 << 24, spread::skewed));
  ASSERT_TRUE(weighs(1100000, 3000000, spread::uniform, dtype::int32, dtype::int64));
}

TEST_P(bincount, an_index_that_is_negative_or_too_great_is_reported) {
  for (const index_t bins : {1, 100, 40000, 300000}) {
    for (const index_t bad : {index_t{-1}, bins, (index_t{1} << 32) + bins - 1}) {
      const index_t size = coin() ? 50 : 70000;
      std::vector<index_t> chosen = positions(size, bins, spread::uniform);
      chosen[coin() ? size - 1 : below(size)] = bad;
      scene views{maker, arrangement::dense};
      const placement indices = views.add_integers("indices", chosen);
      const placement tally = views.add("counts", dtype::int64, {bins});
      const auto work = [&](address at) {
        const std::string text = "bincount: indices holds " + std::to_string(bad) +
                                 ", which is out of range for an axis of extent " +
                                 std::to_string(bins);
        const sw::any_view weights = indices.in(at).field(0, dtype::int8);
        expect_fault(q(), [&] { sw::bincount(q(), indices.in(at), tally.in(at)); }, text);
        expect_fault(q(), [&] { sw::bincount(q(), indices.in(at), weights, tally.in(at)); }, text);
        sw::fill(q(), tally.in(at), 0);
      };
      const auto model = [&](address at) { std::memset(tally.in(at).data(), 0, 8 * bins); };
      ASSERT_TRUE(views.same_after(q(), work, model));
    }
  }
}

TEST_P(bincount, the_output_may_be_an_input) {
  auto numbers = upload<int>({3, 3, 1, 3});
  sw::bincount(q(), numbers, numbers);
  EXPECT_THAT(download(numbers), ElementsAre(0, 1, 0, 3));
  sw::bincount(q(), numbers.view().reversed(0), numbers, numbers);
  EXPECT_THAT(download(numbers), ElementsAre(4, 0, 0, 0));
}

}  // namespace
