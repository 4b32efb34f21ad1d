#include "npy/passing_name.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

namespace stridewise::npy {
namespace {

/// No command has more files with temporary names at once.
std::array<std::atomic<const char*>, 8> watched;

extern "C" void remove_watched_and_end(int signal) {
  for (const auto& slot : watched) {
    if (const char* name = slot.load()) unlink(name);
  }
  static_cast<void>(raise(signal));
}

void handle_ending_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_handler = remove_watched_and_end;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(signal, &action, nullptr);
  }
}

void replace_watched(const char* old, const char* name) {
  for (auto& slot : watched) {
    if (const char* expected = old; slot.compare_exchange_strong(expected, name)) return;
  }
}

}  // namespace

passing_name::passing_name(std::filesystem::path path) : path_(std::move(path)) {
  handle_ending_signals();
  replace_watched(nullptr, path_.c_str());
}

passing_name::~passing_name() {
  unlink(path_.c_str());
  replace_watched(path_.c_str(), nullptr);
}

}  // namespace stridewise::npy
