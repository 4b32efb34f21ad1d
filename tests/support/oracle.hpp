#pragma once

#include <stridewise/stridewise.hpp>

#include <optional>
#include <span>

/// The views of any sort call. With neither `sorted` nor `indices`, the keys are sorted in place.
struct sort_views {
  stridewise::any_view keys;
  std::optional<stridewise::any_view> sorted{};
  std::optional<stridewise::any_view> indices{};
  std::optional<stridewise::any_view> values{};
};

/// Makes the public call that has these outputs.
void sort_with_library(stridewise::queue& q, const sort_views& views,
                       const stridewise::sort_options& options);

/// Does the same in host memory, with `std::stable_sort` on a copy of the keys' numeric values.
/// Outputs that are shorter than the lanes get the first keys of each, as those of `top_k` do,
/// after those that are `skipped`.
void sort_with_oracle(const sort_views& views, const stridewise::sort_options& options,
                      stridewise::index_t skipped = 0);

/// The exact value of a key that is not complex.
long double number_at(const std::byte* key, stridewise::dtype type);

void argsort_by_with_oracle(std::span<const stridewise::sort_key> keys,
                            const stridewise::any_view& indices,
                            const stridewise::argsort_by_options& options);
