#pragma once

#include "core/numbers/unsigned.hpp"
#include "cpu/sort/counting.hpp"
#include "cpu/sort/distribution.hpp"
#include "cpu/sort/few.hpp"
#include "cpu/sort/presorted.hpp"
#include "cpu/sort/sample.hpp"
#include "cpu/sort/words.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

namespace stridewise::detail::cpu {

/// Sorts keys alone. Equal codes are then equal keys, so it sorts the codes in any way it likes.
template <class Key>
class key_sorter {
 public:
  /// The result goes to `home`, which may change between calls.
  key_sorter(const sort_job& job, const records& home, const spare_room& spare)
      : home_(&home), spare_(spare), code_(job.order.as<Key>(), false) {}

  /// `from` is `home`, or else is only read.
  void sort(const records& from, index_range range, worker_set all) const {
    const std::span<const Key> keys = from.keys.as<Key>(range);
    Key* const sorted = home_->keys.as<Key>(range).data();
    const index_t size = range.size();
    if (size <= tuning::longest_ranked) {
      return sort_few(keys.data(), sorted, static_cast<int>(size), code_);
    }
    const worker_set workers = all.enough_for(size);
    if (is_presorted(keys, code_, workers, std::less_equal{})) {
      return copy_elements(from.keys, home_->keys, range, workers);
    }
    if constexpr (sizeof(Key) < sizeof(word)) {
      if (counting_sort<Key>::suits(size)) {
        return counting_sort<Key>::sort(keys, sorted, code_, workers);
      }
      code_.encode(keys.data(), workers.buffer<word>(), size);
      sort_codes(workers.buffer<word>(), workers.buffer<word>() + size, sorted, size);
    } else if (is_presorted(keys, code_, workers, std::greater_equal{})) {
      reverse(keys, sorted, workers);
    } else if (fits(size, workers)) {
      code_.encode(keys.data(), sorted, size);
      sort_codes(sorted, workers.buffer<word>(), sorted, size);
    } else {
      sort_by_buckets(from, range, workers).finish([&](index_range place, worker_set own) {
        sort(*home_, place, own);
      });
    }
  }

 private:
  using word = code_for<Key>;

  static bool fits(index_t size, worker_set workers) {
    return workers.size == 1 && size * index_t{sizeof(word)} <= worker_set::full_buffer_bytes;
  }

  static void reverse(std::span<const Key> keys, Key* to, worker_set workers) {
    workers.for_each_range(divide_up(std::ssize(keys), 2),
                           [&](worker_set, index_t begin, index_t end) {
                             for (index_t i = begin, last = std::ssize(keys) - 1; i < end; ++i) {
                               const Key early = keys[i];
                               to[i] = keys[last - i];
                               to[last - i] = early;
                             }
                           });
  }

  void sort_codes(word* codes, word* spare, Key* sorted, index_t size) const {
    sort_words(codes, spare, size);
    code_.decode(codes, sorted, size);
  }

  /// It is not inlined, so that its tables leave the stack before the recursion.
  [[gnu::noinline]] backlog sort_by_buckets(const records& from, index_range range,
                                            worker_set workers) const {
    const index_t parts = std::max(range.size() * index_t{sizeof(word)} / tuning::bucket_bytes,
                                   tuning::buckets_per_thread * workers.size);
    const std::span quantiles =
        find_quantiles<Key>(from.keys.as<Key>(range), parts, code_, workers);
    // The last code of each bucket. A frequent one gets a bucket to itself.
    std::array<word, tuning::most_buckets> cuts;
    const std::span lasts{cuts.data(), quantiles.size()};
    std::ranges::copy(quantiles, lasts.begin());
    for (std::size_t i = 1; i < lasts.size(); ++i) {
      const bool starts_run = i == 1 || quantiles[i - 2] != quantiles[i];
      if (quantiles[i - 1] == quantiles[i] && starts_run && lasts[i] > 0) --lasts[i - 1];
    }
    const auto holds_one_code = [&](index_t bucket) {
      if (bucket == std::ssize(lasts)) return false;
      return lasts[bucket] == (bucket == 0 ? 0 : lasts[bucket - 1] + 1);
    };

    const auto group = [&](index_range chunk, std::uint16_t* marks, worker_set own) {
      const Key* const keys = from.keys.as<Key>(chunk).data();
      code_.encode(keys, own.buffer<word>(), chunk.size());
      // Only a thread that works alone knows its next chunk.
      group_words<word>(own.buffer<word>(), spare_.chunks.keys.as<word>(chunk).data(), chunk.size(),
                        {lasts, marks, workers.size == 1 ? keys + chunk.size() : nullptr});
    };
    const distribution spread{range, std::ssize(lasts) + 1, spare_, workers, group};
    const auto take = [&](index_t bucket, worker_set own) {
      const index_t size = spread.place_of(bucket).size();
      Key* const keys = home_->keys.as<Key>(spread.place_of(bucket)).data();
      if (holds_one_code(bucket)) {
        own.for_each_range(size, [&](worker_set, index_t begin, index_t end) {
          std::fill(keys + begin, keys + end, code_.decode(lasts[bucket]));
        });
        return true;
      }
      // The later the lane is written, the more of the wait for its memory the sort hides.
      word* const codes = fits(size, own) ? own.buffer<word>() : keys;
      spread.collect(bucket, &records::keys, codes, own);
      if (fits(size, own)) sort_words(codes, fits(2 * size, own) ? codes + size : keys, keys, size);
      own.for_each_range(size, [&](worker_set, index_t begin, index_t end) {
        code_.decode(keys + begin, keys + begin, end - begin);
      });
      return fits(size, own);
    };
    return spread.drain(take);
  }

  const records* home_;
  spare_room spare_;
  coder<Key> code_;
};

}  // namespace stridewise::detail::cpu
