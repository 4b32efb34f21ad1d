"""Runs the command that STRIDEWISE_MPI names, through MPIEXEC."""

import os
import re
import shlex
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from protection import SHARED_ACL, give, protection_of, set_attribute
from samples import npy_file, random_keys, write_hollow

pytestmark = pytest.mark.skipif("STRIDEWISE_MPI" not in os.environ, reason="this build has no MPI")


def across(command, ranks, *arguments, before=""):
    """`before` is shell code for each rank to run first."""
    line = [*command.wrapper, os.environ["MPIEXEC"], "-n", ranks]
    line += ["sh", "-c", f'{before}\nexec "$0" "$@"']
    line += [os.environ["STRIDEWISE_MPI"], *arguments]
    # Open MPI leaks, from modules that it has unloaded before LeakSanitizer can name them.
    environment = command.environment | {"LSAN_OPTIONS": "detect_leaks=0"}
    return subprocess.run(
        list(map(str, line)), capture_output=True, text=True, env=environment, timeout=300
    )


def sort(command, ranks, *flags, **options):
    return across(command, ranks, "sort", command.source, "-o", command.target, *flags, **options)


def wrapping(rank, *wrapper):
    """For `before`: starts one rank through another program."""
    own = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
    return f'[ "{own}" != {rank} ] || exec {shlex.join(map(str, wrapper))} "$0" "$@"\n'


def expect_the_file_of_one_process(command, ranks, array, *flags):
    command.apply("sort", array, *flags)
    expected = command.target.read_bytes()
    command.target.unlink()
    done = sort(command, ranks, *flags)
    assert done.returncode == 0, done.stderr
    assert command.target.read_bytes() == expected
    assert set(command.target.parent.iterdir()) == {command.source, command.target}


def complaint(done, status):
    """The one line that is ours, and not the launcher's."""
    assert done.returncode == status
    (line,) = [line for line in done.stderr.splitlines() if line.startswith("stridewise-mpi: ")]
    return line


@pytest.mark.parametrize(
    ("ranks", "dtype", "size", "flags"),
    [
        (1, "i8", 1000, []),
        (2, ">f4", 300_001, ["--descending", "--nans", "first"]),
        (3, "u2", 100_000, ["--bits", "2:7"]),
        (3, "f8", 0, []),
        (2, "i4", (), []),
        (8, "c8", 50_003, []),
        (8, "M8[s]", 5, []),
    ],
)
def test_numbers(stridewise, ranks, dtype, size, flags):
    keys = random_keys(dtype, size)
    expect_the_file_of_one_process(stridewise, ranks, keys, *flags, "--device", "cpu")


def test_four_ranks_share_a_device_and_sort_records(stridewise, device):
    records = np.zeros(50_000, [("row", "u4"), ("zone", ">i2"), ("depth", "f4")])
    records["row"] = np.arange(len(records))
    records["zone"] = random_keys("i2", len(records), spread=4)
    records["depth"] = random_keys("f4", len(records), spread=50)[::-1]
    flags = ["--by", "zone:desc,depth", "--device", device]
    expect_the_file_of_one_process(stridewise, 4, records, *flags)


def test_the_output_may_be_the_input(stridewise):
    stridewise.write(np.arange(1000)[::-1])
    assert across(stridewise, 3, "sort", stridewise.source, "-o", stridewise.source).returncode == 0
    assert_array_equal(np.load(stridewise.source), np.arange(1000))


@pytest.mark.parametrize(
    ("flags", "devices"),
    [([], "010"), (["--device", "opencl"], "010"), (["--device", "opencl:1"], "111")],
)
def test_ranks_take_the_gpus_in_turn(stridewise, pocl, fake_driver, flags, devices):
    command = stridewise.using(
        **pocl, **fake_driver, FAKE_DRIVER="gpu", POCL_DEVICES="pthread pthread"
    )
    command = command.using(CUDA_VISIBLE_DEVICES="", STRIDEWISE_DEVICE="")
    command.write(np.zeros(0))
    done = sort(command, 3, "--verbose", *flags)
    assert done.returncode == 0
    used = dict(re.findall(r"rank (\d) uses opencl:(\d)", done.stderr))
    assert used == dict(zip("012", devices, strict=True))


@pytest.mark.parametrize(
    ("data", "flags", "status", "words"),
    [
        (npy_file(shape=(10**15,), data=b"123"), [], 1, "is truncated"),
        (np.zeros((2, 2)), [], 1, "has 2 axes, but stridewise-mpi needs 1"),
        (np.zeros(9), ["--bits", "0:4"], 2, "bits needs unsigned keys"),
        (np.zeros(9), ["--device", "cuda:99"], 2, "cuda:99"),
        (np.zeros(9), ["--axis", "0"], 2, "see stridewise-mpi --help"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_is_one_line(stridewise, data, flags, status, words):
    stridewise.write(data)
    assert words in complaint(sort(stridewise, 3, *flags), status)
    assert list(stridewise.source.parent.iterdir()) == [stridewise.source]


@pytest.mark.parametrize("stale", [np.arange(12), np.arange(8.0)], ids=["length", "type"])
def test_ranks_that_see_different_inputs_write_nothing(stridewise, stale):
    stridewise.write(np.arange(8))
    np.save(stridewise.other, stale)
    swap = (
        f'[ "${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}" = 0 ] || set -- sort {stridewise.other} -o "$4"'
    )
    assert "on rank 1: the input has another length" in complaint(
        sort(stridewise, 2, before=swap), 1
    )
    assert not stridewise.target.exists()


def test_pipes_are_refused(stridewise):
    stridewise.write(np.arange(9))
    os.mkfifo(stridewise.other)
    for source, target in (
        (stridewise.other, stridewise.target),
        (stridewise.source, stridewise.other),
    ):
        done = across(stridewise, 2, "sort", source, "-o", target)
        assert "other.npy: must be a plain file" in complaint(done, 1)


def test_a_write_that_fails_on_one_rank_leaves_the_old_file(stridewise):
    stridewise.write(np.arange(3 << 20)[::-1])
    stridewise.target.write_bytes(b"earlier")
    # Only the last rank writes beyond 20 MiB. The shell counts in 512 bytes.
    done = sort(stridewise, 3, "--device", "cpu", before="ulimit -f 40960")
    assert "on rank 2: " in complaint(done, 1)
    assert stridewise.target.read_bytes() == b"earlier"
    assert set(stridewise.target.parent.iterdir()) == {stridewise.source, stridewise.target}


@pytest.fixture(params=["one host", "apart"])
def hosts(request):
    """For `before`. A rank with fewer privileges cannot see the first one's open files, as if it
    were on another host."""
    if request.param == "one host":
        return ""
    return wrapping(1, *request.getfixturevalue("unprivileged"))


def test_a_replaced_file_keeps_its_protection(stridewise, hosts):
    stridewise.write(np.arange(9)[::-1])
    stridewise.target.touch()
    give(stridewise.target, 4001, 4002, 0o6640)
    set_attribute(stridewise.target, "system.posix_acl_access", SHARED_ACL)
    set_attribute(stridewise.target, "user.origin", b"survey")
    before = protection_of(stridewise.target)
    done = sort(stridewise, 2, "--device", "cpu", before=hosts)
    assert done.returncode == 0, done.stderr
    assert_array_equal(np.load(stridewise.target), np.arange(9))
    assert protection_of(stridewise.target) == before
    assert set(stridewise.target.parent.iterdir()) == {stridewise.source, stridewise.target}


def test_a_file_whose_owner_cannot_be_kept_is_refused(stridewise, unprivileged):
    stridewise.write(np.arange(9))
    stridewise.target.write_bytes(b"earlier")
    give(stridewise.target, 4001, 4000, 0o660)
    # The sort itself would refuse these bits.
    done = sort(stridewise.under(*unprivileged), 2, "--device", "cpu", "--bits", "0:4")
    assert "cannot keep its owner" in complaint(done, 1)
    assert stridewise.target.read_bytes() == b"earlier"


def test_the_name_that_ranks_share_is_private(stridewise, strace, unprivileged, tmp_path):
    stridewise.write(np.arange(9))
    set_attribute(tmp_path, "system.posix_acl_default", SHARED_ACL)
    log = tmp_path / "log"
    spy = wrapping(0, *strace, "-o", log, "-e", "trace=%%stat")
    done = sort(stridewise, 2, "--device", "cpu", before=spy + wrapping(1, *unprivileged))
    assert done.returncode == 0, done.stderr
    assert re.findall(r"/\.stridewise-\d+.*S_IFREG\|(\d+)", log.read_text()) == ["0600"]


def test_a_killed_first_rank_leaves_no_file(stridewise, strace, hosts):
    if hosts and "Open" not in subprocess.getoutput(f"{os.environ['MPIEXEC']} --version"):
        pytest.skip("only Open MPI is known to ask the other ranks to end before it kills them")
    stridewise.write(np.arange(9))
    kill = wrapping(0, *strace, "-e", "inject=fsync:signal=KILL")
    assert sort(stridewise, 2, "--device", "cpu", before=hosts + kill).returncode == 128 + 9
    assert list(stridewise.source.parent.iterdir()) == [stridewise.source]


def test_a_rename_that_may_not_be_on_the_disk_is_a_failure(stridewise, strace, tmp_path):
    stridewise.write(np.arange(9))
    failing = wrapping(0, *strace, "-P", tmp_path, "-e", "inject=fsync:error=EIO")
    done = sort(stridewise, 2, "--device", "cpu", before=failing)
    assert "may not be on the disk" in complaint(done, 1)


def test_the_name_of_another_format_is_refused(stridewise):
    stridewise.target = stridewise.target.with_suffix(".csv")
    assert "is .npy and not .csv" in complaint(sort(stridewise, 1), 2)


def test_a_part_that_cannot_fit_in_memory_is_refused(stridewise):
    write_hollow(stridewise.source, 1 << 43)
    assert "its part needs more than" in complaint(sort(stridewise, 2, "--device", "cpu"), 1)


def test_unique_is_left_to_the_other_command(stridewise):
    done = across(stridewise, 2, "unique", stridewise.source, "-o", stridewise.target)
    assert "use stridewise unique" in complaint(done, 2)


def test_help_is_printed_once(stridewise):
    done = across(stridewise, 2, "--help")
    assert (done.returncode, done.stdout.count("Start it with mpirun")) == (0, 1)
