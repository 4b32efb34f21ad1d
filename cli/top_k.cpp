#include "commands.hpp"
#include "fields.hpp"
#include "file_sort/resident.hpp"
#include "file_sort/room.hpp"
#include "input.hpp"
#include "output.hpp"
#include "placement.hpp"

#include <stridewise/top_k.hpp>

#include <memory>
#include <vector>

namespace stridewise::cli {
namespace {

using file_sort::resident;

npy::header header_of_values(npy::header head, const top_k_request& request) {
  if (head.type == dtype::opaque) {
    throw error(request.input + ": holds " + kind_of_elements(head) + ", but top-k needs numbers");
  }
  const index_t length = head.shape[axis_of(request, head)];
  if (request.k > length) {
    throw usage_error("-k: " + std::to_string(request.k) + " is more than the " +
                      std::to_string(length) + " keys along axis " + std::to_string(request.axis) +
                      " of " + request.input);
  }
  head.shape =
      result_of::top_k({head.type, head.shape}, request.k, {request.axis}).values.extents();
  head.is_scalar = false;
  return head;
}

}  // namespace

void carry_out(const top_k_request& request) {
  const std::vector<std::string> outputs = rehearse_outputs(request, "--indices", request.indices);

  file_sort::room memory{"top-k", "sort and argsort work in pieces"};
  const npy::waiting_room no_disk{memory.left(), [&]() -> std::string { memory.overflow(); }};
  const std::unique_ptr<npy::reader> input = open_input(request, true, no_disk);
  for (const std::string& output : outputs) spare_input(request, input->head(), output);

  const npy::header chosen = header_of_values(input->head(), request);
  const npy::header numbers{npy::number(request.index_type), chosen.shape};
  for (const npy::header* held : {&input->head(), &chosen, &numbers}) {
    memory.take(data_bytes(*held));
  }
  const npy::contents keys = input->read_all();
  const npy::contents values{chosen};
  const npy::contents indices{numbers};

  const index_t bytes = keys.size_in_bytes() + values.size_in_bytes() + indices.size_in_bytes();
  queue q{choose_device(request.device, keys.view().size(), bytes)};
  const resident placed_keys = resident::upload(q, keys);
  const resident placed_values{q, values};
  const resident placed_indices{q, indices};
  blaming_options([&] {
    top_k(q, placed_keys.view(), placed_values.view(), placed_indices.view(),
          {request.axis, request.order, request.nans});
  });

  placed_values.download(q);
  if (!request.indices) return values.save(request.output);
  placed_indices.download(q);
  npy::write_together({values.bound_for(request.output), indices.bound_for(*request.indices)});
}

}  // namespace stridewise::cli
