#include "file_sort/sort.hpp"

#include "commands.hpp"
#include "fields.hpp"
#include "input.hpp"
#include "npy/output_path.hpp"
#include "output.hpp"
#include "placement.hpp"
#include "progress_line.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace stridewise::cli {
namespace {

device device_for(const sort_request& request, const npy::header& input,
                  const file_sort::ordering& order) {
  // The device sees only what is in memory at one time, beside as much scratch.
  const index_t keys =
      std::min(count_of(input), file_sort::host_budget(request.memory) / 2 / input.size);
  const bool numbered = request.writes_indices || !request.by.empty();
  index_t each = numbered ? size_of(request.index_type) : 0;
  for (const file_sort::key_field& key : order.keys) each += key.number.size;
  return choose_device(request.device, keys, keys * each);
}

/// Unless one is asked for, that of the output: the system's own is often memory.
std::filesystem::path temporary_folder(const sort_request& request) {
  if (request.temporary_folder) return *request.temporary_folder;
  const auto beside =
      npy::naming(request.output, [&] { return npy::folder_of_output(request.output); });
  if (beside) return *beside;
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

}  // namespace

void carry_out(const sort_request& request) {
  npy::rehearse_output(request.output);
  // What stays in memory is no longer free for the sort.
  const npy::waiting_room room{file_sort::host_budget(request.memory) / 16,
                               [&] { return temporary_folder(request); }};
  const std::unique_ptr<npy::reader> input = open_input(request, !request.writes_indices, room);
  const npy::header& head = input->head();
  const file_sort::ordering order = ordering_of(head, request.input, request);
  const std::unique_ptr<npy::reader> offsets = open_offsets(request, head);
  spare_input(request, head, request.output);
  spare_offsets(request);

  queue q{device_for(request, head, order)};
  file_sort::in_memory method{&q, order};
  if (request.writes_indices) method.index_type = request.index_type;
  progress_line line;
  const file_sort::task files{.input = input.get(),
                              .axis = axis_of(request, head),
                              .offsets = offsets.get(),
                              .output = request.output,
                              .cap = request.memory,
                              .temporary_folder = room.folder,
                              .report = [&](const file_sort::progress& made) { line.show(made); }};
  blaming_options([&] {
    try {
      file_sort::sort(method, files);
    } catch (const index_error& problem) {
      // The file takes the place of the library's call.
      throw error(request.segments.value_or(request.input) + std::strchr(problem.what(), ':'));
    }
  });
}

}  // namespace stridewise::cli
