# The body of `./dev toolchains`, which supplies `need`, `from_conda`, `jobs` and the lists of packages.

toolchain_names=(cuda-12.2 cuda-12.8 cuda-13.0 g++-11 clang-15 aarch64 intel-opencl torch-2.6 torch-2.9)
toolchain_home=$PWD/build/toolchains
# The tests that need no other program and no device but the CPU.
cpu_tests='/cpu$|^[a-z0-9_]+[.][^/]*$'
other_tests='^(example|fuzz|mpi|oclgrind|opencl)[.]|huge|32_'
# QEMU crashes if a forked child starts a thread, and cannot start a program anew.
beyond_qemu='child_forked|^cpu_threads[.]'

# build_in FOLDER TARGET [CMAKE OPTIONS]
build_in() {
  configure dev -B "$toolchain_home/$1" "${@:3}"
  cmake --build "$toolchain_home/$1" --parallel "$jobs" --target "$2"
}

# test_in FOLDER [CTEST OPTIONS]
test_in() {
  STRIDEWISE_CACHE_DIR='' ctest --test-dir "$toolchain_home/$1" --parallel "$jobs" \
    --output-on-failure --no-tests=error "${@:2}"
}

# The library is compiled for each architecture. The tests, examples and benchmarks, whose own
# kernels are plain, are compiled for the oldest and the newest.
check_cuda() {
  from_conda "$toolchain_home/cuda-$1" "cuda-version=$1" cuda-nvcc-impl cuda-cudart-static cuda-cccl \
    cuda-driver-dev
  local -x CUDACXX=$toolchain_home/cuda-$1/bin/nvcc
  local all between
  mapfile -t all < <("$CUDACXX" --list-gpu-arch | cut -d _ -f 2 | sort -n | awk '75 <= $1 && $1 <= 120')
  printf -v between '%s-real;' "${all[@]:1:${#all[@]}-2}"
  build_in "with-cuda-$1" stridewise -DSTRIDEWISE_CUDA=ON "-DCMAKE_CUDA_ARCHITECTURES=${between%;}"
  build_in "with-cuda-$1" all "-DCMAKE_CUDA_ARCHITECTURES=${all[0]};${all[-1]}"
  if has_gpu; then STRIDEWISE_TEST_DEVICES=cuda:0 test_in "with-cuda-$1" -R '/cuda$|^example[.]'; fi
}

# check_compiler PACKAGE COMMAND
check_compiler() {
  need "$1"
  build_in "$1" all -DSTRIDEWISE_CUDA=OFF "-DCMAKE_CXX_COMPILER=$2"
  test_in "$1" -R "$cpu_tests" -E "$other_tests"
}

check_aarch64() {
  need g++-aarch64-linux-gnu qemu-user
  local root=$toolchain_home/aarch64-libraries package
  if [[ ! -d $root/usr ]]; then
    # Lists of its own leave the system's architectures as they are.
    local apt=(apt-get -qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64
      "-oDir::State::Lists=$root/lists" "-oDir::Cache=$root")
    mkdir -p "$root/lists/partial"
    "${apt[@]}" update
    (cd "$root" && "${apt[@]}" download libgmock-dev libgtest-dev libhwy-dev libhwy1)
    for package in "$root"/*.deb; do dpkg --extract "$package" "$root"; done
  fi
  build_in aarch64 all "--toolchain=$PWD/tests/toolchains/aarch64.cmake" "-DCMAKE_PREFIX_PATH=$root/usr" \
    -DSTRIDEWISE_{CUDA,OPENCL,MPI,BENCHMARKS}=OFF -DSTRIDEWISE_HIGHWAY=ON
  echo "These tests are left out: $beyond_qemu"
  test_in aarch64 -R "$cpu_tests" -E "$other_tests|$beyond_qemu"
}

check_intel_opencl() {
  from_conda "$toolchain_home/intel-opencl" intel-opencl-rt
  local drivers=$toolchain_home/intel-opencl/drivers
  mkdir -p "$drivers"
  find "$toolchain_home/intel-opencl/lib" -name libintelocl.so -print -quit >"$drivers/intel.icd"
  local preset
  preset=$(preset_here)
  configure "$preset"
  build "$preset" stridewise_tests
  # The driver needs the libstdc++ that came with it.
  LD_PRELOAD=$toolchain_home/intel-opencl/lib/libstdc++.so.6 OCL_ICD_VENDORS=$drivers/ \
    STRIDEWISE_TEST_DEVICES=opencl:0 STRIDEWISE_CACHE_DIR=$drivers/cache \
    "build/$preset/bin/stridewise_tests" '--gtest_filter=*/opencl'
}

# The oldest releases for which the operators and `accelerate_torch` work.
check_torch() {
  local python=$toolchain_home/torch-$1/bin/python
  environment "$toolchain_home/torch-$1" expecttest hypothesis nanobind==3.1.0 numpy pytest \
    setuptools "torch==$1.0"
  build_in "with-torch-$1" stridewise_python -DSTRIDEWISE_{CUDA,OPENCL,MPI,BENCHMARKS}=OFF \
    -DSTRIDEWISE_PYTHON=ON "-DPython_EXECUTABLE=$python"
  PYTHONPATH=$toolchain_home/with-torch-$1/python "$python" -B -m pytest -q -p no:cacheprovider \
    tests/python/test_torch*.py
}

toolchains() {
  if [[ ${1:-} == list ]]; then echo "${toolchain_names[*]}" && return; fi
  (($#)) || set -- "${toolchain_names[@]}"
  need "${test_packages[@]}"
  local name
  for name; do
    echo "Checking $name"
    case $name in
      cuda-*) check_cuda "${name#cuda-}" ;;
      g++-*) check_compiler "$name" "$name" ;;
      clang-*) check_compiler "$name" "clang++-${name#clang-}" ;;
      aarch64) check_aarch64 ;;
      torch-*) check_torch "${name#torch-}" ;;
      intel-opencl) check_intel_opencl ;;
      *) echo "There is no toolchain $name. Use one of: ${toolchain_names[*]}" >&2 && exit 2 ;;
    esac
  done
  echo "These passed: $*"
}
