# The body of `./dev wheel`, which supplies `from_conda`, `environment` and `use_ccache`.

# The compilers, the C library and the CUDA runtime all come from conda-forge, so the wheel needs
# nothing of the machine that builds it.
wheel_packages=(python=3.12 cmake ninja gxx_impl_linux-64=13 sysroot_linux-64=2.28 patchelf
  cuda-version=12.9 cuda-nvcc-impl cuda-cudart-static cuda-cccl cuda-driver-dev
  cli11=2.7.2 opencl-headers minizip=1.2 zlib)
wheel_platform=manylinux_2_28_x86_64
wheel_most_bytes=55000000

build_wheel() {
  local home=$PWD/build/wheel
  local tools=$home/tools
  from_conda "$tools" "${wheel_packages[@]}"
  PATH=$tools/bin:$PATH
  environment "$home/python" auditwheel==6.8.2 build jaxlib==0.10.0 nanobind==3.1.0 scikit-build-core

  use_ccache
  export CXX=x86_64-conda-linux-gnu-g++ CUDAHOSTCXX=x86_64-conda-linux-gnu-g++
  export CUDACXX=$tools/bin/nvcc CUDAARCHS=all-major CUDAFLAGS='' CXXFLAGS=''
  # C++20 needs a newer libstdc++ than such systems have.
  export LDFLAGS=-static-libstdc++
  export CMAKE_PREFIX_PATH=$tools CMAKE_ARGS=''
  # A packaged Highway is a shared library that needs a newer libgcc, so we fetch its source.
  local settings=(STRIDEWISE_{CLI,CUDA,HIGHWAY,MANYLINUX,OPENCL}=ON CMAKE_DISABLE_FIND_PACKAGE_hwy=ON)

  rm -rf "$home/unrepaired" dist/*-abi3-$wheel_platform.whl
  "$home/python/bin/python" -m build --wheel --no-isolation --outdir "$home/unrepaired" \
    -Cwheel.py-api=cp312 "-Cbuild-dir=$home/objects" "${settings[@]/#/-Ccmake.define.}"
  "$home/python/bin/auditwheel" repair --plat $wheel_platform --only-plat --wheel-dir dist \
    "$home"/unrepaired/*.whl
}

# Installs the wheel with only NumPy and the test tools, and tests it away from the checkout.
check_wheel() {
  local bare=$PWD/build/wheel/bare tests=$PWD/tests wheel=(dist/*-abi3-"$wheel_platform".whl)
  local bytes
  bytes=$(stat --format %s "${wheel[0]}")
  echo "${wheel[0]} has $bytes bytes."
  ((bytes < wheel_most_bytes)) || { echo "It must be under $wheel_most_bytes." >&2 && exit 1; }

  build/wheel/tools/bin/python -m venv --clear "$bare"
  "$bare/bin/pip" install --quiet --disable-pip-version-check "${wheel[0]}" hypothesis pytest
  cd "$(mktemp -d)"
  "$bare/bin/python" -c 'import stridewise as sw; assert not sw.left_out(), sw.left_out()'
  "$bare/bin/stridewise" devices
  local pytest=("$bare/bin/python" -B -m pytest -q --tb=short -p no:cacheprovider)
  "${pytest[@]}" "$tests/python"
  STRIDEWISE=$bare/lib/python3.12/site-packages/stridewise/_command "${pytest[@]}" "$tests/cli"
}
