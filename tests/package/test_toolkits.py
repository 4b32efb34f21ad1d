"""What a build makes of the toolkit and the GPUs that it finds."""

import os

import pytest
from projects import CMAKE, ROOT, run, setting

CUDA_12_2 = "50 52 70 72 75 80 86 87 89 90"
CUDA_13 = "75 80 86 87 88 89 90 100 110 103 120 121"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Puts a fake nvidia-smi on the path, and makes a fake nvcc."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    for name in ("CUDAARCHS", "CUDACXX"):
        monkeypatch.delenv(name, raising=False)

    def program(name, lines):
        (tmp_path / name).write_text("#!/bin/sh\n" + "".join(f"echo '{line}'\n" for line in lines))
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    def set_up(gpus, known=CUDA_13, release=None):
        program(
            "nvidia-smi", gpus.split() or ["NVIDIA-SMI has failed: driver 580.95 is not loaded"]
        )
        listed = [f"compute_{number}" for number in known.split()]
        return program("fake-nvcc", [f"release {release}, V{release}"] if release else listed)

    return set_up


@pytest.mark.parametrize(
    ("gpus", "known", "asked", "expected"),
    [
        ("", CUDA_13, "", "75-real;80-real;90-real;100;120-real"),
        ("", CUDA_12_2, "", "75-real;80-real;90"),
        ("9.0 9.0 8.6", CUDA_13, "", "90-real;86-real"),
        ("7.0 12.0", CUDA_13, "native", "120-real"),
        ("12.0", CUDA_12_2, "", "90"),
        ("", CUDA_12_2, "86;100-real;120", "86;90"),
        ("7.0", CUDA_12_2, "", ""),
        ("7.0", CUDA_12_2, "70;80-real;90a", "80-real;90a"),
        ("8.9", CUDA_12_2, "52", "89-real"),
        ("8.9", CUDA_12_2, "all", "75;80;86;87;89;90"),
    ],
)
def test_the_choice_of_architectures(machine, tmp_path, gpus, known, asked, expected):
    script = tmp_path / "choose.cmake"
    script.write_text(f"""cmake_minimum_required(VERSION 3.25)
        include("{ROOT}/cmake/cuda_architectures.cmake")
        stridewise_choose_architectures(chosen "{machine(gpus, known)}" "{asked}" OFF)
        message("chosen: <${{chosen}}>")""")
    said = run(CMAKE, "-P", script)
    assert f"chosen: <{expected}>" in said
    assert ("sm_70 is left out" in said) == ("7.0" in gpus)


def configure(folder, *options, fails=False):
    quick = [f"-DSTRIDEWISE_{part}=OFF" for part in ("CLI", "OPENCL", "HIGHWAY", "MPI")]
    said = run(CMAKE, "-S", ROOT, "-B", folder / "build", *quick, *options, fails=fails)
    return " ".join(said.split())


def test_an_old_toolkit_is_left_out(machine, tmp_path):
    old = f"-DCMAKE_CUDA_COMPILER={machine('9.0', release='12.1')}"
    said = configure(tmp_path, old)
    assert "is from CUDA 12.1, and it needs 12.2 or later" in said
    assert "CUDA back end OFF" in said
    assert "needs 12.2 or later" in configure(tmp_path, "-DSTRIDEWISE_CUDA=ON", fails=True)


def test_cudacxx_may_have_options(machine, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDACXX", f"{machine('9.0', release='12.1')} -allow-unsupported-compiler")
    assert "is from CUDA 12.1" in configure(tmp_path)


def test_an_old_gpu_is_left_out(machine, tmp_path):
    machine("6.1")
    said = configure(tmp_path, f"-DCMAKE_CUDA_COMPILER={setting('NVCC', 'this build has no CUDA')}")
    assert "sm_61 is left out" in said
    assert "CUDA back end OFF" in said
