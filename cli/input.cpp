#include "input.hpp"

#include "fields.hpp"
#include "npy/archive.hpp"
#include "npy/literal.hpp"

#include <algorithm>
#include <utility>

namespace stridewise::cli {
namespace {

void check_raw(const npy::raw_layout& raw, bool written_back) {
  const std::string type{name_of(raw.type.type)};
  if (written_back && raw.type.descr.empty()) {
    throw usage_error("--dtype: .npy has no type for " + type +
                      ", so only argsort and quantile can take it");
  }
  if (raw.stride && *raw.stride < raw.type.size) {
    throw usage_error("--stride: " + std::to_string(*raw.stride) + " is less than the " +
                      std::to_string(raw.type.size) + " bytes of one " + type);
  }
  try {
    bytes_spanned(raw);
  } catch (const error& problem) {
    throw usage_error(std::string{"--shape: "} + problem.what());
  }
}

/// Whether `--dtype` may name the elements of a file that has a header.
bool may_name_voids(const npy::raw_layout& raw) {
  return raw.type.type == dtype::bfloat16 && !raw.shape && !raw.offset && !raw.stride;
}

bool may_have_header(const npy::raw_layout& raw) {
  return raw.type.type == dtype::opaque || may_name_voids(raw);
}

bool is_read_as_archive(const file_request& request, npy::input_file& file) {
  return may_have_header(request.raw) &&
         npy::naming(request.input, [&] { return npy::is_archive(file); });
}

std::string describe_arrays(const std::vector<std::string>& names) {
  constexpr std::size_t longest_list = 400;
  std::string list;
  for (const std::string& name : names) {
    if (list.size() > longest_list) return list + ", ...";
    list += (list.empty() ? "its arrays are " : ", ") + npy::excerpt(name);
  }
  return list;
}

std::string choose_array(const file_request& request, const std::vector<std::string>& names) {
  if (names.empty()) throw error(request.input + ": is a zip archive that has no .npy file");
  if (!request.member && names.size() == 1) return names.front();
  if (!request.member) {
    throw usage_error(request.input + ": has several arrays, so it needs --member; " +
                      describe_arrays(names));
  }
  auto found = std::ranges::find(names, *request.member);
  if (found == names.end()) {
    found =
        std::ranges::find(names, *request.member, [](const auto& name) { return name + ".npy"; });
  }
  if (found != names.end()) return *found;
  throw usage_error("--member: " + request.input + " has no array '" + *request.member + "'; " +
                    describe_arrays(names));
}

std::unique_ptr<npy::reader> open_member(const file_request& request) {
  npy::archive whole = npy::naming(request.input, [&] { return npy::archive{request.input}; });
  const std::string array = choose_array(request, whole.arrays());
  const std::string name = request.input + ", member '" + npy::excerpt(array) + "'";
  return std::make_unique<npy::npy_reader>(
      name, npy::naming(name, [&] { return std::move(whole).open(array); }),
      may_name_voids(request.raw));
}

std::unique_ptr<npy::reader> open_by_kind(const file_request& request, bool written_back,
                                          const npy::waiting_room& room) {
  const std::string& path = request.input;
  npy::input_file file = npy::open_for_reading(path);
  if (is_read_as_archive(request, file)) return open_member(request);
  if (request.member && !may_have_header(request.raw)) {
    throw usage_error("--member: with --dtype, " + path + " is raw binary and has no members");
  }
  if (request.member) {
    throw usage_error("--member: " + path + " is not a .npz archive, or is a pipe");
  }
  const bool has_voids = may_name_voids(request.raw) && npy::naming(path, [&] {
                           return file.peek(std::ssize(npy::magic)) == npy::magic;
                         });
  if (request.raw.type.type == dtype::opaque || has_voids) {
    return std::make_unique<npy::npy_reader>(path, std::move(file), has_voids);
  }
  check_raw(request.raw, written_back);
  return npy::open_raw(path, std::move(file), request.raw, room);
}

}  // namespace

bool reads_archive(const file_request& request) {
  npy::input_file file = npy::open_for_reading(request.input);
  return is_read_as_archive(request, file);
}

std::unique_ptr<npy::reader> open_input(const file_request& request, bool written_back,
                                        const npy::waiting_room& room) {
  std::unique_ptr<npy::reader> input = open_by_kind(request, written_back, room);
  const auto rank = static_cast<int>(input->head().shape.size());
  if (request.axis < -rank || request.axis >= rank) {
    throw usage_error("axis " + std::to_string(request.axis) + " is out of range for " +
                      request.input + ", whose axes are " + std::to_string(-rank) + " to " +
                      std::to_string(rank - 1));
  }
  return input;
}

int axis_of(const file_request& request, const npy::header& input) {
  return request.axis + (request.axis < 0 ? static_cast<int>(input.shape.size()) : 0);
}

std::unique_ptr<npy::reader> open_offsets(const sort_request& request, const npy::header& input) {
  if (!request.segments) return nullptr;
  const std::string& path = *request.segments;
  auto offsets = std::make_unique<npy::npy_reader>(path);
  const npy::header& head = offsets->head();
  const std::string type{kind_of_elements(head)};
  if (!type.starts_with("int") && !type.starts_with("uint")) {
    throw error(path + ": holds " + type + ", but offsets must be integers");
  }
  if (const std::size_t axes = head.is_scalar ? 0 : head.shape.size(); axes != 1) {
    throw error(path + ": has " + std::to_string(axes) + " axes, but offsets need 1");
  }
  if (head.shape[0] == 0) throw error(path + ": holds no offsets, but n segments need n + 1");
  if (input.shape.size() != 1) {
    throw usage_error("--segments needs an input with one axis, but " + request.input + " has " +
                      std::to_string(input.shape.size()));
  }
  return offsets;
}

}  // namespace stridewise::cli
