#include "commands.hpp"
#include "npy/npy.hpp"

#include <cstdlib>

namespace stridewise::cli {
namespace {

/// Below this many keys, starting a GPU's driver costs more than the GPU saves.
constexpr index_t fewest_keys_for_a_gpu = index_t{1} << 26;

device choose_device(const sort_request& request, const any_view& keys) {
  if (request.device) return *request.device;
  const char* named = std::getenv("STRIDEWISE_DEVICE");
  if (named != nullptr && *named != '\0') return device::best();
  if (keys.size() < fewest_keys_for_a_gpu) return device{"cpu"};

  const index_t index_size = request.index_type ? size_of(*request.index_type) : 0;
  const index_t with_scratch = 4 * keys.size() * (keys.element_size() + index_size);
  const device best = device::best();
  return with_scratch <= best.limits().memory_bytes ? best : device{"cpu"};
}

/// A file's content where a queue can work on it.
class resident {
 public:
  resident(queue& q, const npy::contents& file)
      : memory_(q, q.device().kind() == device_kind::cpu ? 0 : file.size_in_bytes()),
        view_(memory_.size() == 0 ? file.view() : file.view_at(memory_.data())) {}

  const any_view& view() const { return view_; }

 private:
  array<std::byte> memory_;
  any_view view_;
};

void check_sortable(const sort_request& request, const any_view& keys) {
  if (keys.dtype() == dtype::complex64 || keys.dtype() == dtype::complex128) {
    throw error(request.input + ": holds complex numbers, but keys must be real");
  }
  if (keys.rank() == 0) throw error(request.input + ": holds one number, with no axis to sort");
}

}  // namespace

void sort_file(const sort_request& request) {
  const npy::contents input = npy::contents::load(request.input);
  check_sortable(request, input.view());
  queue q{choose_device(request, input.view())};
  const resident keys{q, input};
  copy(q, input.view(), keys.view());

  try {
    if (request.index_type) {
      const npy::contents output{{.type = *request.index_type, .shape = input.head().shape}};
      const resident indices{q, output};
      argsort(q, keys.view(), indices.view(), request.options);
      copy(q, indices.view(), output.view());
      output.save(request.output);
    } else {
      sort(q, keys.view(), request.options);
      copy(q, keys.view(), input.view());
      input.save(request.output);
    }
  } catch (const argument_error& problem) {
    // The keys passed their check, so it is an option that does not suit them.
    throw usage_error(problem.what());
  }
}

}  // namespace stridewise::cli
