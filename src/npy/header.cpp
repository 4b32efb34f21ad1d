#include "npy/header.hpp"

#include "npy/literal.hpp"

#include <stridewise/error.hpp>

#include <string>

namespace stridewise::npy {
namespace {

constexpr index_t longest_header = 1 << 20;

header parse_dictionary(std::string_view text, bool utf8) {
  literal_reader reader{text, utf8};
  header head;
  head.utf8 = utf8;
  unsigned seen = 0;
  reader.expect("{");
  reader.list_until("}", [&] {
    const std::string key = reader.string();
    reader.expect(":");
    if (key == "descr") {
      static_cast<element&>(head) = read_element(reader);
      seen |= 1U;
    } else if (key == "fortran_order") {
      head.fortran_order = reader.accept("True");
      if (!head.fortran_order) reader.expect("False");
      seen |= 2U;
    } else if (key == "shape") {
      head.shape = reader.shape();
      seen |= 4U;
    } else {
      damaged("'descr', 'fortran_order' or 'shape'");
    }
  });
  if (seen != 7) damaged("all of 'descr', 'fortran_order' and 'shape'");
  return head;
}

std::string read_text(input_file& file, index_t size) {
  std::string text(size, '\0');
  if (file.read(text.data(), size) < size) throw error("is truncated: it ends inside its header");
  return text;
}

int length_bytes(int version) { return version == 1 ? 2 : 4; }

}  // namespace

header read_header(input_file& file) {
  std::string start(magic.size(), '\0');
  start.resize(file.read(start.data(), magic.size()));
  if (start.empty()) throw error("is empty");
  if (start.starts_with("PK"))
    throw error("is a zip archive, such as .npz; extract a .npy from it");
  if (start != magic) throw error("is not a .npy file; write one with numpy.save");

  const int version = static_cast<unsigned char>(read_text(file, 2)[0]);
  if (version < 1 || version > 3) {
    throw error("has .npy version " + std::to_string(version) + ", but only 1 to 3 are known");
  }
  index_t length = 0;
  for (int shift = 0; const char byte : read_text(file, length_bytes(version))) {
    length |= index_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > longest_header) {
    throw error("has a header of " + std::to_string(length) + " bytes, above the limit of 1 MiB");
  }
  header head = parse_dictionary(read_text(file, length), version == 3);
  if (head.type == dtype::opaque && head.fields.empty()) throw error("holds " + head.refusal);
  if (head.size == 0) throw error("holds records of 0 bytes");
  return head;
}

index_t write_header(output_file& file, const header& head) {
  if (head.descr.empty()) throw error(".npy has no type for " + std::string{name_of(head.type)});
  std::string text = "{'descr': " + head.descr + ", 'fortran_order': ";
  text += head.fortran_order ? "True, 'shape': (" : "False, 'shape': (";
  for (const index_t extent : head.shape) text += std::to_string(extent) + ", ";
  text += "), }";

  // The oldest version that will do. Padding puts the data at a multiple of 64 bytes.
  const int version = head.utf8 && !head.fields.empty() ? 3 : text.size() + 64 > 0xFFFF ? 2 : 1;
  std::string start = std::string{magic} + static_cast<char>(version) + '\0';
  text.append(63 - (start.size() + length_bytes(version) + text.size()) % 64, ' ') += '\n';
  for (int i = 0; i < length_bytes(version); ++i) start += static_cast<char>(text.size() >> 8 * i);
  start += text;
  file.write(start.data(), std::ssize(start));
  return std::ssize(start);
}

}  // namespace stridewise::npy
