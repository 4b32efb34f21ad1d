#include "file_sort/unique.hpp"

#include "commands.hpp"
#include "fields.hpp"
#include "file_sort/budget.hpp"
#include "input.hpp"
#include "output.hpp"
#include "pieces.hpp"
#include "placement.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

namespace stridewise::cli {
namespace {

device device_for(const unique_request& request, index_t count, index_t key_size) {
  // The device sees only the keys that are in memory at one time, and their results.
  const index_t each = 2 * key_size + (request.counts ? size_of(dtype::int64) : 0);
  const index_t keys = std::min(count, file_sort::host_budget(request.memory) / 2 / each);
  return choose_device(request.device, keys, keys * each);
}

}  // namespace

void carry_out(const unique_request& request) {
  const std::vector<std::string> outputs = rehearse_outputs(request, "--counts", request.counts);
  progress_line line;
  const file_sort::resources means = resources_for(request, outputs, line);
  const std::unique_ptr<npy::reader> input = open_input(request, true, waiting_room_in(means));
  const npy::header& head = input->head();
  const file_sort::key_field key = key_of(head, request.input, request.field);
  for (const std::string& output : outputs) {
    request.field ? keep_input(request, output) : spare_input(request, head, output);
  }
  file_sort::unique(
      device_for(request, count_of(head), key.number.size),
      {.input = input.get(), .key = key, .output = request.output, .counts = request.counts},
      means);
}

}  // namespace stridewise::cli
