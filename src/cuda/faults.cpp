#include "cuda/faults.hpp"

#include "cuda/driver.hpp"

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <new>
#include <thread>
#include <tuple>
#include <utility>

namespace stridewise::detail::cuda {

/// A default stream's handle means another stream in each context, and perhaps in each thread. A
/// device's graphs have neither a stream nor a context.
using record_key = std::tuple<int, cudaStream_t, void*, std::thread::id>;

struct record_slot {
  fault_record record;
  void* block = nullptr;
  record_slot* next_unused = nullptr;
  record_key key;
  int users = 0;
  /// Whether a kernel has been given it. It then stays for later queues on that handle.
  std::atomic<bool> is_exposed = false;
};

namespace {

/// Whole pages, since memory is pinned by the page. Pinning can wait for the device, so one block
/// serves more streams than most programs have.
struct alignas(1 << 16) record_block {
  std::array<record_slot, (1 << 16) / sizeof(record_slot)> slots;
};

struct record_table {
  std::mutex mutex;
  std::map<record_key, record_slot*> known;
  record_slot* unused = nullptr;

  void give_back(record_slot& slot) { slot.next_unused = std::exchange(unused, &slot); }

  record_slot* take_unused() {
    if (unused == nullptr) {
      auto* const block = new record_block;
      for (record_slot& slot : block->slots) {
        slot.block = block;
        give_back(slot);
      }
    }
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a block has at least one slot.
    unused->record = {};
    return std::exchange(unused, unused->next_unused);
  }
};

/// Never destroyed, since a static queue may outlive it.
record_table& records() {
  alignas(record_table) static std::byte room[sizeof(record_table)];
  static auto* const table = new (room) record_table;
  return *table;
}

/// A graph on another stream may be writing the record now, and writes this last.
bool holds_fault(fault_record& record) {
  return std::atomic_ref{record.first.found.kind}.load() != fault::none;
}

}  // namespace

fault_log::fault_log(int device, cudaStream_t stream)
    : stream_(stream),
      own_(record_of(device, stream == nullptr ? cudaStreamLegacy : stream, current_context())),
      of_graphs_(record_of(device, nullptr, nullptr)) {}

fault_log::shared_record fault_log::record_of(int device, cudaStream_t stream, void* context) {
  const record_key key{
      device, stream, context,
      stream == cudaStreamPerThread ? std::this_thread::get_id() : std::thread::id{}};
  shared_record shared{};  // Its release takes the lock, so it must outlast that.
  const std::lock_guard lock{records().mutex};
  record_slot*& slot = records().known[key];
  if (slot == nullptr) slot = records().take_unused();
  slot->key = key;
  ++slot->users;
  shared.slot.reset(slot);

  // Memory stays pinned for as long as the context that did it, unless the device is reset.
  const device_scope primary{device};
  if (attributes_of(slot).type != cudaMemoryTypeHost) {
    check_setup(cudaHostRegister(slot->block, sizeof(record_block),
                                 cudaHostRegisterPortable | cudaHostRegisterMapped),
                "pinning host memory");
  }
  shared.on_device = static_cast<fault_record*>(attributes_of(&slot->record).devicePointer);
  return shared;
}

void fault_log::releaser::operator()(record_slot* slot) const {
  const std::lock_guard lock{records().mutex};
  if (--slot->users > 0 || slot->is_exposed) return;
  records().known.erase(slot->key);
  records().give_back(*slot);
}

void fault_log::end_of_stream() { own_.slot->is_exposed = false; }

fault_sink fault_log::sink(const call_name& call, bool asserts) const {
  const bool captured = is_capturing(stream_);
  const shared_record& chosen = captured ? of_graphs_ : own_;
  chosen.slot->is_exposed = true;
  return {chosen.on_device, captured ? 0 : id_of(stream_), call, asserts};
}

fault_report fault_log::take(bool may_replay) const {
  fault_record& own = own_.slot->record;
  fault_record& of_graphs = of_graphs_.slot->record;
  if (!holds_fault(own) && !holds_fault(of_graphs)) return {};

  const stream_id id = id_of(stream_);
  const std::lock_guard lock{records().mutex};
  const bool has_own = holds_fault(own) && own.stream == id;
  const fault_record direct = has_own ? std::exchange(own, {}) : fault_record{};
  // A graph's fault may be another stream's, so it is forgotten only once it has been reported.
  const bool graph_was_first =
      may_replay && holds_fault(of_graphs) && (!has_own || of_graphs.time < direct.time);
  return graph_was_first ? std::exchange(of_graphs, {}).first : direct.first;
}

}  // namespace stridewise::detail::cuda
