// The ranks of the MPI benchmark. They hold equal shards of a file of keys, and obey the harness:
// each letter on standard input is a command, which is answered with a line when all have done it.
//
//   l  load the keys, and as their values a copy of them
//   s  sort across the ranks
//   w  write the keys and values to files, and answer with the host's and the device's peak bytes

#include "library.hpp"

#include <stridewise/mpi.hpp>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <thread>
#include <vector>

namespace benchmarks {
namespace {

/// Files pass through a buffer of this size, which hardly adds to the peak memory.
constexpr index_t batch = 1 << 18;

/// `getrusage` would also count the launcher, from which this process was forked.
index_t peak_host_bytes() {
  std::ifstream status{"/proc/self/status"};
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  index_t kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

index_t greatest(index_t own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  return own;
}

/// The ranks sleep until it comes, which leaves the cores to the other sides.
char next_command(int rank) {
  char command = 0;
  if (rank == 0) std::cin >> command;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&command, 1, MPI_CHAR, 0, MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::microseconds{200});
  }
  return command;
}

/// Reads or writes this rank's shard of a file.
void transfer(sw::queue& q, sw::view<char> shard, const std::filesystem::path& path, int rank,
              bool writes) {
  std::fstream file{path, std::ios::in | std::ios::out | std::ios::binary};
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.seekg(rank * shard.size());
  for (index_t begin = 0; begin < shard.size(); begin += batch) {
    std::vector<char> buffer(std::min(batch, shard.size() - begin));
    const auto part = shard.slice(0, begin, begin + std::ssize(buffer));
    if (writes) {
      sw::copy(q, part, buffer);
      file.write(buffer.data(), std::ssize(buffer));
    } else {
      file.read(buffer.data(), std::ssize(buffer));
      sw::copy(q, buffer, part);
    }
  }
}

void serve(sw::device device, sw::dtype type, bool pairs, const std::filesystem::path& folder) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto scratch = std::make_shared<kept_scratch>(device);
  sw::queue q{device, scratch};
  MPI_Barrier(MPI_COMM_WORLD);
  const index_t idle_bytes = peak_host_bytes();

  const auto shard_bytes = static_cast<index_t>(file_size(folder / "input")) / ranks;
  sw::array<char> keys{q, shard_bytes};
  sw::array<char> values{q, pairs ? shard_bytes : 0};
  const auto typed = [&](sw::array<char>& bytes) {
    return sw::any_view{bytes.data(), type, {shard_bytes / size_of(type)}};
  };
  while (const char command = next_command(rank)) {
    std::string answer;
    if (command == 's') {
      pairs ? sw::mpi::sort_by_key(MPI_COMM_WORLD, q, typed(keys), typed(values))
            : sw::mpi::sort(MPI_COMM_WORLD, q, typed(keys));
    } else if (command == 'l') {
      transfer(q, keys.view(), folder / "input", rank, false);
      transfer(q, values.view(), folder / "input", rank, false);
    } else {
      transfer(q, keys.view(), folder / "keys", rank, true);
      transfer(q, values.view(), folder / "values", rank, true);
      answer = std::to_string(greatest(peak_host_bytes() - idle_bytes)) + ' ';
      answer += std::to_string(greatest(keys.size() + values.size() + scratch->bytes()));
    }
    q.wait();
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) std::cout << answer << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const benchmarks::failure problem = benchmarks::attempt([&] {
    if (argc != 5) throw stridewise::error{"usage: ranks DEVICE TYPE sort|sort_by_key FOLDER"};
    benchmarks::serve(stridewise::device{argv[1]}, benchmarks::type_named(argv[2]),
                      argv[3] == std::string{"sort_by_key"}, argv[4]);
  });
  if (problem != nullptr) {
    std::cerr << problem << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
