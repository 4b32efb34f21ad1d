// Sorts particles that are spread over the ranks by their cell. Start it with mpirun.

#include <stridewise/mpi.hpp>

#include <vector>

namespace sw = stridewise;

struct particle {
  int cell;
  int born_on;
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // Every rank starts with one particle in each cell, and ends with all those of one cell.
  std::vector<particle> own(ranks);
  for (int cell = 0; cell < ranks; ++cell) own[cell] = {cell, rank};

  sw::queue q{sw::device{"cpu"}};
  const sw::view particles{own};
  sw::mpi::sort_by_key(MPI_COMM_WORLD, q, particles.field(&particle::cell), particles);

  MPI_Finalize();
  for (int i = 0; i < ranks; ++i) {
    if (own[i].cell != rank || own[i].born_on != i) return 1;
  }
  return 0;
}
