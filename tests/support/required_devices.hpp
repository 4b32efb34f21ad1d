#pragma once

#include <cstdlib>
#include <string>

/// Whether STRIDEWISE_TEST_DEVICES, which lists ids with commas between them, names this device. If
/// so its absence fails a test, which would otherwise be skipped.
inline bool is_required(const std::string& device) {
  const char* listed = std::getenv("STRIDEWISE_TEST_DEVICES");
  return listed != nullptr &&
         ("," + std::string{listed} + ",").find("," + device + ",") != std::string::npos;
}
