# A script that writes OUTPUT, the definition of `embedded_files`, from FILES. Each is named by its
# path below ROOT/include or ROOT/src.

set(entries)
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  file(RELATIVE_PATH name ${ROOT} ${path})
  string(REGEX REPLACE "^(include|src)/" "" name ${name})
  string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"opencl/compile/sources.hpp\"

namespace stridewise::detail::opencl {

std::span<const source_file> embedded_files() {
  static constexpr source_file files[] = {
${entries}  };
  return files;
}

}  // namespace stridewise::detail::opencl
")
