// Times Stridewise beside CUB and Thrust, checks every result against CUB's, and prints the table
// of docs/performance.md.

#include "keys.hpp"
#include "npy/npy.hpp"
#include "peers.hpp"
#include "stopwatch.hpp"

#include <stridewise/cuda.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <vector>

namespace benchmarks {
namespace {

enum class call : std::uint8_t { sort, argsort, sort_by_key };

const char* name_of(call kind) {
  return kind == call::sort ? "sort" : kind == call::argsort ? "argsort" : "sort_by_key";
}

struct workload {
  call kind;
  sw::dtype type;
  distribution keys;
  const char* description;
};

constexpr workload workloads[] = {
    {call::sort, sw::dtype::uint32, distribution::uniform, "uniform"},
    {call::sort, sw::dtype::uint64, distribution::uniform, "uniform"},
    {call::sort, sw::dtype::float32, distribution::normal, "normal"},
    {call::sort, sw::dtype::float64, distribution::normal, "normal"},
    {call::sort, sw::dtype::float32, distribution::log_normal, "log-normal"},
    {call::sort, sw::dtype::uint32, distribution::thousand_distinct, "1,000 distinct"},
    {call::sort, sw::dtype::uint32, distribution::million_distinct, "a million distinct"},
    {call::sort, sw::dtype::uint32, distribution::all_equal, "all equal"},
    {call::sort, sw::dtype::uint32, distribution::half_equal, "half equal"},
    {call::sort, sw::dtype::uint32, distribution::sorted, "sorted"},
    {call::argsort, sw::dtype::uint32, distribution::uniform, "uniform"},
    {call::argsort, sw::dtype::uint64, distribution::uniform, "uniform"},
    {call::argsort, sw::dtype::float32, distribution::normal, "normal"},
    {call::sort_by_key, sw::dtype::uint32, distribution::uniform, "uniform"},
    {call::sort_by_key, sw::dtype::uint32, distribution::thousand_distinct, "1,000 distinct"},
    {call::sort_by_key, sw::dtype::uint32, distribution::million_distinct, "a million distinct"},
    {call::sort_by_key, sw::dtype::uint64, distribution::uniform, "uniform"},
};

/// Owns what a `records` describes.
struct buffer {
  buffer(sw::queue& q, sw::dtype type, sw::index_t size, bool with_values)
      : key_bytes(q, size * size_of(type)),
        values(q, with_values ? size : 0),
        data{{key_bytes.data(), type, {size}}, values.data()} {}

  sw::array<std::byte> key_bytes;
  sw::array<std::uint32_t> values;
  records data;
};

using key_source = std::function<void(const sw::any_view& keys, int repeat)>;

void measure(sw::queue& q, call kind, sw::dtype type, sw::index_t size, const std::string& name,
             int repeats, const key_source& source) {
  const bool with_values = kind != call::sort;
  const buffer first{q, type, size, with_values};
  const buffer second{q, type, size, with_values};
  buffer own{q, type, size, with_values};
  sw::array<std::byte> scratch{q, peer_scratch_bytes(own.data)};
  const auto values_of = [&](const records& data) { return sw::view{data.values, size}; };

  stopwatch cub{q};
  stopwatch thrust{q};
  stopwatch ours{q};
  for (int repeat = 0; repeat <= repeats; ++repeat) {
    const auto refill = [&](const records& data) {
      source(data.keys, repeat);
      if (with_values) generate(q, values_of(data), distribution::positions, 0);
    };
    records expected = first.data;
    const auto verify = [&](const char* who, bool keys_too) {
      if ((keys_too && !equal(q, own.data.keys, expected.keys)) ||
          (with_values && !equal(q, own.values, values_of(expected)))) {
        throw sw::error(std::string{who} + " differs from CUB on " + name);
      }
    };

    refill(first.data);
    cub.time([&] { expected = cub_sort(q, first.data, second.data, scratch.view()); });
    refill(own.data);
    thrust.time([&] { thrust_sort(q, own.data, scratch.view()); });
    verify("Thrust", true);
    refill(own.data);
    ours.time([&] {
      if (kind == call::sort) sw::sort(q, own.data.keys);
      if (kind == call::argsort) sw::argsort(q, own.data.keys, own.values);
      if (kind == call::sort_by_key) sw::sort_by_key(q, own.data.keys, own.values);
    });
    verify("Stridewise", kind != call::argsort);
  }
  std::printf("| `%s` | %s | %lld | %.3f | %.3f | %.3f | %.2f | %.2f |\n", name_of(kind),
              name.c_str(), static_cast<long long>(size), ours.median(), cub.median(),
              thrust.median(), cub.median() / ours.median(), thrust.median() / ours.median());
  static_cast<void>(std::fflush(stdout));
}

void measure_file(sw::queue& q, const std::filesystem::path& path, int repeats) {
  const auto file = sw::npy::contents::load(path);
  const sw::any_view flat{file.view().data(), file.head().type, {file.view().size()}};
  if (flat.empty() || flat.size() > 1 << 30) throw sw::error("a file must hold 1 to 2^30 keys");
  const buffer original{q, flat.dtype(), flat.size(), false};
  sw::copy(q, flat, original.data.keys);
  for (const call kind : {call::sort, call::argsort}) {
    measure(q, kind, flat.dtype(), flat.size(),
            std::string{sw::name_of(flat.dtype())} + ", " + path.filename().string(), repeats,
            [&](const sw::any_view& keys, int) { sw::copy(q, original.data.keys, keys); });
  }
}

int run(int argc, char** argv) {
  std::vector<std::string> files;
  std::vector<int> powers;
  std::string filter;
  int repeats = 9;
  CLI::App app{"Sorts beside CUB and Thrust on the current GPU."};
  app.add_option("files", files, "Time the keys of these .npy files");
  app.add_option("--log2", powers, "Time generated keys at these sizes (default: 28, with no file)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 30));
  app.add_option("--only", filter, "Only generated rows whose call and keys contain this text");
  app.add_option("--repeats", repeats, "Timed runs of each row")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  if (files.empty() && powers.empty()) powers = {28};

  sw::queue q{sw::device{"cuda:0"}};
  std::printf("%s, CUB and Thrust %s, median of %d\n\n", q.device().name().c_str(),
              peer_version().c_str(), repeats);
  std::puts(
      "| call | keys | count | ours, ms | CUB, ms | Thrust, ms | CUB / ours | Thrust / ours |");
  std::puts("|---|---|--:|--:|--:|--:|--:|--:|");
  for (const int power : powers) {
    for (const workload& work : workloads) {
      const std::string name = std::string{sw::name_of(work.type)} + ", " + work.description;
      if ((name_of(work.kind) + (' ' + name)).find(filter) == std::string::npos) continue;
      measure(q, work.kind, work.type, sw::index_t{1} << power, name, repeats,
              [&](const sw::any_view& keys, int repeat) { generate(q, keys, work.keys, repeat); });
    }
  }
  for (const std::string& path : files) measure_file(q, path, repeats);
  return 0;
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) {
  try {
    return benchmarks::run(argc, argv);
  } catch (const std::exception& problem) {
    static_cast<void>(std::fprintf(stderr, "sort_benchmark: %s\n", problem.what()));
    return 1;
  }
}
