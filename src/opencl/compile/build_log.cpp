#include "opencl/compile/build_log.hpp"

#include <stridewise/detail/require.hpp>

#include <charconv>
#include <iomanip>
#include <sstream>
#include <string_view>
#include <vector>

namespace stridewise::detail::opencl {
namespace {

/// What drivers call the text that they are given.
constexpr std::string_view input_names[] = {
    "<kernel>:", "<program source>:", "<source>:", "<stdin>:", "input.cl:"};

/// "file:line" for each line.
std::vector<std::string> origins_of_lines(const std::string& source) {
  constexpr std::string_view directive = "#line ";
  std::vector<std::string> origins;
  std::istringstream lines{source};
  std::string file;
  index_t number = 1;
  for (std::string line; std::getline(lines, line);) {
    origins.push_back(message(file, ":", number++));
    if (line.starts_with(directive)) {
      std::istringstream operands{line.substr(directive.size())};
      if (int next = 0; operands >> next) number = next;
      operands >> std::quoted(file);
    }
  }
  return origins;
}

}  // namespace

std::string with_original_lines(std::string log, const std::string& source) {
  const std::vector<std::string> origins = origins_of_lines(source);
  for (const std::string_view name : input_names) {
    for (std::size_t at = 0; (at = log.find(name, at)) != std::string::npos; ++at) {
      const bool starts_word = at == 0 || log[at - 1] == '\n' || log[at - 1] == ' ';
      std::size_t line = 0;
      const char* const end = std::from_chars(&log[at + name.size()], &log[log.size()], line).ptr;
      if (starts_word && 0 < line && line <= origins.size()) {
        log.replace(at, end - &log[at], origins[line - 1]);
      }
    }
  }
  return log;
}

}  // namespace stridewise::detail::opencl
