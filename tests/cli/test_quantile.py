import io
import resource

import numpy as np
import pytest
from conftest import limit, measures_memory
from numpy.testing import assert_array_equal
from samples import npy_file, random_keys, saved, write_hollow


def printed(stridewise, keys, *flags):
    stridewise.write(keys)
    done = stridewise("quantile", stridewise.source, *flags)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("axis", [None, (1,), (-1, 0)])
def test_along_any_axes(stridewise, device, order, axis):
    keys = np.asarray(random_keys("f8", (30, 40, 50)), order=order)
    flags = ["--axis", ",".join(map(str, axis))] if axis else []
    flags += ["-q", "0.9,0.25", "--skip-nans", "--device", device]
    expected = np.nanquantile(keys, [0.9, 0.25], axis)
    assert_array_equal(stridewise.apply("quantile", keys, *flags), expected, strict=True)


@pytest.mark.parametrize("method", ["linear", "lower", "higher", "nearest", "midpoint"])
def test_each_method(stridewise, method):
    keys = random_keys("i2", (3, 10))
    got = stridewise.apply("quantile", keys, "-q", 0.3, "--axis", 1, "--method", method)
    assert_array_equal(got, np.quantile(keys, 0.3, 1, method=method), strict=True)


@pytest.mark.parametrize("dtype", ["f2", ">f4", ">M8[s]"])
def test_floats_and_times_keep_their_type(stridewise, dtype):
    got = stridewise.apply("quantile", np.array([8, 2, 4, 0]).astype(dtype), "-q", 0.5)
    assert_array_equal(got, np.array(3).astype(dtype), strict=True)


def test_a_line_is_printed_for_each_lane(stridewise):
    keys = np.float32([[0.1, 3, 2], [1e20, np.nan, 0], [-np.inf, 5, 6]])
    lines = printed(stridewise, keys, "-q", "0,0.75", "-q", 1, "--axis", 1)
    assert lines == "0.1\t2.5\t3\nnan\tnan\tnan\n-inf\t5.5\t6\n"
    assert printed(stridewise, keys, "-q", 1, "--skip-nans") == "1e+20\n"
    assert printed(stridewise, np.zeros((0, 3)), "-q", 1, "--axis", 1) == ""
    assert printed(stridewise, np.zeros(0, "i4"), "-q", 1) == "nan\n"


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (np.array(True), "1"),
        (np.int8([-7]), "-7"),
        (np.uint64([2**64 - 1]), str(2**64 - 1)),
        (np.float16([1.5]), "1.5"),
        (np.array([90], ">m8[s]"), "90"),
        (np.array(["NaT"], "M8[D]"), "NaT"),
    ],
)
def test_any_type_is_printed_exactly(stridewise, keys, text):
    assert printed(stridewise, keys, "-q", 0.5, "--method", "lower") == text + "\n"


def test_raw_bfloat16_gives_float32(stridewise):
    raw = np.float32([1, 2, 8, 4]).view("u2")[1::2].tobytes()
    got = stridewise.apply("quantile", raw, "-q", 0.5, "--dtype", "bfloat16")
    assert_array_equal(got, np.float32(3), strict=True)


def test_pipes(stridewise):
    done = stridewise("quantile", "-", "-q", "0,1", "-o", "-", input=saved(np.arange(4.0)))
    assert np.load(io.BytesIO(done.stdout)).tolist() == [0, 3]


def test_the_results_never_replace_the_input(stridewise):
    stridewise.write(np.arange(4.0))
    done = stridewise("quantile", stridewise.source, "-q", 0.5, "-o", stridewise.source)
    assert (done.returncode, b"is the input" in done.stderr) == (2, True)
    assert np.load(stridewise.source).tolist() == [0, 1, 2, 3]


def test_text_is_not_appended_to_the_input_nor_lost_in_silence(stridewise):
    stridewise.write(np.arange(4.0))
    for path, status, words in (
        (stridewise.source, 2, b"is the input"),
        ("/dev/full", 1, b"write"),
    ):
        with open(path, "ab") as output:
            done = stridewise("quantile", stridewise.source, "-q", 0.5, stdout=output)
        assert (done.returncode, words in done.stderr) == (status, True)
    assert stridewise.source.read_bytes() == saved(np.arange(4.0))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "-q is required"),
        (["-q", "0.5,50"], "-q: '50' is not a number from 0 to 1"),
        (["-q", "nan"], "'nan' is not a number from 0 to 1"),
        (["-q", ""], "'' is not a number"),
        (["-q", "1", "--method", "hazen"], "'hazen' is not linear, lower"),
        (["-q", "1", "--axis", "x"], "'x' is not an axis"),
        (["-q", "1", "--axis", "1"], "axis 1 is out of range"),
        (["-q", "1", "--axis", "0,-1"], "axis 0 is given twice"),
        (["-q", "1", "--method", "lower"], "an empty lane gives NaN"),
    ],
)
def test_a_wrong_call_exits_with_2(stridewise, flags, words):
    assert words in stridewise.refusal(2, np.arange(0), *flags, verb="quantile")


def test_a_wrong_axis_is_refused_before_the_data_is_read(stridewise):
    data = npy_file(shape=(10**9,), data=bytes(10**6))
    done = stridewise("quantile", "-", "-q", 1, "--axis", 3, input=data)
    assert (done.returncode, b"out of range" in done.stderr) == (2, True)


@pytest.mark.parametrize(("dtype", "words"), [("i4,f4", "records"), ("c8", "complex numbers")])
def test_what_has_no_quantiles_is_refused(stridewise, dtype, words):
    assert f"holds {words}" in stridewise.refusal(1, np.zeros(2, dtype), "-q", 1, verb="quantile")


def test_an_input_that_cannot_fit_in_memory_is_refused(stridewise):
    write_hollow(stridewise.source, 1 << 42)
    done = stridewise("quantile", stridewise.source, "-q", 1)
    assert (done.returncode, b"quantile needs more than the" in done.stderr) == (1, True)


@measures_memory
def test_so_is_scratch_that_cannot(stridewise):
    write_hollow(stridewise.source, 40 << 20)
    tight = limit(resource.RLIMIT_DATA, 96 << 20)
    assert stridewise("quantile", stridewise.source, "-q", 1, preexec_fn=tight).stdout == b"0\n"
    many = ",".join(map(str, np.linspace(0, 1, 2000)))
    done = stridewise("quantile", stridewise.source, "-q", many, preexec_fn=tight)
    assert (done.returncode, b"quantile needs more than the" in done.stderr) == (1, True)
