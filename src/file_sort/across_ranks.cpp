#include "file_sort/across_ranks.hpp"

#include "core/host/threads.hpp"
#include "file_sort/resident.hpp"
#include "file_sort/room.hpp"
#include "file_sort/shared_output.hpp"

#include <stridewise/mpi.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <string>

namespace stridewise::file_sort {
namespace {

using detail::mpi::group;

/// One path may name different files on different hosts.
void check_same_header(group& ranks, const npy::header& head) {
  const std::array own{static_cast<std::size_t>(head.shape.front()),
                       std::hash<std::string>{}(head.descr)};
  std::array first = own;
  ranks.broadcast(first);
  ranks.together([&] {
    if (own != first) throw error("the input has another length or type than on rank 0");
  });
}

void sort_by(group& ranks, queue& q, const npy::contents& own, const key_field& key,
             const sort_options& options) {
  std::unique_ptr<npy::contents> keys;
  std::unique_ptr<resident> placed_keys;
  std::unique_ptr<resident> placed;
  ranks.together([&] {
    placed = std::make_unique<resident>(resident::upload(q, own));
    if (!is_opaque(own.head())) return;
    keys = std::make_unique<npy::contents>(extract(own, key));
    placed_keys = std::make_unique<resident>(resident::upload(q, *keys));
  });
  placed_keys ? mpi::sort_by_key(ranks.comm(), q, placed_keys->view(), placed->view(), options)
              : mpi::sort(ranks.comm(), q, placed->view(), options);
  ranks.together([&] { placed->download(q); });
}

}  // namespace

void sort_across_ranks(group& ranks, queue& q, npy::npy_reader& input, const ordering& order,
                       const std::filesystem::path& output) {
  const npy::header& head = input.head();
  check_same_header(ranks, head);
  rehearse_shared_output(ranks, output);

  const index_t first = detail::range_begin(head.shape.front(), ranks.rank(), ranks.size());
  const index_t end = detail::range_begin(head.shape.front(), ranks.rank() + 1, ranks.size());
  std::unique_ptr<npy::contents> own;
  ranks.together([&] {
    room memory{"its part", "use more hosts, or stridewise sort, which works in pieces"};
    const index_t bytes = (end - first) * head.size;
    memory.take(bytes);
    // The CPU holds the part that it receives beside the one that it sends.
    if (q.device().kind() == device_kind::cpu && ranks.size() > 1) memory.take(bytes);
    input.skip(first);
    own = std::make_unique<npy::contents>(npy::header{npy::element{head}, {end - first}},
                                          input.read(end - first));
  });
  // Each sort is stable, so it leaves its ties in the order of the keys after it.
  std::for_each(order.keys.rbegin(), order.keys.rend(), [&](const key_field& key) {
    sort_by(ranks, q, *own, key, order.options_for(key));
  });
  write_together(ranks, output, head, first, std::move(*own).release());
}

}  // namespace stridewise::file_sort
