#pragma once

#include <stridewise/stridewise.hpp>

#include <optional>
#include <stdexcept>
#include <string>

namespace stridewise::cli {

/// The command line asks for something that makes no sense; the exit status is 2.
class usage_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct sort_request {
  std::string input;
  std::string output;
  sort_options options;
  std::optional<stridewise::device> device;
  /// If set, the output is the indices.
  std::optional<dtype> index_type;
};

void list_devices(bool as_json);
void sort_file(const sort_request& request);
void bench(device where, index_t size);

}  // namespace stridewise::cli
