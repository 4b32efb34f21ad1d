#include "output.hpp"

#include "input.hpp"
#include "npy/output_file.hpp"
#include "npy/output_path.hpp"

#include <filesystem>

namespace stridewise::cli {
namespace {

namespace fs = std::filesystem;

/// A terminal or a socket may be both read and written, and loses nothing by it.
bool overwrites(const std::string& output, const std::string& input) {
  return (fs::is_regular_file(input) || fs::is_block_file(input)) && npy::same_file(output, input);
}

}  // namespace

std::vector<std::string> rehearse_outputs(const file_request& request, const std::string& option,
                                          const std::optional<std::string>& second) {
  if (second && npy::same_file(request.output, *second)) {
    throw usage_error(option + ": " + *second + " is the same file as the output");
  }
  std::vector outputs{request.output};
  if (second) outputs.push_back(*second);
  for (const std::string& output : outputs) npy::rehearse_output(output);
  return outputs;
}

void spare_input(const file_request& request, const npy::header& input, const std::string& output) {
  if (!overwrites(output, request.input)) return;
  if (reads_archive(request)) return keep_input(request, output);
  if (!npy::folder_of_output(output)) {
    throw usage_error(output + ": is the input, and would be written directly instead of being " +
                      "replaced whole; write to another file");
  }
  if (request.raw.type.type == dtype::opaque) return;
  // Without these, a file with more bytes than its elements is refused by its reader.
  if (!request.raw.offset && !request.raw.stride) return;
  const auto held = static_cast<index_t>(fs::file_size(request.input));
  if (data_bytes(input) < held) {
    throw usage_error(output + ": is the input, but the options select only " +
                      std::to_string(data_bytes(input)) + " of its " + std::to_string(held) +
                      " bytes, and the rest would be lost; write to another file");
  }
}

void keep_input(const file_request& request, const std::string& output) {
  if (!overwrites(output, request.input)) return;
  throw usage_error(output + ": is the input, which would be lost; write to another file");
}

void spare_offsets(const sort_request& request) {
  if (request.segments && overwrites(request.output, *request.segments)) {
    throw usage_error(request.output + ": holds the offsets of --segments, which would be lost; " +
                      "write to another file");
  }
}

}  // namespace stridewise::cli
