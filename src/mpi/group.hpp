#pragma once

#include <stridewise/config.hpp>

#include <mpi.h>

#include <exception>
#include <span>
#include <type_traits>

namespace stridewise::detail::mpi {

/// The ranks that make one call, on a communicator of their own, so that their messages cannot meet
/// the caller's.
///
/// No rank may leave while the others go on to wait for it. So whatever can throw runs in
/// `attempt`, and the ranks learn of a failure together, in `check` or `sum`.
class group {
 public:
  group(const char* call, MPI_Comm comm);
  group(const group&) = delete;
  group& operator=(const group&) = delete;
  ~group();

  const char* call() const { return call_; }
  MPI_Comm comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Calls `work` unless an earlier attempt failed, and keeps what it throws.
  template <class Work>
  void attempt(const Work& work) noexcept {
    if (failure_) return;
    try {
      work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  /// If an attempt failed anywhere, throws the lowest rank's error on all.
  void check();

  template <class Work>
  void together(const Work& work) {
    attempt(work);
    check();
  }

  /// Replaces each count with its sum over all ranks. It uses the last one to `check` in passing.
  void sum(std::span<index_t> counts);
  /// Replaces each count with its sum over the lower ranks.
  void sum_below(std::span<index_t> counts);
  /// Replaces the count for each rank with that rank's count for this one.
  void trade(std::span<index_t> counts);

  /// Replaces `value` with that of the rank `from`.
  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  void broadcast(Value& value, int from = 0) {
    MPI_Bcast(&value, sizeof value, MPI_BYTE, from, comm_);
  }

  /// Fills the other ranks' entries.
  template <class Entry>
    requires std::has_unique_object_representations_v<Entry>
  void gather(std::span<Entry> entries) {
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, entries.data(), sizeof(Entry), MPI_BYTE,
                  comm_);
  }

 private:
  const char* call_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::exception_ptr failure_;
};

}  // namespace stridewise::detail::mpi
