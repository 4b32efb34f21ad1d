"""Installs the build under test, moves it, and finds it from other projects."""

import os
import shlex

import pytest
from projects import CMAKE, COMPILER, ROOT, other_compiler, run, setting


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    build = setting("STRIDEWISE_BUILD", "STRIDEWISE_INSTALL is off")
    folder = tmp_path_factory.mktemp("installed")
    run(CMAKE, "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.mark.parametrize("compiler", sorted({COMPILER, other_compiler()}))
def test_a_project_without_nvcc_sorts(project, prefix, compiler):
    user = project("installed")
    user.configure(CMAKE_PREFIX_PATH=prefix, CMAKE_CXX_COMPILER=compiler, CMAKE_CXX_STANDARD=23)
    user.build()
    run(user.program)
    assert not {"CMAKE_CUDA_COMPILER", "MPI_CXX_COMPILER"} & set(user.cache())


def pkg_config(prefix, *options):
    (file,) = prefix.glob("**/stridewise.pc")
    environment = os.environ | {"PKG_CONFIG_PATH": str(file.parent)}
    return shlex.split(run("pkg-config", *options, "stridewise", env=environment))


def test_pkg_config_gives_all_that_a_program_needs(prefix, tmp_path):
    flags = [*shlex.split(os.environ.get("CXXFLAGS", "")), "-std=c++20"]
    flags += pkg_config(prefix, "--cflags", "--libs")
    flags += ["-Wl,-rpath," + pkg_config(prefix, "--variable=libdir")[0]]
    run(COMPILER, ROOT / "examples/first_program.cpp", *flags, "-o", tmp_path / "program")
    run(tmp_path / "program")


def test_the_macros_give_the_installed_version(prefix):
    major, minor, patch = map(int, pkg_config(prefix, "--modversion")[0].split("."))
    number = int(f"{major}{minor:02}{patch:02}")
    source = f"#include <stridewise/version.hpp>\nstatic_assert(STRIDEWISE_VERSION == {number});"
    run(COMPILER, *pkg_config(prefix, "--cflags"), "-fsyntax-only", "-xc++", "-", input=source)


def test_the_target_brings_the_flags_that_nvcc_needs(project, prefix):
    nvcc = setting("NVCC", "this build has no CUDA")
    user = project("kernels", "struct_field.cu")
    user.configure(CMAKE_PREFIX_PATH=prefix, CMAKE_CUDA_COMPILER=nvcc)
    user.build()
    run(user.program)


def test_the_component_mpi_sorts_across_ranks(project, prefix):
    mpiexec = setting("MPIEXEC", "this build has no MPI")
    user = project("mpi", "mpi_ranks.cpp")
    user.configure(CMAKE_PREFIX_PATH=prefix)
    user.build()
    run(mpiexec, "-n", "3", user.program, timeout=600)


def test_the_component_mpi_says_what_it_lacks(project, prefix):
    user = project("mpi", "mpi_ranks.cpp")
    said = user.configure(fails=True, CMAKE_PREFIX_PATH=prefix, CMAKE_DISABLE_FIND_PACKAGE_MPI="ON")
    assert "needs MPI 3.1" in said
