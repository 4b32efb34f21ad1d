#pragma once

#include <string_view>

/// What a test and the fake loader share, on one thread.
struct driver_record {
  /// So many more calls succeed, and then one lacks memory. None does while it is negative.
  int calls_left = -1;
  /// Only functions whose names start with this are counted.
  std::string_view prefix;
  /// The function of that call, which goes on failing.
  std::string_view failed;
  int failures_left = 0;

  /// So many more builds fail with no error in their log.
  int builds_to_lose = 0;

  int builds_begun = 0;
  int kernels_started = 0;
  /// Those that were made or retained, and not released.
  int references = 0;
  int programs = 0;  ///< Counted apart, since a context keeps them.

  bool fails(std::string_view function) {
    if (!function.starts_with(prefix)) return false;
    if (calls_left == 0) failed = function;
    if (calls_left >= 0) --calls_left;
    return failed == function && failures_left-- > 0;
  }
};

extern "C" driver_record* fake_driver_record();
