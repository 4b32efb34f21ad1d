#include "core/jobs/fill.hpp"
#include "algorithms/convert_value.hpp"
#include "core/host/stack.hpp"
#include "core/runtime/checks.hpp"

#include <stridewise/fill.hpp>

#include <algorithm>
#include <array>
#include <cstring>

namespace stridewise::detail {
namespace {

/// `to` has elements of at most `fill_job::max_bytes` bytes.
void fill_field(backend& device, const any_view& to, const std::byte* value) {
  constexpr index_t widest_word = fill_job::widest_word;
  const index_t size = to.element_size();
  alignas(widest_word) std::array<std::byte, fill_job::max_bytes> pattern{};
  for (index_t at = 0; at < widest_word; at += size) std::memcpy(&pattern[at], value, size);

  const fill_job job = make_fill_job(pattern.data(), to);
  device.run(&job, {});
}

}  // namespace

void fill(queue& q, const any_view& to, const void* value, element_format value_format) {
  backend& device = *backend_of(q);
  const checker check{"fill", device};
  scalar converted{};
  if (value_format != to.format()) {
    if (value_format.dtype() == dtype::opaque || to.dtype() == dtype::opaque) {
      check.refuse_type({"value", {value, value_format, {}}}, " but to has ",
                        describe(to.format()));
    }
    converted = convert_number(check, value, value_format.dtype(), to.dtype());
    value = converted.data();
  }
  check.output({"to", to});
  if (to.empty()) return;

  const auto fields = [&] {
    for (index_t offset = 0; offset < to.element_size(); offset += fill_job::max_bytes) {
      const index_t size = std::min(to.element_size() - offset, fill_job::max_bytes);
      fill_field(device, to.field(offset, {dtype::opaque, size}),
                 static_cast<const std::byte*>(value) + offset);
    }
  };
  with_ample_stack([&] { device.queue_together(std::cref(fields)); });
}

}  // namespace stridewise::detail
