"""Who may read an output and its temporary files, and when it is on the disk."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import working
from numpy.testing import assert_array_equal
from protection import SHARED_ACL, give, protection_of, set_attribute
from samples import saved

KEYS = np.arange(400_000)[::-1]
IN_PIECES = ["--memory", "10M"]


@pytest.fixture(params=["whole", "in pieces", "values", "indices", "counts"])
def write_target(request, stridewise):
    """Writes the target in each way that a command has."""
    source, target, other = stridewise.source, stridewise.target, stridewise.other
    line, first = {
        "whole": (["sort", "-o", target], 0),
        "in pieces": (["sort", "-o", target, *IN_PIECES], 0),
        "values": (["top-k", "-k", 1, "-o", target, "--indices", other], KEYS[0]),
        "indices": (["top-k", "-k", 1, "-o", other, "--indices", target], 0),
        "counts": (["unique", "-o", other, "--counts", target, *IN_PIECES], 1),
    }[request.param]

    def write(command=stridewise, **options):
        stridewise.write(KEYS)
        done = command(*line, source, **options)
        assert (done.returncode, done.stderr) == (0, b"")
        assert np.load(target)[0] == first

    return write


def expect_it_kept(path, write, *arguments):
    before = protection_of(path)
    write(*arguments)
    assert protection_of(path) == before


@pytest.mark.parametrize("mode", [0o640, 0o444, 0o7775])
def test_owner_group_and_mode_are_kept(stridewise, write_target, mode):
    stridewise.target.touch()
    give(stridewise.target, 4001, 4002, mode)
    expect_it_kept(stridewise.target, write_target)


def test_an_acl_and_attributes_are_kept(stridewise, write_target):
    stridewise.target.touch(0o600)
    set_attribute(stridewise.target, "system.posix_acl_access", SHARED_ACL)
    set_attribute(stridewise.target, "user.origin", b"sur\0vey")
    set_attribute(stridewise.target, "user.empty", b"")
    expect_it_kept(stridewise.target, write_target)


def test_a_file_without_an_acl_gets_none_from_its_folder(stridewise, write_target, tmp_path):
    stridewise.target.touch()
    stridewise.target.chmod(0o660)
    set_attribute(tmp_path, "system.posix_acl_default", SHARED_ACL)
    expect_it_kept(stridewise.target, write_target)


@pytest.mark.parametrize("folder", ["plain", "default ACL", "set-group-id"])
def test_a_new_file_is_like_any_other_in_its_folder(stridewise, write_target, tmp_path, folder):
    if folder == "default ACL":
        set_attribute(tmp_path, "system.posix_acl_default", SHARED_ACL)
    if folder == "set-group-id":
        give(tmp_path, 0, 4002, 0o2770)
    write_target(umask=0o027)
    subprocess.run(["touch", tmp_path / "model"], umask=0o027, check=True)
    assert protection_of(stridewise.target) == protection_of(tmp_path / "model")


def test_a_user_keeps_their_other_group_and_the_set_id_bits(stridewise, write_target, unprivileged):
    stridewise.target.touch()
    give(stridewise.target, 0, 4000, 0o6750)
    expect_it_kept(stridewise.target, write_target, stridewise.under(*unprivileged))


def test_a_link_leads_to_the_protection_of_its_file(stridewise):
    stridewise.other.touch()
    give(stridewise.other, 4001, 4002, 0o640)
    stridewise.target.symlink_to(stridewise.other)
    expect_it_kept(stridewise.other, stridewise.apply, "sort", np.array([2, 1]))
    assert_array_equal(np.load(stridewise.other), [1, 2])


def test_another_hard_link_keeps_the_old_file(stridewise):
    stridewise.write(np.array([2, 1]))
    stridewise.target.hardlink_to(stridewise.source)
    assert_array_equal(stridewise.apply("sort", np.array([2, 1])), [1, 2])
    assert_array_equal(np.load(stridewise.source), [2, 1])


def expect_an_early_refusal(command, words):
    """The input is missing, so any other complaint has come before the first read."""
    folder = command.target.parent
    before = {path: (path.read_bytes(), protection_of(path)) for path in folder.iterdir()}
    for line in (
        ["sort", "-o", command.target],
        ["top-k", "-k", 1, "-o", command.other, "--indices", command.target],
        ["unique", "-o", command.other, "--counts", command.target],
    ):
        done = command(*line, command.source)
        (said,) = done.stderr.decode().splitlines()
        assert (done.returncode, words in said) == (1, True), said
    assert {path: (path.read_bytes(), protection_of(path)) for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("owner", "group", "mode", "words"),
    [
        (4001, 4000, 0o660, "out.npy: cannot keep its owner and group"),
        (0, 4002, 0o640, "out.npy: cannot keep its owner and group"),
        (0, 0, 0o444, "out.npy: cannot write: Permission denied"),
    ],
)
def test_what_a_user_cannot_replace_is_refused(stridewise, unprivileged, owner, group, mode, words):
    stridewise.target.write_bytes(b"earlier")
    give(stridewise.target, owner, group, mode)
    expect_an_early_refusal(stridewise.under(*unprivileged), words)


@pytest.mark.parametrize(("name", "mode"), [("security.label", 0o600), ("user.unread", 0o200)])
def test_an_attribute_that_cannot_be_kept_is_refused(stridewise, unprivileged, name, mode):
    stridewise.target.touch(mode)
    set_attribute(stridewise.target, name, b"secret")
    expect_an_early_refusal(stridewise.under(*unprivileged), f"cannot keep its attribute {name}")


def test_a_bit_that_chmod_would_drop_is_refused(stridewise, unprivileged, tmp_path):
    give(tmp_path, 0, 4002, 0o2770)
    stridewise.target.touch()
    stridewise.target.chmod(0o2750)
    expect_an_early_refusal(stridewise.under(*unprivileged), "cannot keep its mode")


@pytest.mark.parametrize(("mode", "words"), [(0o300, "to sync it"), (0o500, "cannot write")])
def test_a_folder_must_be_readable_and_writable(stridewise, unprivileged, tmp_path, mode, words):
    tmp_path.chmod(mode)
    expect_an_early_refusal(stridewise.under(*unprivileged), words)


def test_a_mount_point_is_refused(stridewise):
    stridewise.target.write_bytes(b"earlier")
    mounted = ["sh", "-c", 'mount --bind "$0" "$0" && exec "$@"', stridewise.target]
    wrapper = working("files cannot be mounted", "unshare", "--mount", *mounted)
    expect_an_early_refusal(stridewise.under(*wrapper), "is a mount point")


def test_an_append_only_file_is_refused(stridewise):
    stridewise.target.write_bytes(b"earlier")
    script = 'chattr +a "$0" || exit; "$@"; status=$?; chattr -a "$0"; exit $status'
    wrapper = working("files cannot be made append-only", "sh", "-c", script, stridewise.target)
    expect_an_early_refusal(stridewise.under(*wrapper), "it is append-only")


def test_temporary_files_that_need_names_leave_none(stridewise, write_target, strace, tmp_path):
    # Where /proc seems to be missing, a nameless file is of no use.
    log = tmp_path / "log"
    write_target(
        stridewise.under(*strace, "-o", log, "-e", "inject=/access:error=ENOENT"), umask=0o22
    )
    assert "O_EXCL" in log.read_text()
    assert stridewise.target.stat().st_mode & 0o777 == 0o644
    assert not list(tmp_path.glob(".*"))


def test_temporary_files_are_private_while_they_are_written(stridewise, tmp_path):
    set_attribute(tmp_path, "system.posix_acl_default", SHARED_ACL)
    line = [stridewise.program, "sort", "-", "-o", stridewise.target, *IN_PIECES]
    with subprocess.Popen(line, stdin=subprocess.PIPE, umask=0) as process:
        # A pipe holds little, so it has written several runs when this returns.
        process.stdin.write(saved(np.zeros(1_000_000))[:-8])
        files = {}
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            if os.readlink(link).startswith(f"{tmp_path}/") and link.is_file():
                files[link.stat().st_ino] = link.stat().st_mode & 0o777
        process.stdin.write(bytes(8))
    assert process.returncode == 0
    assert list(files.values()) == [0o600, 0o600]


def test_file_and_folder_are_synced_round_the_rename(stridewise, write_target, strace, tmp_path):
    log = tmp_path / "log"
    write_target(stridewise.under(*strace, "-o", log, "-y", "-e", "trace=fsync,/^rename"))
    calls = log.read_text().splitlines()
    steps = "".join(
        "r" if call.startswith("rename") else "D" if f"<{tmp_path}>" in call else "f"
        for call in calls
    )
    assert steps in ("frfD", "ffrrfDfD")
    assert all(call.endswith("= 0") for call in calls)


@pytest.mark.parametrize(
    ("call", "words", "replaced"),
    [
        ("fsync:when=1", "cannot write", False),
        ("fchmod", "cannot keep its mode", False),
        ("/^rename", "cannot write", False),
        ("fsync:when=2", "may not be on the disk", True),
        ("fsync:when=3", "may not be on the disk", True),
    ],
)
def test_an_error_of_the_disk_is_a_failure(stridewise, strace, call, words, replaced):
    stridewise.target.write_bytes(b"earlier")
    stridewise.target.chmod(0o640)
    failing = stridewise.under(*strace, "-e", f"inject={call}:error=EIO")
    assert f"{words}: Input/output error" in failing.refusal(1, np.arange(3))
    assert (stridewise.target.read_bytes() != b"earlier") == replaced


def test_neither_output_appears_if_the_folder_has_room_for_one_name(stridewise, strace):
    failing = stridewise.under(*strace, "-e", "inject=linkat:when=2:error=ENOSPC")
    line = failing.refusal(1, np.arange(3), "-k", 1, "--indices", stridewise.other, verb="top-k")
    assert "other.npy: cannot write" in line
