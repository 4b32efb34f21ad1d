"""Paths, links and pipes, and outputs that appear whole or not at all."""

import io
import resource
import tempfile

import numpy as np
import pytest
from conftest import limit
from numpy.testing import assert_array_equal
from samples import saved


def test_pipes_at_both_ends(stridewise):
    keys = np.arange(1000000)
    done = stridewise("sort", "/dev/stdin", "-o", "/dev/stdout", input=saved(keys[::-1]))
    assert_array_equal(np.load(io.BytesIO(done.stdout)), keys)


def test_names_with_spaces_and_accents(stridewise, tmp_path):
    folder = tmp_path / "données 数据"
    folder.mkdir()
    keys, offsets, order = (folder / f"{name} .npy" for name in ["clés", "é tendue", "-größe"])
    np.save(keys, [2, 1, 0])
    np.save(offsets, [0, 2])
    assert stridewise("argsort", keys, "--segments", offsets, "-o", order).returncode == 0
    assert_array_equal(np.load(order), [1, 0, 2])


def test_the_output_may_be_the_input_through_a_link(stridewise):
    stridewise.write(np.array([2, 1]))
    stridewise.source.chmod(0o600)
    stridewise.target.symlink_to(stridewise.source)
    assert stridewise("sort", stridewise.target, "-o", stridewise.target).returncode == 0
    assert_array_equal(np.load(stridewise.source), [1, 2])
    assert stridewise.source.stat().st_mode & 0o777 == 0o600


def test_a_link_to_a_file_that_is_not_there_yet_stays_a_link(stridewise):
    stridewise.target.symlink_to("new.npy")
    assert_array_equal(stridewise.apply("sort", np.array([2, 1])), [1, 2])
    assert stridewise.target.is_symlink()


def test_a_loop_of_links_is_refused(stridewise):
    stridewise.write(np.array([2, 1]))
    stridewise.target.symlink_to(stridewise.target)
    done = stridewise("sort", stridewise.source, "-o", stridewise.target)
    assert (done.returncode, b"symbolic links" in done.stderr) == (1, True)


def test_standard_output_that_appends_to_a_file_keeps_what_it_held(stridewise):
    stridewise.write(np.array([2, 1]))
    stridewise.target.write_bytes(b"before")
    with stridewise.target.open("ab") as file:
        assert (
            stridewise("sort", stridewise.source, "-o", "/dev/stdout", stdout=file).returncode == 0
        )
    held = stridewise.target.read_bytes()
    assert held.startswith(b"before")
    assert_array_equal(np.load(io.BytesIO(held[6:])), [1, 2])


def test_a_failed_write_leaves_the_old_file(stridewise):
    keys = np.arange(100000)[::-1]
    stridewise.write(keys)
    done = stridewise(
        *["sort", stridewise.source, "-o", stridewise.source],
        preexec_fn=limit(resource.RLIMIT_FSIZE, 4096),
    )
    assert done.returncode == 1
    assert b"cannot write" in done.stderr
    assert list(stridewise.source.parent.iterdir()) == [stridewise.source]
    assert_array_equal(np.load(stridewise.source), keys)


def test_a_missing_file_is_named(stridewise):
    done = stridewise("sort", stridewise.source, "-o", stridewise.target)
    assert done.returncode == 1
    assert f"{stridewise.source}: cannot open" in done.stderr.decode()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (["sort", "-o", "-"], [5, 7, 9]),
        (["argsort", "-o", "-"], [0, 2, 1]),
        (["top-k", "-k", 2, "-o", "/dev/null", "--indices", "-"], [1, 2]),
    ],
)
def test_a_dash_is_standard_input_or_output(stridewise, tmp_path, line, expected):
    done = stridewise(*line, "-", input=saved(np.array([5, 9, 7])), cwd=tmp_path)
    assert_array_equal(np.load(io.BytesIO(done.stdout)), expected)
    assert not list(tmp_path.iterdir())


def test_an_open_file_that_is_in_no_folder_is_written_directly(stridewise, tmp_path):
    stridewise.write(np.array([2, 1]))
    with tempfile.TemporaryFile(dir=tmp_path) as file:
        number = file.fileno()
        stridewise("sort", stridewise.source, "-o", f"/dev/fd/{number}", pass_fds=[number])
        assert_array_equal(np.load(file), [1, 2])
    assert list(tmp_path.iterdir()) == [stridewise.source]


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".txt", ".json", ".parquet", ".npz", ".CSV"])
def test_the_name_of_another_format_is_refused(stridewise, ending):
    named = stridewise.target.with_suffix(ending)
    line = stridewise.refusal(2, np.arange(3), "-k", 1, "--indices", named, verb="top-k")
    assert f"is .npy and not {ending.lower()}" in line
    stridewise.target = named
    assert f"is .npy and not {ending.lower()}" in stridewise.refusal(2, np.arange(3))


@pytest.mark.parametrize("name", ["keys", "keys.bin", "keys.csv.npy"])
def test_any_other_name_will_do(stridewise, tmp_path, name):
    stridewise.target = tmp_path / name
    assert_array_equal(stridewise.apply("sort", np.array([2, 1])), [1, 2])
