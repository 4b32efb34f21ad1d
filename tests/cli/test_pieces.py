"""Sorts in pieces. The least cap leaves about 2 MiB for data, so files of a few MB need many."""

import fcntl
import io
import re
import resource
import signal
import subprocess
import termios
import time

import numpy as np
import pytest
from conftest import limit, measures_memory
from numpy.testing import assert_array_equal
from samples import npy_file, order_in_segments, random_keys, saved

LEAST = ["--memory", "10M"]


def in_pieces(stridewise, verb, array, *flags):
    """Returns the result, having seen from the progress line that there were pieces."""
    stridewise.write(array)
    status, shown = stridewise.on_a_terminal(
        verb, stridewise.source, "-o", stridewise.target, *flags
    )
    assert (status, "written 100%" in shown) == (0, True), shown
    return np.load(stridewise.target)


def expect_the_bytes_of_one_piece(stridewise, verb, array, *flags):
    whole = stridewise.apply(verb, array, *flags)
    result = in_pieces(stridewise, verb, array, *flags, *LEAST)
    assert (result.dtype, result.shape) == (whole.dtype, whole.shape)
    as_bytes = f"V{whole.itemsize}"
    assert result.view(as_bytes).tobytes() == whole.view(as_bytes).tobytes()


def records_of(count):
    layout = np.dtype([("tag", "S5"), ("zone", ">i2"), ("depth", "c8")], align=True)
    records = np.frombuffer(
        bytearray(np.random.default_rng(2).bytes(count * layout.itemsize)), layout
    )
    records["zone"] = random_keys("i2", count, spread=4)
    records["depth"] = random_keys("c8", count, spread=20)[::-1]
    return records


@pytest.mark.parametrize("verb", ["sort", "argsort"])
def test_the_result_is_numpys(stridewise, device, verb):
    keys = random_keys("f8", 600_000)
    result = in_pieces(stridewise, verb, keys, *LEAST, "--device", device)
    assert_array_equal(result, getattr(np, verb)(keys, kind="stable"), strict=True)


@pytest.mark.parametrize("verb", ["sort", "argsort"])
@pytest.mark.parametrize(
    ("dtype", "flags"),
    [
        ("?", []),
        ("f2", ["--nans", "first"]),
        (">f4", ["--descending"]),
        ("u4", ["--bits", "3:9"]),
        ("u4", ["--bits", "4:4"]),
        ("M8[s]", ["--descending"]),
        (">c8", []),
    ],
)
def test_any_bits_and_options(stridewise, verb, dtype, flags):
    keys = np.frombuffer(np.random.default_rng(1).bytes(2_400_000), dtype).copy()
    keys[::7] = 0
    if keys.dtype.kind in "fc":
        keys[::14] *= -1
    expect_the_bytes_of_one_piece(stridewise, verb, keys, *flags)


@pytest.mark.parametrize("step", [-1, 0, 1])
def test_reversed_equal_and_sorted_keys(stridewise, step):
    keys = np.arange(400_000) * step
    order = in_pieces(stridewise, "argsort", keys, *LEAST, "--index-type", "int32")
    assert_array_equal(order, keys.argsort(kind="stable").astype("i4"), strict=True)


@pytest.mark.parametrize("verb", ["sort", "argsort"])
@pytest.mark.parametrize("by", ["zone", "zone:desc,depth"])
def test_records(stridewise, verb, by):
    expect_the_bytes_of_one_piece(stridewise, verb, records_of(200_000), "--by", by)


@pytest.mark.parametrize("verb", ["sort", "argsort"])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((900, 800), 0),
        ((3, 200_000), 1),
        ((3, 200_000), 0),
        ((2, 500, 700), 1),
        ((900, 30, 20), 1),
        ((7, 1, 301, 2, 130), 2),
    ],
)
def test_any_axis(stridewise, verb, order, shape, axis):
    keys = np.asarray(random_keys(">f4", shape), order=order)
    result = in_pieces(stridewise, verb, keys, *LEAST, "--axis", axis)
    assert_array_equal(result, getattr(np, verb)(keys, axis, kind="stable"))
    assert result.flags.fnc == (order == "F" and verb == "sort")


@pytest.mark.parametrize("verb", ["sort", "argsort"])
def test_short_and_long_segments(stridewise, verb):
    lengths = np.random.default_rng(4).integers(0, 4, 60_000)
    lengths[[0, 9, 10, 40_000, -1]] = [150_000, 200_000, 100_000, 7000, 90_000]
    offsets = lengths.cumsum().astype(">u4")
    np.save(stridewise.other, offsets)
    keys = random_keys("f8", int(offsets[-1]) + 100_000)
    order = order_in_segments(keys, offsets)
    result = in_pieces(stridewise, verb, keys, *LEAST, "--segments", stridewise.other)
    assert_array_equal(result, keys[order] if verb == "sort" else order)


def test_more_offsets_than_memory_and_no_keys(stridewise):
    np.save(stridewise.other, np.zeros(500_000, "i8"))
    flags = [*LEAST, "--segments", stridewise.other]
    assert in_pieces(stridewise, "sort", np.zeros(0), *flags).shape == (0,)


def test_a_late_bad_offset_writes_nothing(stridewise):
    np.save(stridewise.other, np.append(np.arange(0, 400_000, 10), 5))
    line = stridewise.refusal(1, np.zeros(400_000), *LEAST, "--segments", stridewise.other)
    assert "other.npy: segments[40000] is 5, but must be from 399990" in line


@pytest.mark.parametrize(
    "raw", [[], ["--dtype", "int64"], ["--dtype", "int64", "--shape", 500_000]]
)
def test_pipes_at_both_ends(stridewise, tmp_path, raw):
    keys = random_keys("i8", 500_000)
    data = keys.tobytes() if raw else saved(keys)
    command = stridewise.using(TMPDIR=str(tmp_path))
    done = command("sort", "/dev/stdin", "-o", "/dev/stdout", *LEAST, *raw, input=data)
    assert_array_equal(np.load(io.BytesIO(done.stdout)), np.sort(keys))
    assert not list(tmp_path.iterdir())


def test_a_field_of_raw_structs(stridewise):
    structs = random_keys("i4", (700_000, 3))
    flags = ["--dtype", "int32", "--offset", 4, "--stride", 12]
    result = in_pieces(stridewise, "sort", structs.tobytes(), *LEAST, *flags)
    assert_array_equal(result, np.sort(structs[:, 1]))


@pytest.mark.parametrize(("change", "words"), [(-1, "is truncated"), (1, "more bytes after")])
def test_a_pipe_that_ends_in_the_wrong_place_writes_nothing(stridewise, change, words):
    data = saved(np.zeros(400_000))
    data = data[:change] if change < 0 else data + b"x"
    done = stridewise("sort", "/dev/stdin", "-o", stridewise.target, *LEAST, input=data)
    assert (done.returncode, words in done.stderr.decode()) == (1, True)
    assert not list(stridewise.target.parent.iterdir())


@pytest.mark.parametrize("amount", ["10485760", "10m", "10MiB", "11MB", "0.01G", "10240K"])
def test_ways_to_write_the_cap(stridewise, amount):
    keys = np.arange(300_000)
    assert_array_equal(in_pieces(stridewise, "sort", keys[::-1], "--memory", amount), keys)


@pytest.mark.parametrize(
    ("amount", "words"),
    [("10MB", "the least is 10M"), ("-1", "the least is 10M")]
    + [(amount, "not an amount") for amount in ["G", "1 G", "1X", "1KM", "nan", "9999999T"]],
)
def test_a_bad_cap_is_a_wrong_call(stridewise, amount, words):
    assert words in stridewise.refusal(2, np.arange(3), f"--memory={amount}")


def test_options_that_do_not_suit_the_keys_are_a_wrong_call(stridewise):
    assert "unsigned" in stridewise.refusal(2, np.zeros(400_000), *LEAST, "--bits", "0:4")


def test_records_larger_than_the_cap(stridewise):
    records = np.zeros(2, [("key", "i4"), ("rest", "V3000000")])
    assert "too little memory" in stridewise.refusal(1, records, *LEAST, "--by", "key")


def test_the_folder_for_temporary_files(stridewise, tmp_path):
    line = stridewise.refusal(1, np.zeros(400_000), *LEAST, "--temp-dir", tmp_path / "absent")
    assert f"a temporary file in {tmp_path}/absent: cannot write: No such" in line


def test_progress_is_shown_only_on_a_terminal_and_then_wiped(stridewise):
    stridewise.apply("sort", random_keys("i8", 500_000), *LEAST)
    _, shown = stridewise.on_a_terminal("sort", stridewise.source, "-o", stridewise.target, *LEAST)
    steps = [(int(read), int(written)) for read, written in re.findall(r"(\d+)%.*?(\d+)%", shown)]
    assert steps == sorted(steps)
    assert len(set(steps)) > 10
    assert shown.endswith("\r\x1b[K")
    assert "\n" not in shown
    assert stridewise.on_a_terminal("sort", stridewise.source, "-o", stridewise.target) == (0, "")


@measures_memory
@pytest.mark.parametrize(
    ("array", "flags"),
    [
        (np.zeros(4, [("key", "i4"), ("rest", "V600000")]), ["sort", "--by", "key"]),
        (np.zeros(1 << 24, "u1"), ["top-k", "-k", 1]),
    ],
)
def test_the_stacks_of_many_threads_leave_room_within_a_limit(stridewise, array, flags):
    stridewise.write(array)
    line = [*flags, stridewise.source, "-o", stridewise.target]
    done = stridewise.using(OMP_NUM_THREADS="64")(
        *line, preexec_fn=limit(resource.RLIMIT_AS, 400 << 20)
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_pipe_that_must_wait_names_the_missing_folder(stridewise, tmp_path):
    line = ["sort", "/dev/stdin", "-o", "/dev/stdout", "--dtype", "uint8", *LEAST]
    done = stridewise.using(TMPDIR=str(tmp_path / "absent"))(*line, input=bytes(300_000))
    assert (done.returncode, done.stdout) == (1, b"")
    assert f"a temporary file in {tmp_path}/absent" in done.stderr.decode()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A file of 320 MiB, and its sorted keys."""
    path = tmp_path_factory.mktemp("large") / "keys.npy"
    order = np.arange(40 << 20)
    np.save(path, order * 1_000_003 % len(order))
    yield path, order
    path.unlink()


@measures_memory
def test_ten_times_a_cap_that_the_system_enforces(stridewise, large):
    path, expected = large
    done = stridewise.using(OMP_NUM_THREADS="1")(
        "sort", path, "-o", stridewise.target, preexec_fn=limit(resource.RLIMIT_DATA, 32 << 20)
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert np.array_equal(np.load(stridewise.target, "r"), expected)
    stridewise.target.unlink()


@measures_memory
@pytest.mark.parametrize(
    ("verb", "shape"), [("sort", "20971520"), ("argsort", "8000000"), ("argsort", "4000,2000")]
)
def test_the_process_stays_within_the_cap_unforced(stridewise, large, verb, shape):
    line = [verb, large[0], "-o", stridewise.target, "--memory", "32M"]
    line += ["--dtype", "int64", "--offset", "128", "--shape", shape, "--axis", "0"]
    assert stridewise.peak_bytes(*line) <= 32 << 20
    stridewise.target.unlink()


@measures_memory
def test_the_fields_of_a_record_are_not_copied_for_each_piece(stridewise):
    fields = [(f"f{i}", "u1") for i in range(30_000)]
    stridewise.write(npy_file(fields, (200,), bytes(200 * len(fields)), version=2))
    line = ["sort", stridewise.source, "-o", stridewise.target, "--by", "f0", *LEAST]
    assert stridewise.peak_bytes(*line) <= 32 << 20


def test_a_device_smaller_than_the_file_gets_pieces(stridewise, large, pocl):
    command = stridewise.using(**pocl, POCL_MEMORY_LIMIT="1")
    path, expected = large
    assert command.devices()["opencl:0"]["max_allocation_bytes"] < path.stat().st_size
    done = command("sort", path, "-o", stridewise.target, "--device", "opencl:0")
    assert (done.returncode, done.stderr) == (0, b"")
    assert np.array_equal(np.load(stridewise.target, "r"), expected)
    stridewise.target.unlink()


@pytest.mark.parametrize(
    ("room", "words"), [(1 << 20, "a temporary file in"), (3_200_064, "out.npy: cannot write")]
)
def test_a_full_disk_leaves_everything_as_it_was(stridewise, room, words):
    keys = random_keys("i8", 400_000)
    stridewise.target.write_bytes(b"earlier")
    line = stridewise.refusal(1, keys, *LEAST, preexec_fn=limit(resource.RLIMIT_FSIZE, room))
    assert words in line
    assert stridewise.target.read_bytes() == b"earlier"
    assert stridewise.source.read_bytes() == saved(keys)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_leaves_everything_as_it_was(stridewise, ending):
    stridewise.target.write_bytes(b"earlier")
    line = [stridewise.program, "sort", "/dev/stdin", "-o", stridewise.target, *LEAST]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)
    ) as process:
        # It has written several runs when it waits for the last key.
        process.stdin.write(saved(np.zeros(1_000_000))[:-8])
        process.stdin.flush()
        while fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4)) != bytes(4):
            time.sleep(0.01)
        process.send_signal(ending)
        assert process.wait() == -ending
    assert list(stridewise.target.parent.iterdir()) == [stridewise.target]
    assert stridewise.target.read_bytes() == b"earlier"
