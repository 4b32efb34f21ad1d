#include "command_line.hpp"

#include "arguments.hpp"

#include <CLI/CLI.hpp>

#include <functional>
#include <optional>
#include <sstream>
#include <string>

namespace stridewise::cli {
namespace {

constexpr const char* input_help =
    "The file to read: .npy, .npz, or raw binary with --dtype; - is standard input";
constexpr const char* output_help = "The .npy file to write, which may be IN; - is standard output";
constexpr const char* device_help = "cpu, cuda:N or opencl:N (default: chosen by size)";

/// Adds an option whose text `parse` turns into `target`.
template <class Target, class Parser>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, const char* value_name,
                        Target& target, Parser parse, const char* help) {
  const CLI::callback_t assign = [name, &target, parse](const CLI::results_t& texts) {
    try {
      target = parse(texts.front());
      return true;
    } catch (const error& problem) {
      throw usage_error(name.substr(0, name.find(',')) + ": " + problem.what());
    }
  };
  return command.add_option(name, assign, help)->type_name(value_name);
}

void add_device_option(CLI::App& command, std::optional<device>& chosen, const char* fallback) {
  const auto choose = [&chosen](const std::string& id) {
    try {
      chosen = device{id};
    } catch (const argument_error& problem) {
      throw usage_error(problem.what());
    }
  };
  command.add_option_function<std::string>("--device", choose, fallback)->type_name("ID");
}

void add_input_options(CLI::App& command, file_request& request) {
  add_parsed(command, "--member", "NAME", request.member, std::identity{},
             "The array to read from a .npz archive (default: its only one)");
  npy::raw_layout& raw = request.raw;
  constexpr const char* group = "Raw binary input";
  CLI::Option* type = add_parsed(command, "--dtype", "TYPE", raw.type, parse_type,
                                 "The elements' type, such as float32 or '>f4'");
  type->group(group);
  for (CLI::Option* option : {
           add_parsed(command, "--shape", "N[,N]", raw.shape, parse_shape,
                      "The extents, in C order (default: all elements, on one axis)"),
           add_parsed(command, "--offset", "BYTES", raw.offset, parse_count,
                      "Where the first element starts (default: 0)"),
           add_parsed(command, "--stride", "BYTES", raw.stride, parse_count,
                      "From the start of one element to the next (default: its size)"),
       }) {
    option->group(group)->needs(type);
  }
}

/// Returns the output's option.
template <class Request>
CLI::Option* add_paths(CLI::App& command, Request& request, const char* in_help,
                       const char* out_help) {
  add_parsed(command, "IN", "FILE", request.input, parse_input, in_help)->required();
  return add_parsed(command, "-o,--output", "FILE", request.output, parse_output, out_help)
      ->required();
}

void add_nans_option(CLI::App& command, nan_position& nans) {
  add_parsed(command, "--nans", "first|last", nans, parse_nans, "Where NaNs go (default: last)");
}

void add_file_options(CLI::App& command, file_request& request) {
  add_paths(command, request, input_help, output_help);
  command.add_option("--axis", request.axis, "The axis to sort along (default: the last)");
  add_device_option(command, request.device, device_help);
  add_input_options(command, request);
}

void add_index_type_option(CLI::App& command, file_request& request) {
  add_parsed(command, "--index-type", "int32|int64", request.index_type, parse_index_type,
             "The indices' type (default: int64)");
}

void add_order_options(CLI::App& command, order_request& request) {
  command.add_flag_callback(
      "--descending", [&request] { request.order = order::descending; }, "Greatest first");
  add_nans_option(command, request.nans);
  add_parsed(command, "--bits", "BEGIN:END", request.bits, parse_bits, "Compare only these bits");
  add_parsed(command, "--by", "FIELD[,FIELD]", request.by, parse_fields,
             "The fields to sort records by; each may end in :asc or :desc");
  command.callback([&request] {
    if (request.by.size() <= 1 || request.bits == bit_range{}) return;
    throw usage_error("--bits needs one key, but --by names " + std::to_string(request.by.size()));
  });
}

void add_pieces_options(CLI::App& command, pieces_request& request) {
  add_parsed(command, "--memory", "BYTES", request.memory, parse_memory,
             "The most memory to use, such as 512M or 4G (default: what is free)");
  add_parsed(command, "--temp-dir", "FOLDER", request.temporary_folder, std::identity{},
             "Where pieces wait if they do not all fit in memory (default: beside the output)");
}

void add_sort_options(CLI::App& command, sort_request& request) {
  add_file_options(command, request);
  add_order_options(command, request);
  add_parsed(command, "--segments", "FILE", request.segments, parse_input,
             "A .npy file of n + 1 offsets, between which n segments are sorted separately");
  add_pieces_options(command, request);
}

void add_unique_options(CLI::App& command, unique_request& request) {
  add_paths(command, request, input_help, output_help);
  add_parsed(command, "--counts", "FILE", request.counts, parse_output,
             "A .npy file for the number of times that each key occurs");
  add_parsed(command, "--field", "NAME", request.field, std::identity{},
             "The field that holds the keys, if the elements are records");
  add_device_option(command, request.device, device_help);
  add_pieces_options(command, request);
  add_input_options(command, request);
}

void add_top_k_options(CLI::App& command, top_k_request& request) {
  add_file_options(command, request);
  add_nans_option(command, request.nans);
  add_parsed(command, "-k", "K", request.k, parse_count, "How many keys to keep along the axis")
      ->required();
  command.add_flag_callback(
      "--smallest", [&request] { request.order = order::ascending; }, "Keep the least instead");
  add_parsed(command, "--indices", "FILE", request.indices, parse_output,
             "A .npy file to write their positions to");
  add_index_type_option(command, request);
}

void add_quantile_options(CLI::App& command, quantile_request& request) {
  add_paths(command, request, input_help,
            "The .npy file to write; - is standard output (default: print the results as text)")
      ->required(false);
  add_parsed(command, "-q", "Q[,Q]", request.fractions, parse_fractions,
             "The quantiles to find, each from 0 to 1; 0.5 is the median")
      ->required()
      ->join(',');
  add_parsed(command, "--axis", "N[,N]", request.options.axis, parse_axes,
             "The axes to find them along (default: all)");
  add_parsed(command, "--method", "NAME", request.options.method, parse_method,
             "Between two keys: linear, lower, higher, nearest or midpoint (default: linear)");
  command.add_flag("--skip-nans", request.options.skip_nans,
                   "Leave NaNs out (default: a NaN makes its lane's results NaN)");
  add_device_option(command, request.device, device_help);
  add_input_options(command, request);
  command.callback([&] { request.prints = command.count("--output") == 0; });
}

/// Returns an answer unless the arguments name a subcommand to carry out.
std::optional<answer> parse(CLI::App& app, int argc, char** argv) {
  app.set_version_flag("--version", STRIDEWISE_VERSION_TEXT);
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answered) {
    std::ostringstream text;
    const int status = app.exit(answered, text);
    return answer{text.str(), status};
  } catch (const CLI::ParseError& problem) {
    throw usage_error(std::string{problem.what()} + "; see " + app.get_name() + " --help");
  }
  if (app.get_subcommands().empty()) return answer{app.help(), wrong_call};
  return {};
}

}  // namespace

command parse_command(int argc, char** argv) {
  CLI::App app{
      "Stable sorts, distinct keys, top-k and quantiles of .npy files, on a GPU or the CPU.",
      "stridewise"};

  devices_request listing;
  CLI::App* devices = app.add_subcommand("devices", "List the devices and their limits");
  devices->add_flag("--json", listing.as_json, "Print JSON");

  sort_request request;
  add_sort_options(*app.add_subcommand("sort", "Write the sorted array"), request);

  CLI::App* argsort = app.add_subcommand("argsort", "Write the indices that would sort the array");
  add_sort_options(*argsort, request);
  add_index_type_option(*argsort, request);

  unique_request distinct;
  CLI::App* unique = app.add_subcommand("unique", "Write the distinct keys, in ascending order");
  add_unique_options(*unique, distinct);

  top_k_request selection;
  CLI::App* top_k = app.add_subcommand("top-k", "Write the k greatest keys, greatest first");
  add_top_k_options(*top_k, selection);

  quantile_request statistics;
  CLI::App* quantile = app.add_subcommand("quantile", "Print or write medians and other quantiles");
  add_quantile_options(*quantile, statistics);

  bench_request timing;
  CLI::App* bench = app.add_subcommand("bench", "Sort generated data, check it, print the speed");
  add_device_option(*bench, timing.device, "cpu, cuda:N or opencl:N (default: the best present)");
  bench->add_option("--size", timing.size, "How many keys (default: 16777216)")
      ->check(CLI::Range(index_t{1}, index_t{1} << 32));

  if (const std::optional<answer> reply = parse(app, argc, argv)) return *reply;
  if (*devices) return listing;
  if (*unique) return distinct;
  if (*top_k) return selection;
  if (*quantile) return statistics;
  if (*bench) return timing;
  request.writes_indices = argsort->parsed();
  return request;
}

std::variant<answer, mpi_sort_request> parse_mpi_command(int argc, char** argv) {
  CLI::App app{"A stable sort of one .npy file by several processes. Start it with mpirun.",
               "stridewise-mpi"};
  mpi_sort_request request;
  CLI::App* sort = app.add_subcommand("sort", "Write the sorted array");
  add_paths(*sort, request, "The .npy file to read, which has one axis",
            "The .npy file to write, which may be IN");
  add_order_options(*sort, request);
  sort->add_option("--device", request.device,
                   "cpu, cuda:N or opencl:N; or cuda or opencl, whose devices the ranks of a node "
                   "take in turn (default: the best kind present)")
      ->type_name("ID");
  sort->add_flag("--verbose", request.verbose, "Say which device each rank uses");
  // The empty group keeps it out of the help.
  app.add_subcommand("unique")->group("")->preparse_callback([](std::size_t /*arguments*/) {
    throw usage_error(
        "unique does not work across ranks; use stridewise unique, which takes files larger than "
        "memory");
  });

  if (const std::optional<answer> reply = parse(app, argc, argv)) return *reply;
  return request;
}

}  // namespace stridewise::cli
