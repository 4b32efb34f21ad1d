#pragma once

#include "commands.hpp"
#include "file_sort/ordering.hpp"

#include <optional>
#include <string>

namespace stridewise::cli {

/// For a message: "records", "strings", or the name of a type.
std::string kind_of_elements(const npy::element& type);

/// Finds the keys of a request among the `elements` of the file at `path`. A field goes by its name
/// or title, with dots between the levels. Throws `usage_error` unless each can be a key.
file_sort::ordering ordering_of(const npy::element& elements, const std::string& path,
                                const order_request& request);

/// The same for a single key, which is the `field` of records, or else the whole element.
file_sort::key_field key_of(const npy::element& elements, const std::string& path,
                            const std::optional<std::string>& field);

}  // namespace stridewise::cli
