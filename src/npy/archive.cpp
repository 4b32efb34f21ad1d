#include "npy/archive.hpp"

#ifdef STRIDEWISE_HAS_MINIZIP
#include <minizip/unzip.h>
#endif

#include <algorithm>
#include <climits>
#include <cstdint>
#include <optional>
#include <string_view>

namespace stridewise::npy {

bool is_archive(input_file& file) {
  const std::string start = file.peek(4);
  return file.remaining() && (start == "PK\3\4" || start == "PK\5\6");
}

#ifdef STRIDEWISE_HAS_MINIZIP
namespace {

constexpr std::string_view ending = ".npy";

[[noreturn]] void damaged(const char* part) {
  throw error(std::string{"is a damaged zip archive: "} + part);
}

struct entry {
  std::optional<std::string> array;  ///< Absent for any other kind of member.
  unz_file_info64 facts{};
};

std::uint64_t count_members(unzFile zip) {
  unz_global_info64 whole{};
  if (unzGetGlobalInfo64(zip, &whole) != UNZ_OK) damaged("its directory cannot be read");
  return whole.number_entry;
}

/// Stands on each member in turn, until `is_wanted` says so.
template <class Predicate>
std::optional<entry> find_member(unzFile zip, Predicate is_wanted) {
  std::string room(UINT16_MAX, '\0');
  const std::uint64_t members = count_members(zip);
  for (std::uint64_t number = 0; number < members; ++number) {
    entry found;
    if ((number == 0 ? unzGoToFirstFile(zip) : unzGoToNextFile(zip)) != UNZ_OK ||
        unzGetCurrentFileInfo64(zip, &found.facts, room.data(), room.size(), nullptr, 0, nullptr,
                                0) != UNZ_OK) {
      damaged("its directory cannot be read");
    }
    const std::string_view name{room.data(), found.facts.size_filename};
    // macOS adds a shadow of each file that it archives.
    if (name.ends_with(ending) && !name.starts_with("__MACOSX/")) {
      found.array = name.substr(0, name.size() - ending.size());
    }
    if (is_wanted(found)) return found;
  }
  return {};
}

/// Reads the member that is open.
struct member_source {
  std::shared_ptr<void> zip;
  std::uint64_t left;
  bool is_open = true;

  index_t operator()(char* to, index_t size) {
    index_t done = 0;
    while (is_open && done < size) {
      const auto wanted = static_cast<unsigned>(std::min<index_t>(size - done, INT_MAX));
      const int count = unzReadCurrentFile(zip.get(), to + done, wanted);
      if (count < 0 || (count == 0 && left > 0)) damaged("the array cannot be unpacked");
      done += count;
      left -= count;
      is_open = left > 0;
      if (!is_open && unzCloseCurrentFile(zip.get()) != UNZ_OK) {
        damaged("the array does not match its checksum");
      }
    }
    return done;
  }
};

}  // namespace

archive::archive(const std::filesystem::path& path) {
  if (void* const zip = unzOpen64(path.c_str())) zip_ = {zip, unzClose};
  // Only some releases of minizip open an archive with no members.
  if (!zip_ || count_members(zip_.get()) == 0) {
    throw error("is a zip archive that is empty, damaged or cut short");
  }
  find_member(zip_.get(), [&](const entry& member) {
    if (member.array) arrays_.push_back(*member.array);
    return false;
  });
}

input_file archive::open(const std::string& array) && {
  if (std::ranges::count(arrays_, array) > 1) throw error("is in the archive more than once");
  const std::optional<entry> member =
      find_member(zip_.get(), [&](const entry& each) { return each.array == array; });
  if (!member) damaged("its directory cannot be read");
  const unz_file_info64& facts = member->facts;
  if ((facts.flag & 1) != 0) throw error("is encrypted; extract it with unzip");
  if (facts.compression_method != 0 && facts.compression_method != Z_DEFLATED) {
    throw error("is compressed in another way than NumPy's, which is deflate; extract it first");
  }
  if (unzOpenCurrentFile(zip_.get()) != UNZ_OK) damaged("the array cannot be found in it");
  return input_file{member_source{zip_, facts.uncompressed_size}};
}

#else

archive::archive(const std::filesystem::path& /*path*/) {
  throw error(
      "is a zip archive, such as .npz, but the command was built without minizip "
      "(libminizip-dev on Debian)");
}

input_file archive::open(const std::string& /*array*/) && { throw error("cannot be opened"); }

#endif

}  // namespace stridewise::npy
