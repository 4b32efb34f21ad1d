#pragma once

namespace stridewise::cpu {

/// The most threads that a call uses on the CPU, the caller's among them. At first it is
/// `OMP_NUM_THREADS`, or else the number of cores that the process may run on.
int max_threads();

/// Changes that for the whole process. Throws `argument_error` unless `count` is at least 1.
void set_max_threads(int count);

}  // namespace stridewise::cpu
