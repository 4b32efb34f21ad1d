#pragma once

// CMake reads the project's version from these three lines.
#define STRIDEWISE_VERSION_MAJOR 0
#define STRIDEWISE_VERSION_MINOR 2
#define STRIDEWISE_VERSION_PATCH 0

/// One number that grows with each release, for `#if`: version 1.2.3 is 10203.
#define STRIDEWISE_VERSION \
  (STRIDEWISE_VERSION_MAJOR * 10000 + STRIDEWISE_VERSION_MINOR * 100 + STRIDEWISE_VERSION_PATCH)
