#include "progress_line.hpp"

#include "text.hpp"

#include <unistd.h>

#include <iostream>

namespace stridewise::cli {
namespace {

constexpr const char* wipe = "\r\x1b[K";

std::string percentage(index_t part, index_t whole) {
  const double share = part == whole ? 1 : static_cast<double>(part) / static_cast<double>(whole);
  return std::to_string(static_cast<int>(100 * share)) + '%';
}

}  // namespace

progress_line::~progress_line() {
  if (!shown_.empty()) std::cerr << wipe;
}

void progress_line::show(const file_sort::progress& made) {
  std::string text = "read " + percentage(made.read, made.to_read) + ", written " +
                     percentage(made.written, made.to_write);
  if (made.spilled_bytes > 0) {
    text += ", " + in_binary_units(made.spilled_bytes) + " through temporary files";
  }
  if (text == shown_ || isatty(STDERR_FILENO) == 0) return;
  shown_ = text;
  std::cerr << wipe + text;
}

}  // namespace stridewise::cli
