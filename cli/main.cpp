#include "arguments.hpp"
#include "commands.hpp"

#include <CLI/CLI.hpp>

#include <csignal>
#include <functional>
#include <iostream>
#include <string>

namespace stridewise::cli {
namespace {

constexpr int failure = 1;
constexpr int wrong_call = 2;

/// Adds an option whose text `parse` turns into `target`.
template <class Target, class Parser>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, const char* value_name,
                        Target& target, Parser parse, const char* help) {
  const CLI::callback_t assign = [name, &target, parse](const CLI::results_t& texts) {
    try {
      target = parse(texts.front());
      return true;
    } catch (const error& problem) {
      throw usage_error(name + ": " + problem.what());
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

void add_raw_options(CLI::App& command, npy::raw_layout& raw) {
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

void add_file_options(CLI::App& command, file_request& request) {
  command.add_option("IN", request.input, "The file to read: .npy, or raw binary with --dtype")
      ->required()
      ->type_name("FILE");
  command.add_option("-o,--output", request.output, "The .npy file to write, which may be IN")
      ->required()
      ->type_name("FILE");
  command.add_option("--axis", request.axis, "The axis to sort along (default: the last)");
  add_parsed(command, "--nans", "first|last", request.nans, parse_nans,
             "Where NaNs go (default: last)");
  add_device_option(command, request.device, "cpu, cuda:N or opencl:N (default: chosen by size)");
  add_raw_options(command, request.raw);
}

void add_index_type_option(CLI::App& command, file_request& request) {
  add_parsed(command, "--index-type", "int32|int64", request.index_type, parse_index_type,
             "The indices' type (default: int64)");
}

void add_sort_options(CLI::App& command, sort_request& request) {
  add_file_options(command, request);
  command.add_flag_callback(
      "--descending", [&request] { request.order = order::descending; }, "Greatest first");
  add_parsed(command, "--bits", "BEGIN:END", request.bits, parse_bits, "Compare only these bits");
  add_parsed(command, "--segments", "FILE", request.segments, std::identity{},
             "A .npy file of n + 1 offsets, between which n segments are sorted separately");
  add_parsed(command, "--by", "FIELD[,FIELD]", request.by, parse_fields,
             "The fields to sort records by; each may end in :asc or :desc");
}

void add_top_k_options(CLI::App& command, top_k_request& request) {
  add_file_options(command, request);
  add_parsed(command, "-k", "K", request.k, parse_count, "How many keys to keep along the axis")
      ->required();
  command.add_flag_callback(
      "--smallest", [&request] { request.order = order::ascending; }, "Keep the least instead");
  add_parsed(command, "--indices", "FILE", request.indices, std::identity{},
             "A .npy file to write their positions to");
  add_index_type_option(command, request);
}

int run(int argc, char** argv) {
  CLI::App app{"Stable sorts of .npy files, on a GPU or the CPU.", "stridewise"};
  app.set_version_flag("--version", STRIDEWISE_VERSION);
  app.require_subcommand(0, 1);

  bool as_json = false;
  CLI::App* devices = app.add_subcommand("devices", "List the devices and their limits");
  devices->add_flag("--json", as_json, "Print JSON");

  sort_request request;
  CLI::App* sort = app.add_subcommand("sort", "Write the sorted array");
  add_sort_options(*sort, request);

  CLI::App* argsort = app.add_subcommand("argsort", "Write the indices that would sort the array");
  add_sort_options(*argsort, request);
  add_index_type_option(*argsort, request);

  top_k_request selection;
  CLI::App* top_k = app.add_subcommand("top-k", "Write the k greatest keys, greatest first");
  add_top_k_options(*top_k, selection);

  index_t size = index_t{1} << 24;
  CLI::App* timing = app.add_subcommand("bench", "Sort generated data, check it, print the speed");
  add_device_option(*timing, request.device, "cpu, cuda:N or opencl:N (default: the best present)");
  timing->add_option("--size", size, "How many keys (default: 16777216)")
      ->check(CLI::Range(index_t{1}, index_t{1} << 32));

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answered) {
    return app.exit(answered);
  } catch (const CLI::ParseError& problem) {
    throw usage_error(std::string{problem.what()} + "; see stridewise --help");
  }

  if (*devices) {
    list_devices(as_json);
  } else if (*sort || *argsort) {
    request.writes_indices = argsort->parsed();
    sort_file(request);
  } else if (*top_k) {
    top_k_file(selection);
  } else if (*timing) {
    bench(request.device ? *request.device : device::best(), size);
  } else {
    std::cerr << app.help();
    return wrong_call;
  }
  if (!std::cout.flush()) throw error("cannot write to standard output");
  return 0;
}

int report(const char* problem, int status) {
  std::cerr << "stridewise: " << printable(problem) << '\n';
  return status;
}

}  // namespace
}  // namespace stridewise::cli

int main(int argc, char** argv) {
  namespace cli = stridewise::cli;
  // A size limit or a closed pipe then fails the write, which cleans up, instead of killing us.
  for (const int ignored : {SIGXFSZ, SIGPIPE}) static_cast<void>(std::signal(ignored, SIG_IGN));
  try {
    return cli::run(argc, argv);
  } catch (const cli::usage_error& problem) {
    return cli::report(problem.what(), cli::wrong_call);
  } catch (const std::bad_alloc&) {
    return cli::report("out of memory", cli::failure);
  } catch (const std::exception& problem) {
    return cli::report(problem.what(), cli::failure);
  }
}
