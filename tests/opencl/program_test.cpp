#include "opencl/compile/sources.hpp"
#include "opencl/own_kernels.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace {

namespace fs = std::filesystem;
using sw::opencl::launch;
using sw::opencl::program;

/// Gives a test an empty folder, which also holds the disk cache.
class opencl_program : public on_device {
 protected:
  opencl_program() {
    fs::create_directories(cache);
    if (const char* old = std::getenv(variable)) old_cache_ = old;
    setenv(variable, cache.c_str(), 1);
  }
  ~opencl_program() override {
    old_cache_ ? setenv(variable, old_cache_->c_str(), 1) : unsetenv(variable);
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  /// What the program's kernel `answer` writes.
  int answer_of(const program& built) {
    sw::array<int> to{q(), 1};
    launch(q(), built.kernel("answer"), {{1}}, to);
    return download(to)[0];
  }

  const fs::path folder = fs::temp_directory_path() / ("stridewise_" + std::to_string(getpid()));
  const fs::path cache = folder / "cache";

 private:
  static constexpr const char* variable = "STRIDEWISE_CACHE_DIR";
  std::optional<std::string> old_cache_;
};
INSTANTIATE_TEST_SUITE_P(, opencl_program, testing::Values("opencl:0"), device_label);

constexpr const char* answer =
    "__kernel void answer(SW_VIEW(int, 1, to)) { SW_AT1(int, to, 0) = ANSWER; }";

TEST_P(opencl_program, options_reach_the_compiler_and_tell_programs_apart) {
  const std::string source = std::string{"\xef\xbb\xbf#include \"stridewise.clh\"\n"} + answer;
  EXPECT_EQ(answer_of({q(), source, "-D ANSWER=1"}), 1);
  EXPECT_EQ(answer_of({q(), source, "-D ANSWER=2"}), 2);
}

TEST_P(opencl_program, a_failed_build_throws_its_log_with_the_users_line_numbers) {
  EXPECT_THAT([&] { program(q(), "#include <stridewise.clh>\n__kernel void f() {\n  oops;\n}"); },
              testing::AllOf(refuses("source:3:"), refuses("oops")));
  EXPECT_THAT([&] { program(q(), std::string_view("a\0b", 3)); }, refuses("null byte"));
  EXPECT_THAT([&] { program(sw::queue{sw::device{"cpu"}}, answer); },
              refuses("not on an OpenCL device"));
}

TEST_P(opencl_program, an_unknown_name_lists_the_kernels) {
  const program two{q(), "__kernel void first(int a) {}\n__kernel void second(int b) {}"};
  EXPECT_THAT([&] { two.kernel("third"); },
              testing::AllOf(refuses("no kernel 'third'"), refuses("first"), refuses("second")));
  EXPECT_THAT([&] { program(q(), "").kernel("any"); }, refuses("the program has none"));
}

TEST_P(opencl_program, a_program_that_includes_a_file_is_never_stale) {
  for (const char* directive : {"#include", " # /**/ inc\\\nlude"}) {
    const std::string source = std::string{directive} + " \"answer.h\"\n" + answer;
    for (const int value : {1, 2}) {
      std::ofstream{folder / "answer.h"} << "#define ANSWER " << value << "\n";
      EXPECT_EQ(answer_of({q(), source, "-I " + folder.string()}), value);
    }
  }
  EXPECT_TRUE(fs::is_empty(cache));
}

TEST_P(opencl_program, words_that_only_look_like_directives_leave_it_cached) {
  const std::string source =
      std::string{
          "// includes the halo\n#define ANSWER 1\n"
          "__constant int pos_embedding = 0;\n"} +
      answer;
  EXPECT_EQ(answer_of({q(), source}), 1);
  EXPECT_FALSE(fs::is_empty(cache));
}

TEST_P(opencl_program, checks_are_the_same_whatever_is_cached) {
  const auto expect_checks = [&] {
    sw::queue fresh = in_another_context(q());
    sw::array<int> numbers{fresh, 3};
    EXPECT_THAT([&] { launch(fresh, test_kernel(fresh, "add"), {{1}}, std::as_const(numbers), 1); },
                refuses("const elements, but kernel add takes SW_VIEW(int, 1, to)"));
    const auto fixed = test_kernel(fresh, "fixed_group");
    EXPECT_THAT([&] { launch(fresh, fixed, {{1}}, numbers); }, refuses("reqd_work_group_size"));
    launch(fresh, fixed, {{2, 4}}, numbers);
    std::vector<int> group(3);
    sw::copy(fresh, numbers, group);
    EXPECT_THAT(group, testing::ElementsAre(4, 2, 1));
  };
  expect_checks();
  const std::vector<fs::path> files{fs::directory_iterator{cache}, {}};
  ASSERT_EQ(files.size(), 2) << "a binary and its signatures";
  expect_checks();
  for (const fs::path& file : files) {
    fs::remove(file);
    expect_checks();
    EXPECT_TRUE(fs::exists(file));
  }
}

TEST_P(opencl_program, the_header_needs_only_its_folder_and_gives_no_warning) {
  for (const auto& [name, text] : driver::embedded_files()) {
    if (!name.starts_with("stridewise")) continue;
    const fs::path path = folder / "headers" / name;
    fs::create_directories(path.parent_path());
    std::ofstream{path} << text;
  }
  const auto built = driver::compile(
      driver::context_of("test", q())->handle(), facts_of(q()),
      std::string{"#include <stridewise.clh>\n#include <stridewise.clh>\n"} + answer,
      "-cl-std=CL1.2 -D ANSWER=1 -I " + (folder / "headers").string());
  EXPECT_THAT(driver::ask<std::string>(driver::cl().clGetProgramBuildInfo, built.handle.get(),
                                       facts_of(q()).id, CL_PROGRAM_BUILD_LOG),
              testing::Not(testing::HasSubstr(".clh")));
}

TEST_P(opencl_program, losing_const_or_mistaking_a_view_does_not_build) {
  const std::vector<std::string> mistakes{"sw_global_cursor lost = cursor;",
                                          "sw_global_store_int(cursor, 1);",
                                          "*sw_global_as(int, cursor) = 1;",
                                          "*sw_const_global_as(int, cursor) = 1;",
                                          "cursor.bytes[0] = 1;",
                                          "sw_global_at(from_buffer, 0);",
                                          "sw_local_at(tile, 0);",
                                          "sw_private_at(&number, 0);",
                                          "sw_const_local_load_int(cursor);",
                                          "SW_CURSOR1(from, 0);",
                                          "SW_AT1(int, from, 0) = 1;",
                                          "SW_AT1(const int, from, 0) = 1;",
                                          "float other_type = SW_AT1(const float, from, 0);",
                                          "int other_rank = SW_AT2(const int, from, 0, 0);"};
  std::string source =
      "__kernel void f(SW_VIEW(const int, 1, from), __local const int* tile, const int number) {\n"
      "  sw_const_global_cursor cursor = SW_CONST_CURSOR1(from, 0);\n";
  for (const std::string& mistake : mistakes) source += mistake + "\n";
  std::string log;
  try {
    program(q(), source + "}");
  } catch (const sw::argument_error& failure) {
    log = failure.what();
  }
  for (int line = 3; const std::string& mistake : mistakes) {
    const std::string place = sw::detail::message("source:", line++, ":");
    EXPECT_THAT(log, testing::ContainsRegex(
                         sw::detail::message("error: ", place, "|", place, "[0-9]+: error")))
        << mistake;
  }
}

}  // namespace
