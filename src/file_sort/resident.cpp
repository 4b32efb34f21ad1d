#include "file_sort/resident.hpp"

#include <stridewise/copy.hpp>

namespace stridewise::file_sort {

resident::resident(queue& q, const npy::contents& file)
    : memory_(q, q.device().kind() == device_kind::cpu ? 0 : file.size_in_bytes()),
      host_(file.view()),
      view_(memory_.size() == 0 ? host_ : view_in(file.head(), memory_.view())) {}

resident resident::upload(queue& q, const npy::contents& file) {
  resident placed{q, file};
  copy(q, placed.host_, placed.view_);
  return placed;
}

void resident::download(queue& q) const { download_first(q, host_.extent(0)); }

void resident::download_first(queue& q, index_t count) const {
  q.wait();
  copy(q, view_.slice(0, 0, count), host_.slice(0, 0, count));
}

}  // namespace stridewise::file_sort
