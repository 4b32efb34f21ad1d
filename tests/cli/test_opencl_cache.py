"""Built OpenCL programs are kept on disk, and nothing that happens to them there does harm."""

import io
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import Command
from numpy.testing import assert_array_equal
from samples import random_keys

KEYS = random_keys("u4", 100)
WIDER_KEYS = random_keys("u8", 100)


def check_sort(command, keys=KEYS):
    assert_array_equal(command.apply("sort", keys), np.sort(keys))


def entries(folder):
    return sorted(folder.iterdir())


def identities(folder):
    """These change when an entry is written again."""
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in entries(folder)}


@pytest.fixture(scope="module")
def settings(pocl, tmp_path_factory):
    """The driver's own cache is shared, and stays where it is when the home folder moves."""
    driver_cache = tmp_path_factory.mktemp("pocl")
    return {**pocl, "STRIDEWISE_DEVICE": "opencl:0", "POCL_CACHE_DIR": str(driver_cache)}


@pytest.fixture
def cache(tmp_path_factory):
    """A folder that is not there yet, nor is its parent."""
    return tmp_path_factory.mktemp("cache") / "deep" / "down"


@pytest.fixture
def command(stridewise, settings, cache):
    return stridewise.using(**settings, STRIDEWISE_CACHE_DIR=str(cache))


@pytest.fixture(scope="module")
def original(settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    files = tmp_path_factory.mktemp("files")
    check_sort(Command(files, **settings, STRIDEWISE_CACHE_DIR=str(folder)))
    assert entries(folder)
    return folder


@pytest.fixture
def filled(cache, original):
    return shutil.copytree(original, cache)


def test_the_first_process_fills_it_and_the_next_leaves_it_alone(command, cache):
    check_sort(command)
    assert {path.suffix for path in entries(cache)} == {".clbin"}
    before = identities(cache)
    check_sort(command)
    assert identities(cache) == before


@pytest.mark.usefixtures("filled")
def test_a_program_in_it_needs_no_compiler(command, fake_driver, tmp_path_factory):
    driver_cache = str(tmp_path_factory.mktemp("pocl"))
    command = command.using(**fake_driver, FAKE_DRIVER="no_compiler", POCL_CACHE_DIR=driver_cache)
    assert "CL_COMPILER_NOT_AVAILABLE" in command.refusal(1, WIDER_KEYS)
    assert "CL_COMPILER_NOT_AVAILABLE" in command.using(STRIDEWISE_CACHE_DIR="").refusal(1, KEYS)
    check_sort(command)


def test_another_driver_version_has_entries_of_its_own(command, filled, fake_driver):
    before = identities(filled)
    check_sort(command.using(**fake_driver, FAKE_DRIVER="newer_driver"))
    assert identities(filled).items() > before.items()


def test_a_binary_that_the_driver_refuses_is_built_again(command, filled, fake_driver):
    before = identities(filled)
    check_sort(command.using(**fake_driver, FAKE_DRIVER="no_binaries"))
    assert identities(filled).keys() == before.keys()
    assert not identities(filled).items() & before.items()


def flipped(contents, position):
    damaged = bytearray(contents)
    damaged[position] ^= 4
    return bytes(damaged)


DAMAGE = {
    "empty": lambda contents: b"",
    "halved": lambda contents: contents[: len(contents) // 2],
    "a byte short": lambda contents: contents[:-1],
    "a byte long": lambda contents: contents + b"\0",
    "a bit of the key": lambda contents: flipped(contents, 3),
    "a bit of the binary": lambda contents: flipped(contents, contents.index(0) + 100),
    "a bit of the checksum": lambda contents: flipped(contents, -1),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_replaced(command, filled, damage):
    for path in entries(filled):
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    damaged = identities(filled)
    check_sort(command)
    repaired = identities(filled)
    assert not repaired.items() & damaged.items()
    check_sort(command)
    assert identities(filled) == repaired


def test_the_entry_of_another_program_is_not_used(command, filled):
    own = entries(filled)[0]
    before = set(entries(filled))
    check_sort(command, WIDER_KEYS)
    other = min(set(entries(filled)) - before)
    swapped = {own: other.read_bytes(), other: own.read_bytes()}
    for path, contents in swapped.items():
        path.write_bytes(contents)
    check_sort(command)
    check_sort(command, WIDER_KEYS)
    assert all(path.read_bytes() != contents for path, contents in swapped.items())


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_an_entry_that_is_no_file_is_passed_over(command, filled, make):
    before = entries(filled)
    for path in before:
        path.unlink()
        make(path)
    check_sort(command)
    assert entries(filled) == before


def test_the_folder_need_not_be_possible(command, cache):
    cache.parent.write_text("a file")
    check_sort(command)
    assert cache.parent.read_text() == "a file"


def test_the_folder_need_not_be_writable(command):
    # Permissions do not stop root, but nobody can make a file here.
    check_sort(command.using(STRIDEWISE_CACHE_DIR="/proc/self"))


def test_processes_fill_it_at_once(command, cache, original):
    def sort(_):
        return command("sort", command.source, "-o", "/dev/stdout")

    command.write(KEYS)
    with ThreadPoolExecutor(4) as pool:
        for done in pool.map(sort, range(4)):
            assert (done.returncode, done.stderr) == (0, b"")
            assert_array_equal(np.load(io.BytesIO(done.stdout)), np.sort(KEYS))
    assert sorted(os.listdir(cache)) == sorted(os.listdir(original))
    before = identities(cache)
    check_sort(command)
    assert identities(cache) == before


@pytest.mark.parametrize(
    ("variables", "folders"),
    [
        ({}, {"home/.cache/stridewise"}),
        ({"XDG_CACHE_HOME": "{}/caches"}, {"caches/stridewise"}),
        ({"XDG_CACHE_HOME": "relative"}, {"home/.cache/stridewise"}),
        ({"XDG_CACHE_HOME": "{}/caches", "STRIDEWISE_CACHE_DIR": ""}, set()),
    ],
)
def test_the_environment_places_it_or_turns_it_off(
    command, tmp_path, monkeypatch, variables, folders
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("STRIDEWISE_CACHE_DIR", raising=False)
    del command.environment["STRIDEWISE_CACHE_DIR"]
    variables = {"HOME": "{}/home", "XDG_CACHE_HOME": "", **variables}
    check_sort(command.using(**{name: text.format(tmp_path) for name, text in variables.items()}))
    assert {str(path.parent.relative_to(tmp_path)) for path in tmp_path.rglob("*.clbin")} == folders
