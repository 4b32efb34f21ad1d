#pragma once

#include "file_sort/resources.hpp"

#include <string>

namespace stridewise::cli {

/// One line on standard error, if that is a terminal. It is wiped at the end.
class progress_line {
 public:
  progress_line() = default;
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line();

  void show(const file_sort::progress& made);

 private:
  std::string shown_;
};

}  // namespace stridewise::cli
