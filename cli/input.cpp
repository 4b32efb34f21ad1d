#include "input.hpp"

#include "npy/raw.hpp"

namespace stridewise::cli {
namespace {

void check_raw(const npy::raw_layout& raw, bool written_back) {
  const std::string type{name_of(raw.type.type)};
  if (written_back && raw.type.descr.empty()) {
    throw usage_error("--dtype: .npy has no type for " + type + ", so only argsort can take it");
  }
  if (raw.stride && *raw.stride < raw.type.size) {
    throw usage_error("--stride: " + std::to_string(*raw.stride) + " is less than the " +
                      std::to_string(raw.type.size) + " bytes of one " + type);
  }
  try {
    if (raw.shape) npy::data_bytes({raw.type, *raw.shape});
  } catch (const argument_error& problem) {
    throw usage_error(std::string{"--shape: "} + problem.what());
  }
}

}  // namespace

npy::contents load_input(const file_request& request, bool written_back) {
  const bool raw = request.raw.type.type != dtype::opaque;
  if (raw) check_raw(request.raw, written_back);
  npy::contents input =
      raw ? npy::load_raw(request.input, request.raw) : npy::contents::load(request.input);

  const int rank = input.view().rank();
  if (rank == 0) throw error(request.input + ": holds one element, with no axis to sort");
  if (request.axis < -rank || request.axis >= rank) {
    throw usage_error("axis " + std::to_string(request.axis) + " is out of range for " +
                      request.input + ", whose axes are " + std::to_string(-rank) + " to " +
                      std::to_string(rank - 1));
  }
  return input;
}

npy::contents load_offsets(const std::string& path) {
  npy::contents offsets = npy::contents::load(path);
  const any_view view = offsets.view();
  const std::string type{view.dtype() == dtype::opaque ? "records" : name_of(view.dtype())};
  if (!type.starts_with("int") && !type.starts_with("uint")) {
    throw error(path + ": holds " + type + ", but offsets must be integers");
  }
  if (view.rank() != 1) {
    throw error(path + ": has " + std::to_string(view.rank()) + " axes, but offsets need 1");
  }
  if (view.empty()) throw error(path + ": holds no offsets, but n segments need n + 1");
  return offsets;
}

}  // namespace stridewise::cli
