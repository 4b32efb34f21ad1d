"""The least cap leaves about 2 MiB for data, so files of 1 MB need several pieces."""

import io
import os
import re
import resource

import numpy as np
import pytest
from conftest import limit, measures_memory
from numpy.testing import assert_array_equal
from samples import npy_file, random_keys, saved

LEAST = ["--memory", "10M"]


def numpys(keys):
    """By itself, NumPy keeps any one of the keys that tie, and sorts true bytes by their bits."""
    values = keys.view("u1") != 0 if keys.dtype == bool else keys
    _, first, counts = np.unique(values, return_index=True, return_counts=True)
    return keys.reshape(-1).view(f"V{keys.itemsize}")[first].view(keys.dtype), counts


def expect_the_same_bytes(found, expected):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert_array_equal(found.view("u1"), expected.view("u1"))


def check(stridewise, array, *flags, keys=None):
    """With and without counts. `keys` are those that the flags select."""
    distinct, counts = numpys(array if keys is None else keys)
    for more in [[], ["--counts", stridewise.other]]:
        expect_the_same_bytes(stridewise.apply("unique", array, *flags, *more), distinct)
    expect_the_same_bytes(np.load(stridewise.other), counts)


def check_in_pieces(stridewise, array, *flags, keys=None):
    # Only work in pieces misses the folder.
    line = stridewise.refusal(1, array, *flags, *LEAST, "--temp-dir", "/absent", verb="unique")
    assert "a temporary file in /absent" in line
    check(stridewise, array, *flags, *LEAST, keys=keys)


def with_ties(dtype, shape, spread=3000):
    """Has zeros of both signs and NaNs of many payloads, or true bytes of many values."""
    random = np.random.default_rng(3)
    keys = random_keys(dtype, shape, spread)
    flat = keys.reshape(-1)
    if keys.dtype.kind == "b":
        flat.view("u1")[flat] = random.integers(1, 256, flat.sum())
    if keys.dtype.kind in "fc":
        flat[5::11] = 0
        parts = flat.view(flat.real.dtype)
        bits = parts.view(parts.dtype.str.replace("f", "u"))
        bits[np.isnan(parts)] |= random.integers(0, 256, np.isnan(parts).sum(), "u1")
        signs = random.integers(0, 2, bits.size).astype(bits.dtype)
        bits ^= signs << (8 * bits.itemsize - 1)
    return keys


@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", "i4", ">u8", "f2", ">f4", ">M8[s]", ">c16"])
def test_results_are_numpys(stridewise, dtype):
    keys = with_ties(dtype, 1_200_000 // np.dtype(dtype).itemsize)
    check(stridewise, keys)
    check_in_pieces(stridewise, keys)


def test_every_device_gives_the_same_bytes(stridewise, device):
    # A GPU has all of the cap for data.
    keys = with_ties("f4", 2_000_000 if device.startswith("cuda") else 200_000, spread=50_000)
    check(stridewise, keys, "--device", device)
    check_in_pieces(stridewise, keys, "--device", device)


@pytest.mark.parametrize(
    "make",
    [lambda i: i, lambda i: -i, lambda i: 0 * i, lambda i: i // 7, lambda i: i % 70_001],
    ids=["ascending", "descending", "equal", "short runs", "in every piece"],
)
def test_more_runs_than_one_merge_takes(stridewise, make):
    check_in_pieces(stridewise, make(np.arange(700_000)))


def test_complex_nans_that_fill_many_pieces_are_one_key(stridewise):
    keys = np.arange(200_000, 0, -1).astype("c16")
    keys.imag = np.nan
    check_in_pieces(stridewise, keys)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["f8", "i8"])
def test_the_first_key_is_the_first_in_c_order(stridewise, order, dtype):
    keys = np.asarray(random_keys(dtype, (50, 3, 1000)), order=order)
    keys[keys == 0] = 1
    keys[0, 2, 999], keys[1, 0, 0] = -0.0, 0.0
    check(stridewise, keys)
    check_in_pieces(stridewise, keys)


@pytest.mark.parametrize("shape", [(), (1,), (0,), (3, 0)])
def test_one_key_or_none(stridewise, device, shape):
    check(stridewise, np.full(shape, 5, ">f4"), "--device", device)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_field_of_records(stridewise, order):
    records = np.zeros((400, 500), [("tag", "S3"), ("at", [("depth", ">f8")])], order)
    depths = records["at"]["depth"]
    depths[...] = with_ties(">f8", records.shape)
    check(stridewise, records, "--field", "at.depth", keys=depths)
    check_in_pieces(stridewise, records, "--field", "at.depth", keys=depths)
    check(stridewise, records[:0], "--field", "at.depth", keys=depths[:0])


def test_a_field_of_raw_structs(stridewise):
    structs = random_keys("i4", (300_000, 3))
    flags = ["--dtype", "int32", "--offset", 4, "--stride", 12]
    check_in_pieces(stridewise, structs.tobytes(), *flags, keys=structs[:, 1])


@pytest.mark.parametrize("raw", [[], ["--dtype", "int64"]])
def test_pipes_at_both_ends(stridewise, tmp_path, raw):
    keys = random_keys("i8", 300_000)
    # Temporary files go beside the output that is a file.
    command = stridewise.using(TMPDIR="/absent")
    line = ["unique", "-", "-o", "-", "--counts", stridewise.other, *LEAST, *raw]
    done = command(*line, input=keys.tobytes() if raw else saved(keys))
    distinct, counts = numpys(keys)
    assert_array_equal(np.load(io.BytesIO(done.stdout)), distinct)
    assert_array_equal(np.load(stridewise.other), counts)
    assert list(tmp_path.iterdir()) == [stridewise.other]


@pytest.mark.parametrize("replacing", ["target", "other"])
@pytest.mark.parametrize("flags", [[], LEAST])
def test_either_output_may_replace_the_input(stridewise, replacing, flags):
    setattr(stridewise, replacing, stridewise.source)
    check(stridewise, random_keys("i8", 200_000), *flags)


@pytest.mark.parametrize("replacing", ["target", "other"])
@pytest.mark.parametrize(
    "flags", [["--field", "f1"], ["--dtype", "int32", "--offset", 132, "--stride", 8]]
)
def test_one_field_cannot_replace_the_input(stridewise, replacing, flags):
    setattr(stridewise, replacing, stridewise.source)
    data = saved(np.ones(3, "i4,i4"))
    line = stridewise.refusal(2, data, *flags, "--counts", stridewise.other, verb="unique")
    assert "would be lost" in line
    assert stridewise.source.read_bytes() == data


@pytest.mark.parametrize(
    ("status", "data", "flags", "words"),
    [
        (1, np.zeros(2, "i4,S3"), [], "so it needs --field; the fields that can be keys are f0"),
        (2, np.zeros(2, "i4,S3"), ["--field", "f1"], "--field: field 'f1'"),
        (2, np.zeros(2, "i4,S3"), ["--field", "f2"], "has no field 'f2'"),
        (2, np.zeros(2), ["--field", "f0"], "holds float64, not records"),
        (1, np.array(["a"]), [], "holds strings"),
        (2, bytes(4), ["--dtype", "bfloat16"], "no type for bfloat16"),
        (2, np.zeros((2, 2)), ["--axis", 0], "--axis"),
        (2, np.zeros(2), ["--counts", "./out.npy"], "--counts: ./out.npy is the same file"),
        (2, np.zeros(2), ["--counts", "counts.csv"], "is .npy and not .csv"),
        (1, np.zeros(2), ["--counts", "missing/counts.npy"], "counts.npy: cannot write"),
        (1, np.zeros(1, "i4,V3000000"), ["--field", "f0", *LEAST], "too little memory"),
    ],
)
def test_refusals(stridewise, tmp_path, status, data, flags, words):
    assert words in stridewise.refusal(status, data, *flags, verb="unique", cwd=tmp_path)


@pytest.mark.parametrize("count", [0, 10, 300_000])
def test_a_pipe_with_too_many_records_writes_nothing(stridewise, tmp_path, count):
    data = npy_file("[('a', '<i8')]", (count,), bytes(8 * count + 8))
    done = stridewise("unique", "-", "-o", stridewise.target, "--field", "a", *LEAST, input=data)
    assert (done.returncode, b"more bytes after" in done.stderr) == (1, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "words"), [([], "other.npy: cannot write"), (LEAST, "a temporary file in")]
)
def test_a_full_disk_leaves_everything_as_it_was(stridewise, flags, words):
    """There is room for the distinct keys, but not for their counts."""
    keys = np.arange(300_000, dtype="i4")[::-1]
    stridewise.target = stridewise.source
    stridewise.other.write_bytes(b"earlier")
    full = limit(resource.RLIMIT_FSIZE, 2_000_000)
    flags = [*flags, "--counts", stridewise.other]
    assert words in stridewise.refusal(1, keys, *flags, verb="unique", preexec_fn=full)
    assert stridewise.source.read_bytes() == saved(keys)
    assert stridewise.other.read_bytes() == b"earlier"


def test_a_closed_pipe_leaves_no_other_output(stridewise):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        flags = ["--counts", "-", *LEAST]
        line = stridewise.refusal(1, np.arange(200_000), *flags, verb="unique", stdout=pipe)
    assert "cannot write" in line


def test_few_distinct_keys_take_little_room_on_disk(stridewise):
    stridewise.write(np.arange(1_000_000) % 10)
    line = ["unique", stridewise.source, "-o", stridewise.target, *LEAST]
    done = stridewise(*line, preexec_fn=limit(resource.RLIMIT_FSIZE, 1 << 16))
    assert (done.returncode, done.stderr) == (0, b"")
    assert_array_equal(np.load(stridewise.target), np.arange(10))


def test_progress_reaches_its_end(stridewise):
    stridewise.write(random_keys("i8", 500_000))
    line = ["unique", stridewise.source, "-o", stridewise.target, "--counts", stridewise.other]
    status, shown = stridewise.on_a_terminal(*line, *LEAST)
    steps = [(int(read), int(written)) for read, written in re.findall(r"(\d+)%.*?(\d+)%", shown)]
    assert (status, steps[0], steps[-1]) == (0, (0, 0), (100, 100))
    assert steps == sorted(steps)


@measures_memory
@pytest.mark.parametrize(
    ("dtype", "order", "counts"), [("i8", "C", False), ("f4", "F", True), ("c16", "C", True)]
)
def test_the_process_stays_within_the_cap(stridewise, dtype, order, counts):
    size = (24 << 20) // np.dtype(dtype).itemsize
    keys = (np.arange(size) * 1_000_003 % size).astype(dtype)
    stridewise.write(keys.reshape((1024, -1), order=order))
    line = ["unique", stridewise.source, "-o", stridewise.target, "--memory", "24M"]
    line += ["--counts", stridewise.other] if counts else []
    assert stridewise.peak_bytes(*line) <= 24 << 20
    assert np.array_equal(np.load(stridewise.target), np.arange(size))
    for path in stridewise.source.parent.iterdir():
        path.unlink()
