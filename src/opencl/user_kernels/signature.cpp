#include "opencl/user_kernels/signature.hpp"

#include <stridewise/detail/require.hpp>

#include <charconv>
#include <sstream>
#include <string_view>
#include <utility>

// A description has a line for each kernel, followed by a line for each of its parameters:
//
//   name, required group, bytes of local memory, number of parameters
//   name, address space, type qualifiers, type

namespace stridewise::detail::opencl {
namespace {

using role = parameter::role;

constexpr std::pair<std::string_view, dtype> scalar_types[] = {{"char", dtype::int8},
                                                               {"uchar", dtype::uint8},
                                                               {"short", dtype::int16},
                                                               {"ushort", dtype::uint16},
                                                               {"int", dtype::int32},
                                                               {"uint", dtype::uint32},
                                                               {"long", dtype::int64},
                                                               {"ulong", dtype::uint64},
                                                               {"half", dtype::float16},
                                                               {"float", dtype::float32},
                                                               {"double", dtype::float64},
                                                               {"sw_cfloat", dtype::complex64},
                                                               {"sw_cdouble", dtype::complex128}};

std::optional<int> number_after(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return {};
  int number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data() + prefix.size(), end, number);
  if (failure != std::errc{} || stop != end || number > max_rank) return {};
  return number;
}

std::string describe_parameter(cl_kernel kernel, cl_uint position) {
  const auto property = [&]<class T>(cl_kernel_arg_info name, const T&) {
    return ask<T>(cl().clGetKernelArgInfo, kernel, position, name);
  };
  const std::string name = property(CL_KERNEL_ARG_NAME, std::string{});
  return message(name.empty() ? "unnamed" : name, " ",
                 property(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_kernel_arg_address_qualifier{}), " ",
                 property(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_kernel_arg_type_qualifier{}), " ",
                 property(CL_KERNEL_ARG_TYPE_NAME, std::string{}), "\n");
}

std::string describe_kernel(cl_program program, cl_device_id device, const std::string& name) {
  const auto kernel = create("creating a kernel", cl().clCreateKernel, program, name.c_str());
  const auto group = ask<std::vector<std::size_t>>(cl().clGetKernelWorkGroupInfo, kernel.get(),
                                                   device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  const auto local_bytes =
      ask<cl_ulong>(cl().clGetKernelWorkGroupInfo, kernel.get(), device, CL_KERNEL_LOCAL_MEM_SIZE);
  const auto count = ask<cl_uint>(cl().clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS);
  std::string text = message(name, " ", group.at(0), " ", group.at(1), " ", group.at(2), " ",
                             local_bytes, " ", count, "\n");
  for (cl_uint i = 0; i < count; ++i) text += describe_parameter(kernel.get(), i);
  return text;
}

/// Drivers differ in whether they write `struct`, and a blank before a star.
std::string bare_type(std::string type) {
  type.erase(type.find_last_not_of(" *") + 1);
  type.erase(0, type.find_first_not_of(' '));
  constexpr std::string_view keyword = "struct ";
  return type.starts_with(keyword) ? type.substr(keyword.size()) : type;
}

role role_of(cl_kernel_arg_address_qualifier space, const std::string& type) {
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return role::local_pointer;
  if (type.ends_with('*')) return role::pointer;
  if (bare_type(type) == "sampler_t") return role::sampler;
  return space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? role::value : role::image;
}

parameter read_parameter(std::istream& in) {
  std::string name;
  cl_kernel_arg_address_qualifier space = 0;
  cl_kernel_arg_type_qualifier qualifiers = 0;
  std::string type;
  std::getline(in >> name >> space >> qualifiers, type);
  return {.takes = role_of(space, type),
          .name = name,
          .type = bare_type(type),
          .read_only = space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                       (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0};
}

/// A layout after a pointer turns that into a view.
void append(std::vector<parameter>& parameters, parameter next) {
  const std::optional<int> rank = number_after("sw_layout", next.type);
  if (!rank || next.takes != role::value || parameters.empty() ||
      parameters.back().takes != role::pointer) {
    parameters.push_back(std::move(next));
    return;
  }
  parameter& view = parameters.back();
  view.takes = role::view;
  view.rank = *rank;
  if (view.name.ends_with("_buffer")) view.name.erase(view.name.rfind('_'));
}

}  // namespace

std::string describe_kernels(cl_program program, cl_device_id device) {
  // NVIDIA's driver crashes when it is asked for the names of no kernels.
  if (ask<std::size_t>(cl().clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS) == 0) return {};
  std::istringstream names{
      ask<std::string>(cl().clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES)};
  std::string text;
  for (std::string name; std::getline(names, name, ';');) {
    text += describe_kernel(program, device, name);
  }
  return text;
}

std::vector<signature> parse_signatures(const std::string& description) {
  std::istringstream in{description};
  in.imbue(std::locale::classic());
  std::vector<signature> kernels;
  for (std::string name; in >> name;) {
    signature& kernel = kernels.emplace_back();
    kernel.name = name;
    for (index_t& extent : kernel.required_group) in >> extent;
    int count = 0;
    in >> kernel.local_memory_bytes >> count;
    for (int i = 0; i < count; ++i) append(kernel.parameters, read_parameter(in));
  }
  return kernels;
}

std::optional<element_format> format_of_type(const std::string& type) {
  for (const auto& [name, scalar] : scalar_types) {
    if (type == name) return scalar;
    // A vector of 3 takes the room of 4.
    if (const int lanes = number_after(name, type).value_or(0);
        lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16) {
      return element_format{dtype::opaque, size_of(scalar) * (lanes == 3 ? 4 : lanes)};
    }
  }
  if (const std::optional<int> rank = rank_of_range(type)) {
    return element_format{dtype::opaque, *rank * index_t{sizeof(cl_long)}};
  }
  return {};
}

std::optional<int> rank_of_range(const std::string& type) {
  const std::optional<int> rank = number_after("sw_range", type);
  return rank > 0 ? rank : std::nullopt;
}

}  // namespace stridewise::detail::opencl
