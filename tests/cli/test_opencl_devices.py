"""What the command makes of the OpenCL loaders, drivers and devices that it finds."""

import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import random_keys

KEYS = random_keys("u4", 100)


@pytest.fixture
def without_a_driver(stridewise, tmp_path_factory):
    nothing = tmp_path_factory.mktemp("drivers")
    return stridewise.using(OCL_ICD_VENDORS=f"{nothing}/", OCL_ICD_FILENAMES="")


@pytest.fixture
def without_a_loader(stridewise, tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    (folder / "libOpenCL.so.1").write_text("The search stops here, at what is no library.")
    path = [str(folder), stridewise.environment.get("LD_LIBRARY_PATH")]
    return stridewise.using(LD_LIBRARY_PATH=":".join(filter(None, path)))


@pytest.mark.parametrize("setting", ["without_a_driver", "without_a_loader"])
def test_everything_else_works(request, setting, device_ids):
    command = request.getfixturevalue(setting)
    assert list(command.devices()) == [name for name in device_ids if "opencl" not in name]
    assert_array_equal(command.apply("sort", KEYS), np.sort(KEYS))
    on_the_best = command("bench", "--size", 100)
    assert (on_the_best.returncode, on_the_best.stderr) == (0, b"")


@pytest.mark.usefixtures("pocl")
def test_a_missing_driver_is_named_with_its_package(without_a_driver):
    line = without_a_driver.refusal(2, KEYS, "--device", "opencl:0")
    assert "there is no opencl:0: no OpenCL driver is installed" in line
    assert "pocl-opencl-icd" in line


@pytest.mark.usefixtures("pocl")
def test_a_missing_loader_is_named_with_its_package(without_a_loader):
    line = without_a_loader.refusal(2, KEYS, "--device", "opencl:0")
    assert "there is no opencl:0: the OpenCL loader, libOpenCL.so.1, is missing" in line
    assert "ocl-icd-libopencl1" in line


def test_a_device_from_the_environment_never_falls_back(without_a_driver):
    line = without_a_driver.using(STRIDEWISE_DEVICE="opencl").refusal(1, KEYS)
    assert "install" in line
    assert "STRIDEWISE_DEVICE" in line


def test_the_loader_is_not_linked(stridewise):
    libraries = subprocess.check_output(["ldd", stridewise.program], text=True)
    assert "libc." in libraries
    assert "OpenCL" not in libraries


def test_limits_are_those_that_the_driver_reports(stridewise, pocl):
    command = stridewise.using(**pocl, POCL_MAX_WORK_GROUP_SIZE="32", POCL_MEMORY_LIMIT="1")
    limits = command.devices()["opencl:0"]
    assert limits["max_dimensions"] == 3
    assert limits["max_group_size"] == 32
    assert limits["max_group_extent"] == [32, 32, 32]
    assert limits["memory_bytes"] == 2**30

    name, group, grid, allocation = command("devices").stdout.decode().splitlines()[-4:]
    assert name.startswith("opencl:0  ")
    assert name.endswith(", 1.0 GiB")
    assert "a group: up to 32 work-items, within 32 x 32 x 32" in group
    assert f"{limits['local_memory_bytes'] >> 10} KiB of local memory" in group
    assert "a grid: any number of groups, in 3 dimensions" in grid
    assert f"an allocation: up to {limits['max_allocation_bytes'] >> 20} MiB" in allocation


def test_each_of_two_devices_sorts(stridewise, pocl):
    command = stridewise.using(**pocl, POCL_DEVICES="pthread pthread")
    assert list(command.devices())[-3:] == ["cpu", "opencl:0", "opencl:1"]
    for device in ["opencl", "opencl:1"]:
        assert_array_equal(command.apply("sort", KEYS, "--device", device), np.sort(KEYS))
    assert "the last is opencl:1" in command.refusal(2, KEYS, "--device", "opencl:2")


def test_only_a_gpu_is_preferred_to_the_cpu(stridewise, pocl, fake_driver):
    command = stridewise.using(**pocl, CUDA_VISIBLE_DEVICES="")
    assert list(command.devices()) == ["cpu", "opencl:0"]
    assert b"keys on cpu" in command("bench", "--size", 1).stdout
    with_a_gpu = command.using(**fake_driver, FAKE_DRIVER="gpu no_compiler")
    assert list(with_a_gpu.devices()) == ["opencl:0", "cpu"]
    assert b"keys on opencl:0" in with_a_gpu("bench", "--size", 1).stdout


def test_a_file_whose_scratch_might_exceed_one_allocation_stays_on_the_cpu(
    stridewise, pocl, fake_driver
):
    # A GPU that cannot build kernels gives itself away when it is chosen.
    command = stridewise.using(**pocl, **fake_driver, FAKE_DRIVER="gpu no_compiler").using(
        POCL_MEMORY_LIMIT="1", CUDA_VISIBLE_DEVICES="", STRIDEWISE_CACHE_DIR=""
    )
    most_bytes = command.devices()["opencl:0"]["max_allocation_bytes"] // 4
    assert "OpenCL failed" in command.refusal(1, np.zeros(most_bytes, "u1"))
    assert command.apply("sort", np.zeros(most_bytes + 1, "u1")).size == most_bytes + 1


def test_top_k_beyond_one_allocation_is_a_failure_on_the_device_asked_for(stridewise, pocl):
    command = stridewise.using(**pocl, POCL_MEMORY_LIMIT="1")
    size = command.devices()["opencl:0"]["max_allocation_bytes"] + 1
    with command.source.open("wb") as sparse:
        sparse.truncate(size)
    flags = ["--dtype", "uint8", "--device", "opencl:0"]
    done = command("top-k", command.source, "-k", 1, "-o", command.target, *flags)
    assert done.returncode == 1
    assert f"cannot allocate {size} bytes on opencl:0" in done.stderr.decode()
    assert not command.target.exists()
