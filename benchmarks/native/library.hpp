#pragma once

#include "interface.hpp"

#include <stridewise/stridewise.hpp>

#include <span>
#include <string_view>

#ifdef STRIDEWISE_HAS_OPENCL
#include <stridewise/opencl.hpp>
#endif

namespace benchmarks {

namespace sw = stridewise;
using sw::index_t;

inline sw::dtype type_named(std::string_view name) {
  for (const sw::dtype type : sw::all_dtypes) {
    if (name_of(type) == name) return type;
  }
  throw sw::error{"there is no type " + std::string{name}};
}

inline sw::any_view view(const array& elements) {
  const sw::dtype type = type_named(elements.type);
  const std::span extents{elements.extents, elements.extents + elements.rank};
  const std::span strides{elements.byte_strides, elements.byte_strides + elements.rank};
#ifdef STRIDEWISE_HAS_OPENCL
  if (elements.is_opencl) {
    return sw::opencl::view_of<void>(elements.data<_cl_mem>(), 0, type, extents, strides);
  }
#endif
  return {elements.memory, type, extents, strides};
}

/// Keeps its largest block, so that after one run of a call its scratch is already there.
/// It is for the CPU and CUDA.
class kept_scratch final : public sw::scratch_allocator {
 public:
  explicit kept_scratch(sw::device device) : q_(device) {}

  void* allocate(std::size_t wanted) override {
    if (static_cast<index_t>(wanted) > bytes()) {
      block_ = {};
      block_ = {q_, wanted};
    }
    return block_.data();
  }
  void deallocate(void* /*memory*/, std::size_t /*bytes*/) noexcept override {}
  index_t bytes() const { return block_.size(); }

 private:
  sw::queue q_;
  sw::array<std::byte> block_;
};

}  // namespace benchmarks
