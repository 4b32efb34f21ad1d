#include "file_sort/shared_output.hpp"

#include "npy/output_file.hpp"
#include "npy/output_path.hpp"

#include <stridewise/detail/require.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <memory>
#include <optional>
#include <string>

namespace stridewise::file_sort {
namespace {

namespace fs = std::filesystem;
using detail::mpi::group;

/// Tells a file from any other that its path might lead to on another host.
using identity = std::array<index_t, 4>;

std::optional<identity> identity_at(const char* path) {
  struct stat file{};
  if (stat(path, &file) != 0) return {};
  return identity{static_cast<index_t>(file.st_dev), static_cast<index_t>(file.st_ino),
                  file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

/// How the other ranks find the first one's temporary file.
struct address {
  std::array<char, PATH_MAX> path{};
  std::optional<identity> file;
  index_t data_start = 0;

  void point_at(const std::string& where) {
    path[where.copy(path.data(), path.size() - 1)] = '\0';
    file = identity_at(path.data());
  }
};

bool all_reach(group& ranks, const address& place) {
  std::array<index_t, 2> failures{!place.file || identity_at(place.path.data()) != place.file};
  ranks.sum(failures);
  return failures.front() == 0;
}

template <class Work>
void on_first_rank(group& ranks, const fs::path& path, const Work& work) {
  ranks.together([&] {
    if (ranks.rank() == 0) npy::naming(path, work);
  });
}

void write_into(const char* path, index_t offset, const npy::buffer& bytes) {
  const npy::open_file file{std::fopen(path, "r+b")};
  if (!file) npy::fail("cannot write");
  npy::write_at(fileno(file.get()), offset, bytes.data(), bytes.size());
  npy::wait_for_disk(fileno(file.get()));
}

}  // namespace

void rehearse_shared_output(group& ranks, const fs::path& path) {
  ranks.together([&] {
    if (ranks.rank() != 0) return;
    npy::naming(path, [&] {
      if (npy::folder_of_output(path)) return;
      throw error("must be a plain file, since all ranks write it");
    });
    npy::rehearse_output(path);
  });
}

void write_together(group& ranks, const fs::path& path, const npy::header& head, index_t first,
                    const npy::buffer& own) {
  std::unique_ptr<npy::replacement> output;
  address place;
  on_first_rank(ranks, path, [&] {
    output = std::make_unique<npy::replacement>(path);
    const int descriptor = output->file().descriptor();
    const std::string start = encode(head);
    npy::write_at(descriptor, 0, start.data(), std::ssize(start));
    place.data_start = std::ssize(start);
    // On this host the file can be opened without a name, which a kill would leave behind.
    if (!output->file().has_name()) {
      place.point_at(detail::message("/proc/", getpid(), "/fd/", descriptor));
    }
  });
  ranks.broadcast(place);

  std::unique_ptr<npy::passing_name> name;
  if (!all_reach(ranks, place)) {
    on_first_rank(ranks, path, [&] { place.point_at(absolute(output->file().name())); });
    ranks.broadcast(place);
    // Any rank that is asked to end removes the name, since the first may have been killed.
    ranks.together([&] { name = std::make_unique<npy::passing_name>(place.path.data()); });
  }
  ranks.together([&] {
    npy::naming(path,
                [&] { write_into(place.path.data(), place.data_start + first * head.size, own); });
  });
  on_first_rank(ranks, path, [&] {
    output->seal();
    output->commit();
    output->settle();
  });
}

}  // namespace stridewise::file_sort
