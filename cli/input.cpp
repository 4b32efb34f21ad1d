#include "input.hpp"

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

}  // namespace

std::unique_ptr<npy::reader> open_input(const file_request& request, bool written_back,
                                        const npy::waiting_room& room) {
  std::unique_ptr<npy::reader> input;
  if (request.raw.type.type == dtype::opaque) {
    input = std::make_unique<npy::npy_reader>(request.input);
  } else {
    check_raw(request.raw, written_back);
    input = npy::open_raw(request.input, request.raw, room);
  }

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
  const std::string type{is_record(head) ? "records" : name_of(head.type)};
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
