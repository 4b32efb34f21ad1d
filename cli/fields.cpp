#include "fields.hpp"

#include "npy/literal.hpp"
#include "text.hpp"

#include <algorithm>
#include <bit>
#include <string_view>

namespace stridewise::cli {
namespace {

/// A record may have thousands of fields, but a message is one line.
constexpr std::size_t longest_list = 400;

struct located_field {
  const npy::element* field = nullptr;
  index_t offset = 0;
};

located_field find(const npy::element& record, std::string_view name) {
  // A name may itself contain dots, so a whole match comes first.
  for (const npy::element& field : record.fields) {
    if (field.name == name || field.title == name) return {&field, field.offset};
  }
  for (const npy::element& field : record.fields) {
    for (const std::string& outer : {field.name, field.title.value_or(field.name)}) {
      if (!name.starts_with(outer + '.')) continue;
      const located_field inner = find(field, name.substr(outer.size() + 1));
      if (inner.field != nullptr) return {inner.field, field.offset + inner.offset};
      break;
    }
  }
  return {};
}

/// The option that names a field, and whether a string will do.
struct key_option {
  std::string name;
  bool takes_strings;

  bool takes(const npy::element& type) const {
    return type.type != dtype::opaque || (takes_strings && is_string(type));
  }
};

void list_keys(const key_option& option, const npy::element& record, const std::string& prefix,
               std::string& list) {
  for (const npy::element& field : record.fields) {
    if (list.size() > longest_list) {
      if (!list.ends_with(", ...")) list += ", ...";
      return;
    }
    const std::string name = prefix + npy::excerpt(field.name);
    if (option.takes(field)) list += (list.empty() ? "" : ", ") + name;
    if (is_record(field)) list_keys(option, field, name + '.', list);
  }
}

/// Names the fields of a record that can be keys, for a message.
std::string describe_key_fields(const key_option& option, const npy::element& record) {
  std::string list;
  list_keys(option, record, "", list);
  return list.empty() ? "none of its fields can be a key"
                      : "the fields that can be keys are " + printable(list);
}

file_sort::key_field find_key(const npy::element& head, const std::string& path,
                              const key_option& option, const std::string& name) {
  if (!is_record(head)) {
    throw usage_error(option.name + ": " + path + " holds " + kind_of_elements(head) +
                      ", not records");
  }
  const auto [field, offset] = find(head, name);
  if (field == nullptr) {
    throw usage_error(option.name + ": " + path + " has no field '" + name + "'; " +
                      describe_key_fields(option, head));
  }
  if (!option.takes(*field)) {
    throw usage_error(option.name + ": field '" + name + "' of " + path + " holds " +
                      field->refusal + "; " + describe_key_fields(option, head));
  }
  return {*field, offset};
}

/// For a request in which `option` names no field.
file_sort::key_field whole_element(const npy::element& head, const std::string& path,
                                   const key_option& option) {
  if (option.takes(head)) return {head};
  if (!is_record(head)) throw error(path + ": holds " + head.refusal);
  throw error(path + ": holds records, so it needs " + option.name + "; " +
              describe_key_fields(option, head));
}

/// A string is compared as several unsigned integers.
void add_key(file_sort::ordering& found, const file_sort::key_field& key, order direction) {
  if (!is_string(key.number)) return found.keys.push_back({key.number, key.offset, direction});
  if (found.bits != bit_range{}) {
    throw usage_error("--bits needs a number, but the key is a string");
  }
  for (index_t done = 0; done < key.number.size;) {
    const auto rest =
        static_cast<std::size_t>(std::min(key.number.size - done, key.number.word_size));
    const auto size = static_cast<index_t>(std::bit_floor(rest));
    const npy::element word{detail::find_dtype(detail::number_kind::unsigned_, size), size,
                            key.number.words_are_swapped && size > 1};
    found.keys.push_back({word, key.offset + done, direction});
    done += size;
  }
}

}  // namespace

std::string kind_of_elements(const npy::element& type) {
  return std::string{is_record(type)   ? "records"
                     : is_string(type) ? "strings"
                                       : name_of(type.type)};
}

file_sort::ordering ordering_of(const npy::element& elements, const std::string& path,
                                const order_request& request) {
  const key_option option{"--by", true};
  file_sort::ordering found{{}, request.nans, request.bits};
  for (const field_choice& field : request.by) {
    add_key(found, find_key(elements, path, option, field.name),
            field.order.value_or(request.order));
  }
  if (request.by.empty()) add_key(found, whole_element(elements, path, option), request.order);
  return found;
}

file_sort::key_field key_of(const npy::element& elements, const std::string& path,
                            const std::optional<std::string>& field) {
  const key_option option{"--field", false};
  return field ? find_key(elements, path, option, *field) : whole_element(elements, path, option);
}

}  // namespace stridewise::cli
