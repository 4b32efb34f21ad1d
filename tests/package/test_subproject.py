"""Builds Stridewise inside other projects. Only one test compiles it, since that takes long."""

import os
import shutil

import pytest
from projects import CMAKE, ROOT, other_compiler, run


@pytest.fixture
def repository(tmp_path):
    """The working tree, with whatever is not yet committed."""
    if not shutil.which("git"):
        pytest.skip("there is no git")
    folder = tmp_path / "repository"
    for part in ("cmake", "include", "src"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "CMakeLists.txt", folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for step in ["init", "-b", "main"], ["add", "."], ["commit", "-m", "Add the library"]:
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def outside_any_repository(monkeypatch):
    """Under a git hook, these would point git at the caller's repository."""
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("compiler", [other_compiler()])
def test_a_parent_with_settings_of_its_own_fetches_builds_and_runs(project, repository, compiler):
    user = project("fetched")
    user.configure(
        STRIDEWISE_URL=repository.as_uri(),
        **{f"STRIDEWISE_{part}": "OFF" for part in ("CUDA", "OPENCL", "HIGHWAY", "MPI")},
        BUILD_SHARED_LIBS="ON",
        CMAKE_CXX_COMPILER=compiler,
        CMAKE_CXX_FLAGS="-Wall -Wextra -Wconversion -Wshadow -Wold-style-cast -Werror",
        CMAKE_CXX_STANDARD=17,
        CMAKE_CXX_VISIBILITY_PRESET="hidden",
        CMAKE_UNITY_BUILD="ON",
    )
    user.build()
    run(user.program)


def test_a_parent_with_only_cxx_keeps_its_settings_and_its_install(project):
    user = project("subdirectory")
    lists = user.source / "CMakeLists.txt"
    whole = lists.read_text()
    lists.write_text(whole.partition("add_subdirectory")[0])
    user.configure()
    alone = user.cache()

    lists.write_text(whole)
    (user.source / "stridewise").symlink_to(ROOT)
    nvcc = os.environ.get("NVCC")
    cuda = {"CMAKE_CUDA_COMPILER": nvcc} if nvcc else {"STRIDEWISE_CUDA": "OFF"}
    assert f"CUDA back end {'ON' if nvcc else 'OFF'}" in user.configure(
        **cuda, STRIDEWISE_FETCH="OFF"
    )
    changed = {name for name, _ in user.cache().items() - alone.items()}
    assert "STRIDEWISE_INSTALL" in changed
    assert not changed & set(alone)
    assert {name for name in changed if name.startswith("CMAKE_") and "CUDA" not in name} == set()

    run(CMAKE, "--install", user.binary, "--prefix", user.source / "installed")
    assert not (user.source / "installed").exists()
