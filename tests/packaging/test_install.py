"""Builds an sdist, and from it a wheel with no optional library, and uses that from elsewhere."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


def run(*line, **options):
    done = subprocess.run(line, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    options = "-DSTRIDEWISE_CUDA=OFF -DSTRIDEWISE_OPENCL=OFF -DSTRIDEWISE_HIGHWAY=OFF"
    # Without optimisation it compiles in half the time.
    options += " -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG"
    build = [sys.executable, "-m", "build", "--outdir", folder, ROOT]
    build += ["--no-isolation", "--skip-dependency-check"]
    (folder / "log").write_text(run(*build, env=os.environ | {"CMAKE_ARGS": options}))
    (wheel,) = folder.glob("*.whl")
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "-t",
        folder / "site",
        wheel,
    )
    return folder


def test_the_package_sorts_and_says_what_it_left_out(installed):
    program = """if True:
        import importlib.metadata, pathlib, pytest, stridewise as sw
        home = pathlib.Path(sw.__file__).parent
        assert home == pathlib.Path("site/stridewise").resolve()
        assert sw.sort([3, 1, 2]).tolist() == [1, 2, 3]
        assert sw.__version__ == importlib.metadata.version("stridewise")
        assert (home / "py.typed").exists() and (home / "_native.pyi").exists()
        assert pathlib.Path(sw.include_dir(), "stridewise/view.hpp").exists()
        assert set(sw.left_out()) == {"cuda", "opencl", "highway"}
        with pytest.raises(ValueError, match="this build has no CUDA"):
            sw.sort([2, 1], device="cuda:0")
    """
    environment = os.environ | {"PYTHONPATH": str(installed / "site")}
    run(sys.executable, "-c", program, cwd=installed, env=environment)
    assert "built without: cuda opencl highway" in (installed / "log").read_text()


@pytest.mark.parametrize("dtype", ["int16", "float32", "int64"])
@pytest.mark.parametrize("size", [40, 3000, 100_000])
def test_it_sorts_without_highway(installed, dtype, size):
    keys = np.random.default_rng(size).normal(scale=5000, size=size).astype(dtype)
    np.save(installed / "keys.npy", keys)
    for call, expected in ("sort", np.sort(keys)), ("argsort", np.argsort(keys, kind="stable")):
        run(installed / "site/bin/stridewise", call, "keys.npy", "-o", "out.npy", cwd=installed)
        np.testing.assert_array_equal(np.load(installed / "out.npy"), expected)


def test_the_command_is_installed(installed):
    np.save(installed / "keys.npy", [3, 1, 2])
    run(installed / "site/bin/stridewise", "sort", "keys.npy", "-o", "keys.npy", cwd=installed)
    assert np.load(installed / "keys.npy").tolist() == [1, 2, 3]
