// Writes and reads records of 9 bytes, whose doubles lie at any alignment, through byte cursors.

#include <stridewise/stridewise.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sw = stridewise;

constexpr int record_bytes = 9;  // A one-byte count, then a price.

int main() {
  std::vector<std::byte> file(3 * record_bytes);
  sw::byte_ptr out{file.data()};
  for (std::uint8_t count = 1; count <= 3; ++count, out += record_bytes) {
    out.store(count);
    (out + 1).store(2.5);
  }

  const sw::device best = sw::device::best();  // OpenCL cannot run a C++ lambda.
  sw::queue q{best.kind() == sw::device_kind::opencl ? sw::device{"cpu"} : best};
  sw::array<std::byte> packed{q, file.size()};
  sw::array<double> totals{q, 3};
  sw::copy(q, file, packed);

  const sw::const_byte_ptr first{packed.data()};
  const sw::view<double> total = totals.view();
  sw::for_each_index(q, {3}, [=] STRIDEWISE_HOST_DEVICE(sw::index_t i) {
    const sw::const_byte_ptr record = first + i * record_bytes;
    total(i) = record.load<std::uint8_t>() * (record + 1).load<double>();
  });

  std::vector<double> result(3);
  sw::copy(q, totals, result);
  return result == std::vector{2.5, 5.0, 7.5} ? 0 : 1;
}
