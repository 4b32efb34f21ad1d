#include "commands.hpp"
#include "fields.hpp"
#include "input.hpp"
#include "npy/npy.hpp"
#include "placement.hpp"

#include <span>
#include <vector>

namespace stridewise::cli {
namespace {

/// Carries out a request on one device.
class sort_run {
 public:
  sort_run(const sort_request& request, index_t keys, index_t bytes)
      : request_(request), q_(choose_device(request.device, keys, bytes)) {
    if (!request.segments) return;
    offsets_ = load_offsets(*request.segments);
    placed_offsets_ = resident::upload(q_, *offsets_);
  }

  void sort_in_place(const npy::contents& keys) {
    const resident placed = resident::upload(q_, keys);
    blaming_options([&] { sort(q_, placed.view(), options_for(0)); });
    finish(placed);
  }

  void find_order(std::span<const npy::contents> keys, const npy::contents& indices) {
    std::vector<resident> placed;
    std::vector<sort_key> ranked;
    for (const npy::contents& key : keys) {
      const any_view view = placed.emplace_back(resident::upload(q_, key)).view();
      ranked.emplace_back(view, options_for(ranked.size()).order, request_.nans);
    }
    const resident result{q_, indices};
    const sort_options options = options_for(0);
    blaming_options([&] {
      if (ranked.size() == 1) return argsort(q_, ranked[0].view, result.view(), options);
      argsort_by(q_, ranked, result.view(), {options.axis, options.segments});
    });
    finish(result);
  }

 private:
  sort_options options_for(std::size_t key) const {
    sort_options options{request_.axis, request_.order, request_.nans, request_.bits};
    if (!request_.by.empty()) options.order = request_.by[key].order.value_or(request_.order);
    if (placed_offsets_) options.segments = placed_offsets_->view();
    return options;
  }

  void finish(const resident& result) {
    try {
      result.download(q_);
    } catch (const index_error& problem) {
      throw error(request_.segments.value_or(request_.input) + ": " + problem.what());
    }
  }

  const sort_request& request_;
  queue q_;
  std::optional<npy::contents> offsets_;
  std::optional<resident> placed_offsets_;
};

npy::contents order_of(std::span<const npy::contents> keys, const sort_request& request) {
  npy::contents indices{{npy::number(request.index_type), keys[0].head().shape}};
  index_t bytes = indices.size_in_bytes();
  for (const npy::contents& key : keys) bytes += key.size_in_bytes();
  sort_run{request, indices.view().size(), bytes}.find_order(keys, indices);
  return indices;
}

void sort_numbers(const npy::contents& keys, const sort_request& request) {
  if (request.writes_indices) return order_of({&keys, 1}, request).save(request.output);
  sort_run{request, keys.view().size(), keys.size_in_bytes()}.sort_in_place(keys);
  keys.save(request.output);
}

std::vector<npy::contents> extract_keys(const npy::contents& records, const sort_request& request) {
  std::vector<npy::contents> keys;
  keys.reserve(request.by.size());
  for (const field_choice& field : request.by) {
    keys.push_back(extract_key(records, request.input, field.name));
  }
  return keys;
}

void sort_records(const npy::contents& records, const sort_request& request) {
  const npy::contents indices = order_of(extract_keys(records, request), request);
  if (request.writes_indices) return indices.save(request.output);

  // Records may be far larger than their keys, so they never leave the host.
  const npy::contents sorted{records.head()};
  queue host{device{"cpu"}};
  take_along_axis(host, records.view(), indices.view(), sorted.view(), {request.axis});
  host.wait();
  sorted.save(request.output);
}

}  // namespace

void sort_file(const sort_request& request) {
  if (request.by.size() > 1 && request.bits != bit_range{}) {
    throw usage_error("--bits needs one key, but --by names " + std::to_string(request.by.size()));
  }
  const npy::contents input = load_input(request, !request.writes_indices);
  if (!request.by.empty()) return sort_records(input, request);
  if (!input.head().fields.empty()) {
    throw error(request.input + ": holds records, so it needs --by; " +
                describe_key_fields(input.head()));
  }
  sort_numbers(input, request);
}

}  // namespace stridewise::cli
