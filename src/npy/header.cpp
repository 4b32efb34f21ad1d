#include "npy/header.hpp"

#include "npy/descr.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <utility>

namespace stridewise::npy {
namespace {

constexpr index_t longest_header = 1 << 20;

constexpr const char* pickle = "holds pickled Python objects; write an array with numpy.save";
constexpr const char* zip =
    "is a zip archive, such as .npz, which is read only as the main input of stridewise, and not "
    "from a pipe";

/// How the files start that are most often mistaken for ours.
constexpr std::pair<std::string_view, const char*> other_formats[] = {
    {"PK\3\4", zip},    {"PK\5\6", zip},    {"\x1f\x8b", "is compressed; unpack it with gunzip"},
    {"\x80\2", pickle}, {"\x80\3", pickle}, {"\x80\4", pickle},
    {"\x80\5", pickle},
};

void read_magic(input_file& file) {
  std::string start(magic.size(), '\0');
  start.resize(file.read(start.data(), magic.size()));
  if (start.empty()) throw error("is empty");
  if (magic.starts_with(start)) return;  // If it is cut short, the next read says so.
  for (const auto& [signature, refusal] : other_formats) {
    if (start.starts_with(signature)) throw error(refusal);
  }
  throw error("is not a .npy file; write one with numpy.save");
}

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
      static_cast<element&>(head) = read_descr(reader);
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
  // Anything else may be data, taken for the header because its length is wrong.
  if (reader.rest().find_first_not_of({"\0 \n", 3}) != std::string_view::npos) {
    damaged("only padding after }");
  }
  head.is_scalar = head.shape.empty();
  if (head.is_scalar) head.shape = {1};
  return head;
}

std::string read_text(input_file& file, index_t size) {
  std::string text(size, '\0');
  if (file.read(text.data(), size) < size) throw error("is truncated: it ends inside its header");
  return text;
}

int read_version(input_file& file) {
  const std::string bytes = read_text(file, 2);
  const int version = static_cast<unsigned char>(bytes[0]);
  const int revision = static_cast<unsigned char>(bytes[1]);
  detail::require<error>(1 <= version && version <= 3 && revision == 0, "has .npy version ",
                         version, ".", revision, ", but only 1.0, 2.0 and 3.0 are known");
  return version;
}

int length_bytes(int version) { return version == 1 ? 2 : 4; }

std::string as_tuple(const std::vector<index_t>& shape) {
  std::string text = "(";
  for (const index_t extent : shape)
    text.append(text.size() > 1 ? ", " : "") += std::to_string(extent);
  return text + (shape.size() == 1 ? ",)" : ")");
}

}  // namespace

index_t data_bytes(const header& head) {
  detail::require<error>(std::ssize(head.shape) <= max_rank, "a shape of ", head.shape.size(),
                         " axes is above the limit of ", index_t{max_rank});
  // As in NumPy, an extent of 0 does not excuse the others.
  index_t bytes = head.size;
  for (const index_t extent : head.shape) {
    if (__builtin_mul_overflow(bytes, std::max<index_t>(extent, 1), &bytes)) {
      throw error("the size in bytes of shape " + as_tuple(head.shape) + " exceeds 63 bits");
    }
  }
  return std::ranges::count(head.shape, 0) > 0 ? 0 : bytes;
}

header read_header(input_file& file, bool as_bfloat16) {
  read_magic(file);
  const int version = read_version(file);
  index_t length = 0;
  for (int shift = 0; const char byte : read_text(file, length_bytes(version))) {
    length |= index_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  detail::require<error>(length <= longest_header, "has a header of ", length,
                         " bytes, above the limit of 1 MiB");
  header head = parse_dictionary(read_text(file, length), version == 3);
  const bool may_be_bfloat16 = head.descr == "'|V2'";
  if (as_bfloat16 && !may_be_bfloat16) {
    throw error("is a .npy file, not raw binary, and does not hold bfloat16 as voids of 2 bytes");
  }
  if (as_bfloat16) head.type = dtype::bfloat16;
  if (head.type == dtype::opaque && !is_record(head) && !is_string(head)) {
    throw error("holds " + head.refusal +
                (may_be_bfloat16 ? "; if they are bfloat16, pass --dtype bfloat16" : ""));
  }
  if (head.size == 0) throw error("holds records of 0 bytes");
  return head;
}

std::string encode(const header& head) {
  if (head.descr.empty()) throw error(".npy has no type for " + std::string{name_of(head.type)});
  std::string text = "{'descr': " + head.descr +
                     ", 'fortran_order': " + (head.fortran_order ? "True" : "False") +
                     ", 'shape': " + (head.is_scalar ? "()" : as_tuple(head.shape)) + ", }";

  const bool ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  const int version = head.utf8 && !ascii ? 3 : text.size() + 64 > 0xFFFF ? 2 : 1;
  std::string start = std::string{magic} + static_cast<char>(version) + '\0';
  // Padding puts the data at a multiple of 64 bytes.
  text.append(63 - (start.size() + length_bytes(version) + text.size()) % 64, ' ') += '\n';
  for (int i = 0; i < length_bytes(version); ++i) start += static_cast<char>(text.size() >> 8 * i);
  return start + text;
}

}  // namespace stridewise::npy
