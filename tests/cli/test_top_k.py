import io
import os
import resource

import numpy as np
import pytest
from conftest import limit, measures_memory
from numpy.testing import assert_array_equal
from samples import descending_order, npy_file, random_keys, write_hollow


def check(stridewise, keys, order, k, axis, *flags):
    flags = ["-k", k, "--axis", axis, "--indices", stridewise.other, *flags]
    values = stridewise.apply("top-k", keys, *flags)
    expected = order.take(np.arange(k), axis)
    assert_array_equal(np.load(stridewise.other), expected, strict=True)
    assert_array_equal(values, np.take_along_axis(keys, expected, axis), strict=True)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(("axis", "k"), [(0, 0), (0, 7), (1, 4), (-1, 1), (-1, 50)])
def test_the_greatest_along_any_axis(stridewise, device, order, axis, k):
    keys = np.asarray(random_keys("f4", (30, 4, 500), spread=20), order=order)
    check(stridewise, keys, descending_order(keys, axis), k, axis, "--device", device)


@pytest.mark.parametrize("dtype", ["?", ">i2", "u8", "f2", ">M8[s]", ">c8", "c16"])
def test_the_smallest_of_any_type(stridewise, device, dtype):
    keys = random_keys(dtype, 20000)
    check(stridewise, keys, keys.argsort(kind="stable"), 10, 0, "--smallest", "--device", device)


def test_options(stridewise):
    keys = np.array([1, np.nan, 3])
    assert_array_equal(stridewise.apply("top-k", keys, "-k", 2), [3, 1])
    assert not stridewise.other.exists()
    flags = ["-k", 2, "--nans", "first", "--indices", stridewise.other, "--index-type", "int32"]
    assert_array_equal(stridewise.apply("top-k", keys, *flags), [np.nan, 3])
    assert_array_equal(np.load(stridewise.other), np.array([1, 2], "i4"), strict=True)


def test_no_lanes(stridewise, device):
    assert stridewise.apply("top-k", np.zeros((0, 5)), "-k", 2, "--device", device).shape == (0, 2)


def test_one_output_may_be_a_pipe_and_the_other_the_input(stridewise):
    stridewise.write(np.array([5, 9, 7]))
    flags = ["-k", 2, "-o", "/dev/stdout", "--indices", stridewise.source]
    done = stridewise("top-k", stridewise.source, *flags)
    assert_array_equal(np.load(io.BytesIO(done.stdout)), [9, 7])
    assert_array_equal(np.load(stridewise.source), [1, 2])


@pytest.mark.parametrize("indices", ["missing/indices.npy", "", "."])
def test_neither_output_appears_if_one_cannot(stridewise, indices):
    flags = ["-k", 1, "--indices", indices]
    line = stridewise.refusal(1, np.arange(3), *flags, verb="top-k", cwd=stridewise.source.parent)
    assert f"{indices}: cannot write" in line


def test_a_closed_pipe_leaves_no_other_output(stridewise):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        flags = ["-k", 1, "--indices", "/dev/stdout"]
        line = stridewise.refusal(1, np.arange(3), *flags, verb="top-k", stdout=pipe)
    assert "cannot write" in line


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("indices", ["out.npy", "./out.npy", "other.npy"])
def test_one_file_for_both_outputs_is_refused(stridewise, exists, indices):
    stridewise.other.symlink_to("out.npy")
    if exists:
        stridewise.target.touch()
    flags = ["-k", 1, "--indices", indices]
    line = stridewise.refusal(2, np.arange(3), *flags, verb="top-k", cwd=stridewise.source.parent)
    assert "the same file" in line


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "-k is required"),
        (["-k", "4"], "4 is more than the 3 keys"),
        (["-k", "-1"], "not a whole number"),
        (["-k", "9" * 20], "not a whole number"),
    ],
)
def test_a_wrong_k_exits_with_2(stridewise, flags, words):
    assert words in stridewise.refusal(2, np.arange(3), *flags, verb="top-k")


def test_a_wrong_k_is_refused_before_the_data_is_read(stridewise):
    data = npy_file(shape=(10**9,), data=bytes(10**6))
    done = stridewise("top-k", "/dev/stdin", "-o", stridewise.target, "-k", 10**10, input=data)
    assert (done.returncode, b"is more than" in done.stderr) == (2, True)


def test_records_are_refused(stridewise):
    assert "holds records" in stridewise.refusal(1, np.zeros(2, "i4,f4"), "-k", 1, verb="top-k")


def test_an_input_that_cannot_fit_in_memory_is_refused(stridewise):
    write_hollow(stridewise.source, 1 << 42)
    done = stridewise("top-k", stridewise.source, "-o", stridewise.target, "-k", 1)
    assert (done.returncode, b"top-k needs more than the" in done.stderr) == (1, True)


@measures_memory
def test_a_raw_stream_that_outgrows_memory_is_refused(stridewise):
    line = ["top-k", "/dev/zero", "--dtype", "int64", "-o", stridewise.target, "-k", 1]
    done = stridewise(*line, preexec_fn=limit(resource.RLIMIT_DATA, 64 << 20))
    assert (done.returncode, b"top-k needs more than the" in done.stderr) == (1, True)
