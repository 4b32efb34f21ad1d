#include "algorithms/sort/steps.hpp"
#include "core/host/stack.hpp"
#include "mpi/exchange.hpp"
#include "mpi/merge.hpp"
#include "mpi/sequence.hpp"
#include "mpi/splitters.hpp"

#include <stridewise/mpi.hpp>

#include <memory>

namespace stridewise::detail::mpi {
namespace {

/// One rank's part in a sort. Making it takes all the memory that the sort will need.
class rank_sort {
 public:
  rank_sort(group& ranks, backend& device, const sort_call& call, const sequence& whole)
      : ranks_(ranks),
        order_(call.keys.dtype(), call.options, is_stable(call)),
        offsets_(call.options.segments ? whole.offsets_within(whole.part_of(ranks.rank()))
                                       : std::vector<index_t>{}),
        splitters_(ranks, whole, order_, call.keys.element_size()),
        merge_(slab_merge::suits(device, call, ranks.size())
                   ? std::make_unique<slab_merge>(order_, call.keys.size(), ranks.size())
                   : nullptr),
        own_(device, call,
             {whole.key_offset, splitters_.most_probes(),
              merge_ ? merge_->most_offsets() : std::ssize(offsets_)}),
        exchange_(ranks, device, own_) {}

  void run() {
    ranks_.attempt([&] {
      own_.load();
      own_.sort(offsets_);
    });
    const std::span<index_range> runs = exchange_.run(splitters_.find_cuts(own_));
    ranks_.together([&] {
      if (!runs.empty()) join(runs);
      own_.store();
    });
  }

 private:
  /// The runs lie in the order of the ranks that sent them, so a stable sort keeps ties in order.
  void join(std::span<index_range> runs) {
    if (merge_ && runs.size() > 1) return own_.sort(merge_->deal(own_, runs));
    own_.take_spare();
    if (runs.size() > 1) own_.sort(offsets_);
  }

  group& ranks_;
  host_order order_;
  std::vector<index_t> offsets_;
  splitter_search splitters_;
  std::unique_ptr<slab_merge> merge_;
  shard own_;
  exchange exchange_;
};

}  // namespace

void sort(MPI_Comm comm, queue& q, const sort_call& call) {
  group ranks{call.name, comm};
  const sequence whole = agree_on_sequence(ranks, q, call);
  std::unique_ptr<rank_sort> work;
  const auto prepare = [&] {
    backend& device = *backend_of(q);
    // Other ranks must not be handed what an earlier bad index has spoiled.
    device.wait_and_report();
    work = std::make_unique<rank_sort>(ranks, device, call, whole);
  };
  // A second stack is made here if at all, where the other ranks would learn of a failure.
  ranks.together([&] { with_ample_stack(std::cref(prepare)); });
  with_ample_stack([&] { work->run(); });
}

}  // namespace stridewise::detail::mpi
