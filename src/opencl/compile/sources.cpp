#include "opencl/compile/sources.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <set>

namespace stridewise::detail::opencl {
namespace {

/// Drops blanks and then `word`, if that comes next.
bool skip(std::string_view& text, std::string_view word) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

/// Null unless the line includes an embedded file.
const source_file* included_by(std::string_view line) {
  if (!skip(line, "#") || !skip(line, "include") || !(skip(line, "<") || skip(line, "\""))) {
    return nullptr;
  }
  const std::span<const source_file> files = embedded_files();
  const auto found =
      std::ranges::find(files, line.substr(0, line.find_first_of(">\"")), &source_file::name);
  return found == files.end() ? nullptr : &*found;
}

void expand(const source_file& file, std::set<const source_file*>& seen, std::string& out) {
  const auto resume_at = [&](int line) {
    out += message("#line ", line, " \"", file.name, "\"\n");
  };
  resume_at(1);
  std::string_view rest = file.text;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (const source_file* included = included_by(line)) {
      if (seen.insert(included).second) expand(*included, seen, out);
      resume_at(number + 1);
    } else {
      out += message(line, "\n");
    }
  }
}

}  // namespace

std::string with_embedded_files(std::string_view name, std::string_view source) {
  std::set<const source_file*> seen;
  std::string out;
  expand({"", "#include <stridewise.clh>"}, seen, out);
  expand({name, source}, seen, out);
  return out;
}

}  // namespace stridewise::detail::opencl
