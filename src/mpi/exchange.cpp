#include "mpi/exchange.hpp"

#include "mpi/reach.hpp"
#include "mpi/tuning.hpp"

#include <algorithm>

namespace stridewise::detail::mpi {
std::byte* exchange::route::outgoing() const {
  return (staged_out.owner ? staged_out.start : layout_of(column.elements).origin).pointer();
}

std::byte* exchange::route::incoming() const {
  return (staged_in.owner ? staged_in.start : layout_of(column.spare).origin).pointer();
}

exchange::exchange(group& ranks, backend& device, const shard& own)
    : ranks_(ranks), device_(device), current_(device.make_current()), counts_(ranks.size()) {
  index_t messages = 0;
  for (const shard::column& column : own.columns()) {
    route& added = routes_.emplace_back(route{column});
    const auto stage = [&](const any_view& view) {
      const bool direct = ranks.size() == 1 || mpi_reaches(device, view);
      return direct ? allocation{} : allocate_on_host(ranks.call(), added.bytes());
    };
    added.staged_out = stage(column.elements);
    added.staged_in = stage(column.spare);
    messages += 2 * (ranks.size() + added.bytes() / tuning::longest_message);
  }
  requests_.reserve(messages);
  runs_.reserve(ranks.size());
}

std::span<index_range> exchange::run(std::span<const index_t> cuts) {
  for (int peer = 0; peer < ranks_.size(); ++peer) counts_[peer] = cuts[peer + 1] - cuts[peer];
  ranks_.trade(counts_);
  const bool stays = counts_[ranks_.rank()] == cuts.back();

  ranks_.together([&] {
    device_.wait();
    for (const route& each : routes_) {
      if (stays || !each.staged_out.owner) continue;
      device_.transfer(layout_of(each.column.elements).origin, each.staged_out.start, each.bytes());
    }
  });
  if (stays) return {};

  move_all(cuts);
  ranks_.attempt([&] {
    for (const route& each : routes_) {
      if (!each.staged_in.owner) continue;
      device_.transfer(each.staged_in.start, layout_of(each.column.spare).origin, each.bytes());
    }
  });
  return runs_;
}

/// Messages between two ranks arrive in the order in which they were sent, so one tag is enough.
void exchange::move_all(std::span<const index_t> cuts) {
  for (int peer = 0; peer < ranks_.size(); ++peer) {
    if (counts_[peer] == 0) continue;
    const index_t begin = runs_.empty() ? 0 : runs_.back().end;
    const index_range part = runs_.emplace_back(index_range{begin, begin + counts_[peer]});
    for (const route& each : routes_) {
      post(MPI_Irecv, each.incoming(), each.column.spare.element_size(), part, peer);
    }
  }
  // Each rank starts with another peer, so that they do not all queue for the same one.
  for (int step = 1; step <= ranks_.size(); ++step) {
    const int peer = (ranks_.rank() + step) % ranks_.size();
    for (const route& each : routes_) {
      post(MPI_Isend, each.outgoing(), each.column.elements.element_size(),
           {cuts[peer], cuts[peer + 1]}, peer);
    }
  }
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
}

template <class Start>
void exchange::post(Start start, std::byte* column, index_t element_size, index_range part,
                    int peer) {
  const index_t end = part.end * element_size;
  for (index_t at = part.begin * element_size; at < end; at += tuning::longest_message) {
    const auto bytes = static_cast<int>(std::min(end - at, tuning::longest_message));
    start(column + at, bytes, MPI_BYTE, peer, 0, ranks_.comm(), &requests_.emplace_back());
  }
}

}  // namespace stridewise::detail::mpi
