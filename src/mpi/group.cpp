#include "mpi/group.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <array>
#include <new>
#include <string_view>

namespace stridewise::detail::mpi {
namespace {

struct error_class {
  bool (*holds)(const std::exception*);
  void (*raise)(const std::string&);
};

template <class Error, class Caught = Error>
constexpr error_class class_of{
    [](const std::exception* problem) { return dynamic_cast<const Caught*>(problem) != nullptr; },
    [](const std::string& text) { throw Error(text); }};

/// Each comes before its bases.
constexpr std::array error_classes{class_of<type_error>,
                                   class_of<axis_error>,
                                   class_of<index_error>,
                                   class_of<argument_error>,
                                   class_of<limit_error>,
                                   class_of<out_of_memory>,
                                   class_of<out_of_memory, std::bad_alloc>,
                                   class_of<device_error>,
                                   class_of<error, std::exception>};

/// An error as it travels. Memory may have run out, so it needs none.
struct failure_report {
  std::size_t kind = error_classes.size() - 1;
  std::array<char, 1024> text{"an exception of an unknown type"};
};

failure_report describe(const std::exception_ptr& failure) {
  failure_report report;
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& problem) {
    report.kind = 0;
    while (!error_classes[report.kind].holds(&problem)) ++report.kind;
    const bool unexplained = dynamic_cast<const std::bad_alloc*>(&problem) != nullptr;
    const std::string_view text = unexplained ? "out of host memory" : problem.what();
    report.text[text.copy(report.text.data(), report.text.size() - 1)] = '\0';
  } catch (...) {
    return report;
  }
  return report;
}

int count_of(std::span<index_t> counts) { return static_cast<int>(counts.size()); }

void check_mpi(int status, const char* function) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING + 1> reason{};
  int length = 0;
  MPI_Error_string(status, reason.data(), &length);
  throw error(message(function, ": ", reason.data()));
}

}  // namespace

group::group(const char* call, MPI_Comm comm) : call_(call) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  require(started != 0 && ended == 0, call, ": it must come between MPI_Init and MPI_Finalize");
  require(comm != MPI_COMM_NULL, call, ": comm is MPI_COMM_NULL");
  int joins_two_groups = 0;
  check_mpi(MPI_Comm_test_inter(comm, &joins_two_groups), "MPI_Comm_test_inter");
  require(joins_two_groups == 0, call,
          ": comm is an intercommunicator; join its groups with MPI_Intercomm_merge");

  check_mpi(MPI_Comm_rank(comm, &rank_), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(comm, &size_), "MPI_Comm_size");
  check_mpi(MPI_Comm_dup(comm, &comm_), "MPI_Comm_dup");
  // A rank whose message failed could not tell the others, who would wait for ever.
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
}

group::~group() { MPI_Comm_free(&comm_); }

void group::check() {
  int first = failure_ ? rank_ : size_;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm_);
  if (first == size_) return;

  failure_report report = first == rank_ ? describe(failure_) : failure_report{};
  broadcast(report, first);
  std::string_view text = report.text.data();
  const std::string prefix = message(call_, ": ");
  if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
  error_classes[report.kind].raise(message(prefix, "on rank ", first, ": ", text));
}

void group::sum(std::span<index_t> counts) {
  counts.back() = failure_ ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), count_of(counts), MPI_INT64_T, MPI_SUM, comm_);
  if (counts.back() > 0) check();
}

void group::sum_below(std::span<index_t> counts) {
  MPI_Exscan(MPI_IN_PLACE, counts.data(), count_of(counts), MPI_INT64_T, MPI_SUM, comm_);
  // MPI leaves the first rank's result undefined.
  if (rank_ == 0) std::ranges::fill(counts, 0);
}

void group::trade(std::span<index_t> counts) {
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, counts.data(), 1, MPI_INT64_T, comm_);
}

}  // namespace stridewise::detail::mpi
