#include "commands.hpp"
#include "fields.hpp"
#include "file_sort/resident.hpp"
#include "file_sort/room.hpp"
#include "input.hpp"
#include "output.hpp"
#include "placement.hpp"
#include "table.hpp"

#include <stridewise/quantile.hpp>

#include <iostream>
#include <memory>
#include <new>

namespace stridewise::cli {
namespace {

using file_sort::resident;

/// The host's scratch. For many fractions it holds a whole sort, so it must be counted too.
class counted_scratch final : public scratch_allocator {
 public:
  explicit counted_scratch(file_sort::room memory) : memory_(memory) {}

  void* allocate(std::size_t bytes) override {
    memory_.take(static_cast<index_t>(bytes));
    return ::operator new(bytes);
  }

  void deallocate(void* block, std::size_t /*bytes*/) noexcept override {
    ::operator delete(block);
  }

 private:
  file_sort::room memory_;
};

/// One fraction gives the results no axis of its own.
fractions fractions_of(const quantile_request& request) {
  if (request.fractions.size() == 1) return request.fractions.front();
  return request.fractions;
}

npy::header header_of_results(const npy::header& input, const quantile_request& request) {
  if (input.type == dtype::opaque || detail::is_complex(input.type)) {
    throw error(request.input + ": holds " +
                (input.type == dtype::opaque ? kind_of_elements(input) : "complex numbers") +
                ", but quantile needs real numbers or times");
  }
  const array_spec usual = blaming_options([&] {
    return result_of::quantile({input.type, input.shape}, fractions_of(request), request.options);
  });
  // The format has no bfloat16, and the table no float16 either.
  const bool is_widened =
      usual.dtype() == dtype::bfloat16 || (usual.dtype() == dtype::float16 && request.prints);
  const dtype type = is_widened ? dtype::float32 : usual.dtype();
  // The input's own type also has the unit of a time, and a byte order.
  npy::header head{type == input.type ? npy::element{input} : npy::number(type), usual.extents()};
  head.is_scalar = head.shape.empty();
  if (head.is_scalar) head.shape = {1};
  return head;
}

/// A line for each lane, with its quantiles side by side.
void print(const npy::contents& results, index_t per_lane) {
  const any_view all = results.view();
  print_table(std::cout, all.reshaped({per_lane, all.size() / per_lane}).transposed());
}

}  // namespace

void carry_out(const quantile_request& request) {
  if (!request.prints) npy::rehearse_output(request.output);
  file_sort::room memory{"quantile", "sort and argsort work in pieces"};
  const npy::waiting_room no_disk{memory.left(), [&]() -> std::string { memory.overflow(); }};
  const std::unique_ptr<npy::reader> input = open_input(request, false, no_disk);
  keep_input(request, request.prints ? "/dev/stdout" : request.output);

  const npy::header found = header_of_results(input->head(), request);
  for (const npy::header* held : {&input->head(), &found}) memory.take(data_bytes(*held));
  const npy::contents keys = input->read_all();
  const npy::contents results{found};

  const index_t bytes = keys.size_in_bytes() + results.size_in_bytes();
  const device place = choose_device(request.device, keys.view().size(), bytes);
  const bool is_cpu = place.kind() == device_kind::cpu;
  queue q{place, is_cpu ? std::make_shared<counted_scratch>(memory) : nullptr};
  const resident placed_keys = resident::upload(q, keys);
  const resident placed_results{q, results};
  blaming_options([&] {
    quantile(q, placed_keys.view(), fractions_of(request), placed_results.view(), request.options);
  });

  placed_results.download(q);
  request.prints ? print(results, std::ssize(request.fractions)) : results.save(request.output);
}

}  // namespace stridewise::cli
