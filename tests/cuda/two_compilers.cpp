#include "cuda/two_compilers.hpp"

for_each_function for_each_index_without_nvcc() {
  return &stridewise::for_each_index<1, write_index>;
}
