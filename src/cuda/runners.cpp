#include "cuda/runners.hpp"

#include <cstddef>
#include <map>
#include <mutex>

namespace stridewise::detail::cuda {

std::shared_ptr<const runners> runners_in(context_id context, int device) {
  // Nothing says when a context is destroyed, so only this many are remembered.
  constexpr std::size_t most_contexts = 256;
  struct memo {
    std::mutex mutex;
    std::map<context_id, std::shared_ptr<const runners>> known;
  };
  static memo& all = *new memo;  // A queue may be made while statics are destroyed.

  {
    const std::scoped_lock lock{all.mutex};
    if (const auto found = all.known.find(context); found != all.known.end()) return found->second;
  }
  // One busy GPU must not hold up the queues of another, so this holds no lock.
  const auto fresh = std::make_shared<const runners>(device);
  const std::scoped_lock lock{all.mutex};
  if (all.known.size() == most_contexts) all.known.clear();
  return all.known.try_emplace(context, fresh).first->second;
}

}  // namespace stridewise::detail::cuda
