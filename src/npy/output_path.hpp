#pragma once

#include <filesystem>
#include <optional>

// What writing to a path would do. Failures throw `error`.

namespace stridewise::npy {

/// Where a chain of links ends, whether or not a file is there. The result names its folder.
std::filesystem::path end_of_links(std::filesystem::path path);

bool is_standard_output(const std::filesystem::path& path);

/// The folder in which an output at `path` will appear, unless it is written directly: a pipe, a
/// device, standard output, or an open file that is in no folder.
std::optional<std::filesystem::path> folder_of_output(const std::filesystem::path& path);

/// Whether writing to one would overwrite the other, whether or not it exists yet.
bool same_file(const std::filesystem::path& one, const std::filesystem::path& other);

}  // namespace stridewise::npy
