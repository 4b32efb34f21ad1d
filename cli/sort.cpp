#include "file_sort/sort.hpp"

#include "commands.hpp"
#include "fields.hpp"
#include "input.hpp"
#include "output.hpp"
#include "pieces.hpp"
#include "placement.hpp"

#include <algorithm>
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

}  // namespace

void carry_out(const sort_request& request) {
  npy::rehearse_output(request.output);
  progress_line line;
  const file_sort::resources means = resources_for(request, {request.output}, line);
  const std::unique_ptr<npy::reader> input =
      open_input(request, !request.writes_indices, waiting_room_in(means));
  const npy::header& head = input->head();
  const file_sort::ordering order = ordering_of(head, request.input, request);
  const std::unique_ptr<npy::reader> offsets = open_offsets(request, head);
  spare_input(request, head, request.output);
  spare_offsets(request);

  queue q{device_for(request, head, order)};
  file_sort::in_memory method{&q, order};
  if (request.writes_indices) method.index_type = request.index_type;
  const file_sort::task files{.input = input.get(),
                              .axis = axis_of(request, head),
                              .offsets = offsets.get(),
                              .output = request.output};
  blaming_options([&] {
    try {
      file_sort::sort(method, files, means);
    } catch (const index_error& problem) {
      // The file takes the place of the library's call.
      throw error(request.segments.value_or(request.input) + std::strchr(problem.what(), ':'));
    }
  });
}

}  // namespace stridewise::cli
