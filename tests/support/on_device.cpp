#include "support/on_device.hpp"

#include <cstdlib>
#include <sstream>

bool is_required(const char* device) {
  const char* setting = std::getenv("STRIDEWISE_TEST_DEVICES");
  std::istringstream listed{setting == nullptr ? "" : setting};
  for (std::string id; std::getline(listed, id, ',');) {
    if (id == device) return true;
  }
  return false;
}
