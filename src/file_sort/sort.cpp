#include "file_sort/sort.hpp"

#include "file_sort/in_pieces.hpp"

#include <stridewise/detail/require.hpp>

#include <utility>

namespace stridewise::file_sort {
namespace {

void sort_whole(const in_memory& method, const task& files) {
  npy::contents elements = files.input->read_all();
  if (files.offsets == nullptr) {
    return method.run(std::move(elements), files.axis).save(files.output);
  }
  const npy::contents offsets = files.offsets->read_all();
  method.run(std::move(elements), files.axis, &offsets).save(files.output);
}

void sort_in_pieces(const in_memory& method, const task& files, const footprint& budget,
                    const resources& means) {
  const npy::header& elements = files.input->head();
  const npy::header result = method.result_of(elements);
  const auto naming_output = [&](const auto& work) { return npy::naming(files.output, work); };
  npy::output_file output = naming_output([&] { return npy::output_file{files.output}; });

  progress_meter meter{means, count_of(elements)};
  const npy::source input = [&](index_t count) { return files.input->read(count); };
  const npy::source from = meter.reading(input);
  const npy::sink to = [&](const npy::buffer& piece) {
    naming_output([&] {
      // A pipe gets nothing from a sort that fails before it has a result.
      if (meter.made().written == 0) output.write(encode(result));
      output.write(piece.data(), piece.size());
    });
    meter.wrote(piece.size() / result.size);
  };

  const in_pieces pieces{method, elements, budget, meter.spilling()};
  files.offsets != nullptr ? pieces.sort_segments(*files.offsets, from, to)
                           : pieces.sort_along(files.axis, from, to);
  if (count_of(elements) == 0) to(from(0));
  naming_output([&] { output.finish(); });
}

}  // namespace

void sort(const in_memory& method, const task& files, const resources& means) {
  const npy::header& elements = files.input->head();
  method.check();
  const index_t length = elements.shape[files.axis];
  detail::require(method.index_type != dtype::int32 || length <= index_t{1} << 31,
                  "indices of type int32 cannot number a lane of ", length,
                  " keys; use 64-bit indices");

  const footprint budget = budget_on(method.q->device(), means.cap);
  const npy::header* offsets = files.offsets != nullptr ? &files.offsets->head() : nullptr;
  method.fits(budget, elements, files.axis, offsets) ? sort_whole(method, files)
                                                     : sort_in_pieces(method, files, budget, means);
}

}  // namespace stridewise::file_sort
