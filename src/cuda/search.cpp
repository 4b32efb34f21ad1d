#include "cuda/kernel_loader.hpp"
#include "cuda/search/methods.hpp"

#include <algorithm>

namespace stridewise::detail::cuda {
namespace {

/// A tree takes a pass over the table, and each block must load its top. Fewer values than this, or
/// than this part of the table's keys, do not repay that.
constexpr index_t fewest_for_tree = 1 << 18;
constexpr index_t most_keys_for_each_value = 16;

class search_runner final : public runner<search_job> {
 public:
  explicit search_runner(const kernel_loader& loader)
      : binary_(load_binary_search(loader)), tree_(load_tree_search(loader)) {}

  index_t scratch_bytes(const search_job& job) const override {
    return method_for(job).scratch_bytes(job);
  }
  void run(const search_job& job, address scratch, const destination& on) const override {
    method_for(job).run(job, scratch, on);
  }

 private:
  const runner& method_for(const search_job& job) const {
    const index_t enough = std::max(fewest_for_tree, job.table_length / most_keys_for_each_value);
    return job.shares_table() && job.parts.count == 1 && job.shape.size() >= enough ? *tree_
                                                                                    : *binary_;
  }

  loaded<search_job> binary_;
  loaded<search_job> tree_;
};

}  // namespace

template <>
loaded<search_job> load<search_job>(int device) {
  return std::make_unique<search_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
