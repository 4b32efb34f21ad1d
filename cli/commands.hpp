#pragma once

#include "errors.hpp"
#include "npy/raw.hpp"

#include <stridewise/device.hpp>
#include <stridewise/quantile.hpp>
#include <stridewise/sort_options.hpp>

#include <optional>
#include <string>
#include <vector>

namespace stridewise::cli {

/// What every command that turns one file into another is told.
struct file_request {
  std::string input;
  /// The array to read, if the input is an archive.
  std::optional<std::string> member;
  /// Its type is set if the input is raw binary, or holds bfloat16 as voids.
  npy::raw_layout raw;
  std::string output;
  int axis = -1;
  dtype index_type = dtype::int64;
  std::optional<stridewise::device> device;
};

struct field_choice {
  std::string name;
  /// If not set, that of the whole request.
  std::optional<stridewise::order> order;
};

struct order_request {
  stridewise::order order = stridewise::order::ascending;
  nan_position nans = nan_position::last;
  bit_range bits;
  std::vector<field_choice> by;
};

/// What a command that can work in pieces is told.
struct pieces_request {
  std::optional<index_t> memory;
  std::optional<std::string> temporary_folder;
};

struct sort_request : file_request, order_request, pieces_request {
  bool writes_indices = false;
  std::optional<std::string> segments;
};

struct unique_request : file_request, pieces_request {
  /// Of records, the one that holds the keys.
  std::optional<std::string> field;
  std::optional<std::string> counts;
};

struct top_k_request : file_request {
  index_t k = 0;
  stridewise::order order = stridewise::order::descending;
  nan_position nans = nan_position::last;
  std::optional<std::string> indices;
};

struct quantile_request : file_request {
  std::vector<double> fractions;
  quantile_options options;
  /// Whether the results go to standard output as text, and not to `output`.
  bool prints = false;
};

struct devices_request {
  bool as_json = false;
};

struct bench_request {
  std::optional<stridewise::device> device;
  index_t size = index_t{1} << 24;
};

struct mpi_sort_request : order_request {
  std::string input;
  std::string output;
  std::string device;
  bool verbose = false;
};

void carry_out(const devices_request& request);
void carry_out(const sort_request& request);
void carry_out(const unique_request& request);
void carry_out(const top_k_request& request);
void carry_out(const quantile_request& request);
void carry_out(const bench_request& request);

}  // namespace stridewise::cli
