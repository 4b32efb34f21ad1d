#pragma once

#include "npy/raw.hpp"

#include <stridewise/stridewise.hpp>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace stridewise::cli {

/// The command line asks for something that makes no sense; the exit status is 2.
class usage_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Calls `work`, whose files have passed their checks, so that what the library refuses is an
/// option that does not suit them.
template <class Function>
auto blaming_options(Function work) {
  try {
    return work();
  } catch (const argument_error& problem) {
    throw usage_error(problem.what());
  }
}

/// With `?` for control characters, which names may contain, so that a message stays one line.
inline std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, '?');
  return text;
}

/// What every command that turns one file into another is told.
struct file_request {
  std::string input;
  /// Its type is set if the input is raw binary.
  npy::raw_layout raw;
  std::string output;
  int axis = -1;
  nan_position nans = nan_position::last;
  dtype index_type = dtype::int64;
  std::optional<stridewise::device> device;
};

struct field_choice {
  std::string name;
  /// If not set, that of the whole request.
  std::optional<stridewise::order> order;
};

struct sort_request : file_request {
  bool writes_indices = false;
  stridewise::order order = stridewise::order::ascending;
  bit_range bits;
  std::optional<std::string> segments;
  std::vector<field_choice> by;
};

struct top_k_request : file_request {
  index_t k = 0;
  stridewise::order order = stridewise::order::descending;
  std::optional<std::string> indices;
};

void list_devices(bool as_json);
void sort_file(const sort_request& request);
void top_k_file(const top_k_request& request);
void bench(device where, index_t size);

}  // namespace stridewise::cli
