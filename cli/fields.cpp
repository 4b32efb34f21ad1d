#include "fields.hpp"

#include "npy/literal.hpp"
#include "text.hpp"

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

void list_keys(const npy::element& record, const std::string& prefix, std::string& list) {
  for (const npy::element& field : record.fields) {
    if (list.size() > longest_list) {
      if (!list.ends_with(", ...")) list += ", ...";
      return;
    }
    const std::string name = prefix + npy::excerpt(field.name);
    if (field.type != dtype::opaque) list += (list.empty() ? "" : ", ") + name;
    if (is_record(field)) list_keys(field, name + '.', list);
  }
}

/// Names the fields of a record that can be keys, for a message.
std::string describe_key_fields(const npy::element& record) {
  std::string list;
  list_keys(record, "", list);
  return list.empty() ? "none of its fields is a number or a date"
                      : "the fields that can be keys are " + printable(list);
}

file_sort::key_field find_key(const npy::element& head, const std::string& path,
                              const std::string& option, const std::string& name) {
  if (!is_record(head)) {
    throw usage_error(option + ": " + path + " holds " + std::string{name_of(head.type)} +
                      ", not records");
  }
  const auto [field, offset] = find(head, name);
  if (field == nullptr) {
    throw usage_error(option + ": " + path + " has no field '" + name + "'; " +
                      describe_key_fields(head));
  }
  if (field->type == dtype::opaque) {
    throw usage_error(option + ": field '" + name + "' of " + path + " holds " + field->refusal +
                      "; " + describe_key_fields(head));
  }
  return {*field, offset};
}

/// For a request in which `option` names no field.
file_sort::key_field whole_element(const npy::element& head, const std::string& path,
                                   const std::string& option) {
  if (!is_record(head)) return {head};
  throw error(path + ": holds records, so it needs " + option + "; " + describe_key_fields(head));
}

}  // namespace

file_sort::ordering ordering_of(const npy::element& elements, const std::string& path,
                                const order_request& request) {
  file_sort::ordering found{{}, request.nans, request.bits};
  for (const field_choice& field : request.by) {
    found.keys.push_back(find_key(elements, path, "--by", field.name));
    found.keys.back().order = field.order.value_or(request.order);
  }
  if (!found.keys.empty()) return found;
  found.keys.push_back(whole_element(elements, path, "--by"));
  found.keys.back().order = request.order;
  return found;
}

file_sort::key_field key_of(const npy::element& elements, const std::string& path,
                            const std::optional<std::string>& field) {
  return field ? find_key(elements, path, "--field", *field)
               : whole_element(elements, path, "--field");
}

}  // namespace stridewise::cli
