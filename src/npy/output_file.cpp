#include "npy/output_file.hpp"

#include "npy/output_path.hpp"

#include <unistd.h>

#include <deque>

namespace stridewise::npy {

namespace fs = std::filesystem;

output_file::output_file(const fs::path& path) {
  if (folder_of_output(path)) {
    replacement_ = std::make_unique<replacement>(path);
    file_.reset(fdopen(dup(replacement_->file().descriptor()), "wb"));
  } else {
    file_.reset(is_standard_output(path) ? fdopen(dup(STDOUT_FILENO), "wb")
                                         : std::fopen(path.c_str(), "wb"));
  }
  if (!file_) fail("cannot write");
}

void output_file::write(const void* from, index_t size) {
  if (size > 0 && std::fwrite(from, size, 1, file_.get()) != 1) fail("cannot write");
}

void output_file::finish() {
  close();
  commit();
  settle();
}

void output_file::close() {
  if (std::fflush(file_.get()) != 0) fail("cannot write");
  replacement_ ? replacement_->seal() : wait_for_disk(fileno(file_.get()));
  if (std::fclose(file_.release()) != 0) fail("cannot write");
}

void output_file::prepare() {
  if (replacement_) replacement_->file().name();
}

void output_file::commit() {
  if (replacement_) replacement_->commit();
}

void output_file::settle() {
  if (replacement_) replacement_->settle();
}

void write_together(const std::vector<pending_output>& files) {
  std::deque<output_file> written;
  for (const pending_output& file : files) {
    naming(file.path, [&] {
      file.write(written.emplace_back(file.path));
      written.back().close();
    });
  }
  for (const auto step : {&output_file::prepare, &output_file::commit, &output_file::settle}) {
    for (std::size_t i = 0; i < files.size(); ++i) {
      naming(files[i].path, [&] { (written[i].*step)(); });
    }
  }
}

void rehearse_output(const fs::path& path) {
  naming(path, [&] {
    if (folder_of_output(path)) return replacement{path}.protect();
    // To open a pipe would wait for its reader, and to close it would send that away.
    if (fs::is_directory(path)) throw error("cannot write: it is a folder");
    if (!is_standard_output(path) && access(path.c_str(), W_OK) != 0) fail("cannot write");
  });
}

}  // namespace stridewise::npy
