#pragma once

#include "support/trial.hpp"

/// Sorts the keys [`begin`, `end`) of each lane of a trial in its own order, or in the opposite.
void sort_run(trial& made, index_t begin, index_t end, bool opposite = false);

/// Makes each lane so many sorted runs of nearly equal lengths.
void sort_equal_runs(trial& made, index_t count);
