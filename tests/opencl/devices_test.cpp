// OpenCL's devices among the others, and what may not cross between them.

#include "opencl/callers_opencl.hpp"

#include <algorithm>
#include <string>

namespace {

using testing::ElementsAre;

SUITE_ON_OPENCL(opencl_devices);

template <class T>
T property(const sw::queue& q, cl_device_info name) {
  return ask<T>(cl().clGetDeviceInfo, device_of(q), name);
}

std::vector<sw::device> listed_opencl_devices() {
  std::vector<sw::device> devices = sw::device::all();
  std::erase_if(devices, [](sw::device each) { return each.kind() != sw::device_kind::opencl; });
  return devices;
}

TEST_P(opencl_devices, are_numbered_from_0_without_gaps) {
  int count = 0;
  for (const sw::device device : listed_opencl_devices()) {
    EXPECT_EQ(device.id(), "opencl:" + std::to_string(count));
    EXPECT_EQ(device.index(), count++);
  }
  EXPECT_EQ(sw::device{"opencl"}, q().device());
  EXPECT_THAT([&] { sw::device{"opencl:" + std::to_string(count)}; },
              refuses("the last is opencl:" + std::to_string(count - 1)));
}

TEST_P(opencl_devices, only_gpus_come_before_the_cpu) {
  const std::vector<sw::device> all = sw::device::all();
  for (const sw::device device : listed_opencl_devices()) {
    const auto type = property<cl_device_type>(sw::queue{device}, CL_DEVICE_TYPE);
    const bool is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0;
    EXPECT_EQ(std::ranges::find(all, device) < std::ranges::find(all, sw::device{"cpu"}), is_gpu);
  }
}

TEST_P(opencl_devices, names_and_limits_are_the_drivers) {
  const sw::device_limits limits = q().device().limits();
  EXPECT_EQ(q().device().name(), property<std::string>(q(), CL_DEVICE_NAME));
  EXPECT_EQ(limits.max_group_size, property<std::size_t>(q(), CL_DEVICE_MAX_WORK_GROUP_SIZE));
  EXPECT_EQ(limits.local_memory_bytes, property<cl_ulong>(q(), CL_DEVICE_LOCAL_MEM_SIZE));
  EXPECT_EQ(limits.max_allocation_bytes, property<cl_ulong>(q(), CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  EXPECT_EQ(limits.memory_bytes, property<cl_ulong>(q(), CL_DEVICE_GLOBAL_MEM_SIZE));
  ASSERT_EQ(limits.max_dimensions, property<cl_uint>(q(), CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  const auto extents = property<std::vector<std::size_t>>(q(), CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (int d = 0; d < limits.max_dimensions; ++d) {
    EXPECT_EQ(limits.max_group_extent[d], extents[d]);
    EXPECT_GT(limits.max_group_count[d], 65535);
  }
}

TEST_P(opencl_devices, an_array_beyond_one_allocation_is_out_of_memory) {
  const index_t bytes = q().device().limits().max_allocation_bytes + 1;
  EXPECT_THAT(([&] { sw::array<char>{q(), bytes}; }),
              refuses<sw::out_of_memory>(std::to_string(bytes) + " bytes on opencl:0"));
}

TEST_P(opencl_devices, the_host_cannot_touch_elements) {
  sw::array<int, 2> table{q(), {2, 3}};
  const auto row = table.view().row(1);
  EXPECT_EQ(row.memory(), sw::memory_kind::opencl);
  const auto no_address = refuses("an OpenCL buffer has no address");
  EXPECT_THAT([&] { table.data(); }, no_address);
  EXPECT_THAT([&] { sw::any_view{row}.data(); }, no_address);
  EXPECT_THAT([&] { row(0); }, no_address);
  EXPECT_THAT([&] { row[0]; }, no_address);
  EXPECT_THAT([&] { row.load(0); }, no_address);
  EXPECT_THAT(([&] { row.store(1, 0); }), no_address);
  EXPECT_THAT([&] { row.begin(); }, no_address);
}

TEST_P(opencl_devices, a_typed_view_of_a_buffer_checks_the_alignment_of_its_offset) {
  sw::array<char> bytes{q(), 16};
  EXPECT_EQ(sw::opencl::native(bytes.view().slice(0, 4, 12).as<int>()).byte_offset, 4);
  EXPECT_THAT([&] { bytes.view().slice(0, 2, 10).as<int>(); },
              refuses("address and strides give 2"));
}

TEST_P(opencl_devices, no_other_kind_of_queue_takes_a_buffer) {
  auto keys = upload<int>({2, 1});
  std::vector<int> host(2);
  for (const sw::device device : sw::device::all()) {
    if (device.kind() == sw::device_kind::opencl) continue;
    sw::queue other{device};
    const auto unreachable = refuses("which " + device.id() + " cannot reach");
    EXPECT_THAT([&] { sw::sort(other, keys); }, unreachable);
    EXPECT_THAT([&] { sw::fill(other, keys, 0); }, unreachable);
    EXPECT_THAT([&] { sw::copy(other, keys, host); }, unreachable);
    EXPECT_THAT([&] { sw::copy(other, host, keys); }, unreachable);
  }
  EXPECT_THAT(download(keys), ElementsAre(2, 1));
}

TEST_P(opencl_devices, only_copy_takes_host_memory) {
  std::vector host{0, 2};
  auto keys = upload<int>({1, 0});
  const auto on_host = [](const std::string& name) {
    return refuses(name + " is in host memory, which opencl:0 cannot reach");
  };
  EXPECT_THAT([&] { sw::sort(q(), host); }, on_host("keys"));
  EXPECT_THAT([&] { sw::sort(q(), keys, {.segments = host}); }, on_host("segments"));
  EXPECT_THAT([&] { sw::argsort(q(), keys, host); }, on_host("indices"));
  EXPECT_THAT([&] { sw::fill(q(), host, 1); }, on_host("to"));
  EXPECT_THAT([&] { sw::scan(q(), host, keys, sw::op::sum); }, on_host("from"));
  EXPECT_THAT([&] { sw::take_along_axis(q(), keys, host, keys); }, on_host("indices"));
  EXPECT_THAT(host, ElementsAre(0, 2));
  EXPECT_THAT(download(keys), ElementsAre(1, 0));
}

}  // namespace
