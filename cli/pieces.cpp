#include "pieces.hpp"

#include "file_sort/budget.hpp"
#include "npy/output_path.hpp"

#include <cstdlib>
#include <filesystem>

namespace stridewise::cli {
namespace {

/// Unless one is asked for, that of an output: the system's own is often memory.
std::filesystem::path temporary_folder(const pieces_request& request,
                                       const std::vector<std::string>& outputs) {
  if (request.temporary_folder) return *request.temporary_folder;
  for (const std::string& output : outputs) {
    const auto beside = npy::naming(output, [&] { return npy::folder_of_output(output); });
    if (beside) return *beside;
  }
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

}  // namespace

file_sort::resources resources_for(const pieces_request& request,
                                   const std::vector<std::string>& outputs, progress_line& line) {
  return {.cap = request.memory,
          .temporary_folder = [=] { return temporary_folder(request, outputs); },
          .report = [&line](const file_sort::progress& made) { line.show(made); }};
}

npy::waiting_room waiting_room_in(const file_sort::resources& means) {
  // What stays in memory is no longer free for the work.
  return {file_sort::host_budget(means.cap) / 16, means.temporary_folder};
}

}  // namespace stridewise::cli
