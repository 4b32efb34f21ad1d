// Each piece shrinks to its distinct keys before it becomes a run, and so does each piece of the
// merge. A header states the number of results, so none is written until all have been found.

#include "file_sort/unique.hpp"

#include "file_sort/sorted_runs.hpp"
#include "file_sort/transpose.hpp"
#include "file_sort/unique_in_memory.hpp"

#include <stridewise/copy.hpp>
#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

namespace stridewise::file_sort {
namespace {

/// Of the elements that are only on their way from the input or to an output.
constexpr index_t passing_bytes = 256 << 10;

index_t passing_count(index_t size) { return std::max<index_t>(passing_bytes / size, 1); }

/// Copies the bytes of one member of `count` elements of `size`, and leaves no gaps between them.
void copy_member(const key_field& member, const std::byte* from, index_t size, index_t count,
                 std::byte* to) {
  const element_format bytes{dtype::opaque, member.number.size};
  queue host{device{"cpu"}};
  copy(host, any_const_view{from + member.offset, bytes, {count}, {size}},
       any_view{to, bytes, {count}});
}

/// Where keys that tie have the same bits, their order does not matter, so they are taken as they
/// lie in the file.
npy::header header_of_keys(const unique_task& files) {
  const npy::header& input = files.input->head();
  const dtype type = files.key.number.type;
  const bool ties_differ = type == dtype::boolean || detail::is_complex(type) ||
                           detail::kind_of(type) == detail::number_kind::real;
  const bool needs_transposing = input.fortran_order && ties_differ && count_of(input) > 0;
  return {files.key.number, needs_transposing ? input.shape : std::vector{count_of(input)},
          needs_transposing};
}

npy::buffer read_keys(const unique_task& files, index_t count) {
  npy::reader& input = *files.input;
  if (!is_opaque(input.head()) || count == 0) return input.read(count);
  const index_t size = input.head().size;
  // They grow as records arrive, since a pipe may hold far fewer than its header claims.
  npy::buffer keys;
  pour([&](index_t next) { return input.read(next); }, count, passing_count(size),
       [&](const npy::buffer& records) {
         const index_t filled = keys.size();
         keys.resize(filled + records.size() / size * files.key.number.size);
         copy_member(files.key, records.data(), size, records.size() / size, keys.data() + filled);
       });
  return keys;
}

npy::source in_row_major_order(const npy::header& keys, const npy::source& from,
                               const footprint& budget, const spill_place& spill) {
  if (!keys.fortran_order) return from;
  npy::scratch_file file{spill.folder, keys.size};
  pour(from, count_of(keys), passing_count(keys.size), spill.into(file));
  return transpose(file, {keys.shape.rbegin(), keys.shape.rend()}, budget.eighths(4).host, spill)
      .from_start();
}

/// How many elements of `type` a piece can hold.
index_t capacity_for(unique_in_memory& method, const npy::element& type, const footprint& budget) {
  const index_t capacity = most_that_fit(
      budget.host / type.size, [&](index_t count) { return method.fits(budget, {type, {count}}); });
  detail::require<out_of_memory>(capacity >= 2, "too little memory to compare even two keys");
  return capacity;
}

sorted_runs distinct_runs(unique_in_memory& method, const npy::header& keys,
                          const npy::source& from, const footprint& budget,
                          const spill_place& spill) {
  const npy::element& type = keys;
  const index_t capacity = capacity_for(method, type, budget);
  const npy::source ordered = in_row_major_order(keys, from, budget, spill);
  sorted_runs runs{method.entry().size, {{method.key()}}, true, spill};
  pour([&](index_t count) { return method.run({{type, {count}}, ordered(count)}); }, count_of(keys),
       capacity, [&](const npy::buffer& run) { runs.add(run); });
  return runs;
}

/// One key may end a piece of the merge and start the next, so the entries at the seam are joined.
void append_joining(npy::scratch_file& file, const npy::buffer& entries,
                    const sorted_runs::sorter& join) {
  if (file.size() == 0) return file.append(entries);
  const index_t size = file.element_size();
  npy::buffer seam{2 * size};
  file.read(file.size() - 1, seam.data(), 1);
  std::memcpy(seam.data() + size, entries.data(), size);
  const npy::buffer joined = join(std::move(seam));
  file.write(file.size() - 1, joined.data(), joined.size() / size);
  file.write(file.size(), entries.data() + size, entries.size() / size - 1);
}

npy::scratch_file merge(unique_in_memory& method, sorted_runs runs, const footprint& budget,
                        const spill_place& spill) {
  const npy::element& entry = method.entry();
  const sorted_runs::sorter join = [&](npy::buffer entries) {
    const index_t count = entries.size() / entry.size;
    return method.run({{entry, {count}}, std::move(entries)});
  };
  method.free_scratch();
  npy::scratch_file merged{spill.folder, entry.size};
  std::move(runs).merge(capacity_for(method, entry, budget), join, [&](const npy::buffer& entries) {
    append_joining(merged, entries, join);
    spill.wrote(entries.size());
  });
  return merged;
}

/// All the entries that were found, in memory or on disk.
struct results {
  index_t count;
  std::function<void(index_t position, std::byte* to, index_t count)> read;
};

/// Writes an array of one member of the entries, in the member's byte order.
void write_member(npy::output_file& file, const key_field& member, index_t entry_size,
                  const results& found) {
  file.write(npy::encode({member.number, {found.count}}));
  const index_t most = passing_count(entry_size);
  const npy::buffer entries{most * entry_size};
  const npy::buffer numbers{most * member.number.size};
  for (index_t done = 0; done < found.count; done += most) {
    const index_t count = std::min(most, found.count - done);
    found.read(done, entries.data(), count);
    copy_member(member, entries.data(), entry_size, count, numbers.data());
    convert_byte_order(member.number, numbers.data(), count * member.number.size);
    file.write(numbers.data(), count * member.number.size);
  }
}

void save(const unique_in_memory& method, const results& found, const unique_task& files) {
  std::vector<npy::pending_output> outputs;
  const auto add = [&](const std::filesystem::path& path, const key_field& member) {
    outputs.push_back({path, [&, member](npy::output_file& file) {
                         write_member(file, member, method.entry().size, found);
                       }});
  };
  add(files.output, {files.key.number, method.key().offset});
  if (const std::optional<key_field>& count = method.count(); count && files.counts) {
    add(*files.counts, *count);
  }
  npy::write_together(outputs);
}

void unique_whole(unique_in_memory& method, const npy::header& keys, const unique_task& files) {
  const npy::buffer entries = method.run({keys, read_keys(files, count_of(keys))});
  const index_t size = method.entry().size;
  const auto read = [&](index_t position, std::byte* to, index_t count) {
    std::memcpy(to, entries.data() + position * size, count * size);
  };
  save(method, {entries.size() / size, read}, files);
}

void unique_in_pieces(unique_in_memory& method, const npy::header& keys, const unique_task& files,
                      const footprint& budget, const resources& means) {
  progress_meter meter{means, count_of(keys)};
  const spill_place spill = meter.spilling();
  const npy::source input = [&](index_t count) { return read_keys(files, count); };
  const npy::scratch_file entries = merge(
      method, distinct_runs(method, keys, meter.reading(input), budget, spill), budget, spill);

  meter.expect_to_write(entries.size() * (files.counts ? 2 : 1));
  const auto read = [&](index_t position, std::byte* to, index_t count) {
    entries.read(position, to, count);
    meter.wrote(count);
  };
  save(method, {entries.size(), read}, files);
}

}  // namespace

void unique(device where, const unique_task& files, const resources& means) {
  const npy::header keys = header_of_keys(files);
  unique_in_memory method{where, keys.type, files.counts.has_value()};

  footprint budget = budget_on(where, means.cap);
  const index_t element_size = files.input->head().size;
  budget.host -= std::max(passing_bytes, element_size);
  detail::require<out_of_memory>(budget.host > 0, "too little memory to read even one record of ",
                                 element_size, " bytes");
  method.fits(budget, keys) ? unique_whole(method, keys, files)
                            : unique_in_pieces(method, keys, files, budget, means);
}

}  // namespace stridewise::file_sort
