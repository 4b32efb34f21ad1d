""".npz archives as the input."""

import io
import zipfile

import numpy as np
import pytest
from conftest import measures_memory
from numpy.testing import assert_array_equal
from samples import npy_file, random_keys, saved

KEYS = random_keys("f4", 3000)


def archive(save=np.savez, **arrays):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as whole:
        for name, data in members:
            whole.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_every_command_reads_the_only_array(stridewise, save):
    keys = np.asfortranarray(np.random.default_rng(0).integers(99, size=(40, 50)).astype(">i4"))
    file = archive(save, keys=keys)
    assert_array_equal(stridewise.apply("sort", file), np.sort(keys))
    assert_array_equal(stridewise.apply("argsort", file), np.argsort(keys, kind="stable"))
    assert_array_equal(stridewise.apply("unique", file), np.unique(keys))
    assert_array_equal(stridewise.apply("top-k", file, "-k", 1)[:, 0], keys.max(1))
    assert stridewise.apply("quantile", file, "-q", 0.5) == np.median(keys)
    assert stridewise.apply("sort", archive(save, none=keys[:0])).shape == (0, 50)


def test_an_array_is_sorted_in_pieces(stridewise):
    keys = random_keys("u8", 400_000)
    file = archive(np.savez_compressed, keys=keys)
    assert "/absent" in stridewise.refusal(1, file, "--memory", "10M", "--temp-dir", "/absent")
    assert_array_equal(stridewise.apply("sort", file, "--memory", "10M"), np.sort(keys))


def test_member_names_one_of_several(stridewise):
    file = archive(x=KEYS, größe=np.array([2, 1]), objects=np.array([None]))
    for name in "größe", "größe.npy":
        assert stridewise.apply("sort", file, "--member", name).tolist() == [1, 2]
    assert stridewise.refusal(2, file).endswith("needs --member; its arrays are x, größe, objects")
    assert "no array 'y'; its arrays are x," in stridewise.refusal(2, file, "--member", "y")
    line = stridewise.refusal(1, file, "--member", "objects")
    assert "member 'objects': holds pickled" in line
    assert "is not a .npz archive" in stridewise.refusal(2, KEYS, "--member", "x")
    many = archive(**{f"array_{i}": KEYS[:1] for i in range(500)})
    assert stridewise.refusal(2, many).endswith(", ...")


def test_other_members_are_passed_over(stridewise):
    others = [("README", b"keys"), ("data/", b""), ("__MACOSX/data/._x.npy", b"\0\5")]
    file = zipped([*others, ("data/x.npy", saved(KEYS))])
    assert_array_equal(stridewise.apply("sort", file), np.sort(KEYS))
    assert "has no .npy file" in stridewise.refusal(1, zipped(others))


def test_standard_input_may_be_an_archive_but_not_through_a_pipe(stridewise):
    stridewise.write(archive(x=KEYS))
    with stridewise.source.open("rb") as file:
        done = stridewise("sort", "-", "-o", "-", stdin=file)
    assert_array_equal(np.load(io.BytesIO(done.stdout)), np.sort(KEYS))
    done = stridewise("sort", "-", "-o", "-", input=archive(x=KEYS))
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"not from a pipe" in done.stderr


@pytest.mark.parametrize("verb", [["sort"], ["argsort"], ["unique"], ["top-k", "-k", 1]])
def test_an_archive_is_never_replaced(stridewise, verb):
    stridewise.write(file := archive(x=KEYS))
    stridewise.other.symlink_to(stridewise.source)
    for output in stridewise.source, stridewise.other:
        done = stridewise(*verb, stridewise.source, "-o", output)
        assert (done.returncode, stridewise.source.read_bytes()) == (2, file)
        assert b"is the input, which would be lost" in done.stderr


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_what_cannot_be_read_is_named(stridewise):
    member = [("x.npy", saved(KEYS))]
    encrypted = bytearray(zipped(member))
    encrypted[encrypted.rindex(b"PK\1\2") + 8] |= 1
    for words, file, flags in [
        ("empty, damaged or cut short", archive(x=KEYS)[:-30], []),
        ("empty, damaged or cut short", archive(), []),
        ("is encrypted", bytes(encrypted), []),
        ("another way than NumPy's", zipped(member, zipfile.ZIP_LZMA), []),
        ("more than once", zipped(member * 2), ["--member", "x"]),
        ("is truncated", zipped([("x.npy", saved(KEYS)[:-1])]), []),
        ("more bytes after", zipped([("x.npy", saved(KEYS) + b"?")]), []),
    ]:
        assert words in stridewise.refusal(1, file, *flags)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_changed_byte_gives_the_same_result_or_one_line(stridewise, save):
    keys = np.arange(20, 0, -1, dtype="i2")
    clean = archive(save, x=keys)
    refused = 0
    for place in range(0, len(clean), 3):
        stridewise.write(clean[:place] + bytes([clean[place] ^ 0x91]) + clean[place + 1 :])
        done = stridewise("sort", stridewise.source, "-o", "-")
        if done.returncode == 0:
            assert_array_equal(np.load(io.BytesIO(done.stdout)), keys[::-1], strict=True)
        else:
            assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (1, b"", 1)
            refused += 1
    assert refused > 30


@measures_memory
def test_no_memory_is_taken_on_an_archives_word(stridewise):
    file = bytearray(zipped([("x.npy", npy_file(shape=(4 * 10**9,), data=bytes(10**6)))]))
    for header, offset in (b"PK\3\4", 22), (b"PK\1\2", 24):
        at = file.index(header) + offset
        file[at : at + 4] = (4 * 10**9 + 128).to_bytes(4, "little")
    assert "damaged" in stridewise.refusal(1, bytes(file))
    watched = stridewise.under("sh", "-c", 'ulimit -d 200000; exec "$@"', "sh")
    assert "damaged" in watched.refusal(1, bytes(file))
