#include "commands.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <csignal>
#include <iostream>
#include <string_view>

namespace stridewise::cli {
namespace {

constexpr int failure = 1;
constexpr int wrong_call = 2;

bit_range parse_bits(std::string_view text) {
  const auto parse = [](std::string_view digits, int& value) {
    const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), value);
    return problem == std::errc{} && end == digits.end();
  };
  const std::size_t colon = text.find(':');
  bit_range bits;
  if (colon == std::string_view::npos || !parse(text.substr(0, colon), bits.begin) ||
      !parse(text.substr(colon + 1), bits.end)) {
    throw usage_error("--bits: '" + std::string{text} + "' is not BEGIN:END, such as 0:16");
  }
  return bits;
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

void add_sort_options(CLI::App& command, sort_request& request) {
  sort_options& options = request.options;
  command.add_option("IN", request.input, "The .npy file to read")->required()->type_name("FILE");
  command.add_option("-o,--output", request.output, "The .npy file to write, which may be IN")
      ->required()
      ->type_name("FILE");
  command.add_option("--axis", options.axis, "The axis to sort along (default: the last)");
  command.add_flag_callback(
      "--descending", [&options] { options.order = order::descending; }, "Greatest first");
  const auto place_nans = [&options](const std::string& end) {
    options.nans = end == "first" ? nan_position::first : nan_position::last;
  };
  command.add_option_function<std::string>("--nans", place_nans, "Where NaNs go (default: last)")
      ->check(CLI::IsMember({"first", "last"}));
  const auto choose_bits = [&options](const std::string& text) { options.bits = parse_bits(text); };
  command.add_option_function<std::string>("--bits", choose_bits, "Compare only these bits")
      ->type_name("BEGIN:END");
  add_device_option(command, request.device, "cpu or cuda:N (default: chosen by size)");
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

  std::string index_type = "int64";
  CLI::App* argsort = app.add_subcommand("argsort", "Write the indices that would sort the array");
  add_sort_options(*argsort, request);
  argsort->add_option("--index-type", index_type, "The indices' type (default: int64)")
      ->check(CLI::IsMember({"int32", "int64"}));

  index_t size = index_t{1} << 24;
  CLI::App* timing = app.add_subcommand("bench", "Sort generated data, check it, print the speed");
  add_device_option(*timing, request.device, "cpu or cuda:N (default: the best present)");
  timing->add_option("--size", size, "How many keys (default: 16777216)")
      ->check(CLI::Range(index_t{1}, index_t{1} << 32));

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answered) {
    return app.exit(answered);
  } catch (const CLI::ParseError& problem) {
    throw usage_error(std::string{problem.what()} + "; see stridewise --help");
  }

  if (*argsort) request.index_type = index_type == "int32" ? dtype::int32 : dtype::int64;
  if (*devices) {
    list_devices(as_json);
  } else if (*sort || *argsort) {
    sort_file(request);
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
  std::cerr << "stridewise: " << problem << '\n';
  return status;
}

}  // namespace
}  // namespace stridewise::cli

int main(int argc, char** argv) {
  namespace cli = stridewise::cli;
  // A file size limit then fails the write, which cleans up, instead of killing the process.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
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
