"""Fixed-width strings as keys, and bfloat16 that NumPy saved as voids."""

import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import npy_file, saved


def random_strings(dtype, shape):
    """With shared prefixes, zeros inside, and letters whose bytes differ in order by byte order."""
    dtype = np.dtype(dtype)
    letter = np.dtype(dtype.byteorder + "u4" if dtype.kind == "U" else "u1")
    alphabet = [0, 97, 98, 255] + ([256, 0x1F600] if dtype.kind == "U" else [])
    letters = np.random.default_rng(0).choice(alphabet, (*shape, dtype.itemsize // letter.itemsize))
    letters[::2, ..., :-1] = 97
    return letters.astype(letter).view(dtype)[..., 0]


@pytest.mark.parametrize("dtype", ["S1", "S3", "S8", "S15", "<U1", "<U5", ">U3"])
def test_strings_have_numpys_order(stridewise, dtype):
    keys = random_strings(dtype, (300, 4))
    assert_array_equal(stridewise.apply("sort", keys, "--axis", 0), np.sort(keys, 0), strict=True)
    assert_array_equal(stridewise.apply("argsort", keys.T), np.argsort(keys.T, kind="stable"))
    assert_array_equal(stridewise.apply("sort", keys, "--descending"), np.sort(keys)[:, ::-1])


def test_strings_are_sorted_in_pieces(stridewise):
    keys, least = random_strings("<U3", (150_000,)), ["--memory", "10M"]
    assert "/absent" in stridewise.refusal(1, keys, *least, "--temp-dir", "/absent")
    assert_array_equal(stridewise.apply("sort", keys, *least), np.sort(keys))
    assert_array_equal(stridewise.apply("argsort", keys, *least), np.argsort(keys, kind="stable"))


def test_a_string_is_a_key_of_records(stridewise):
    people = np.array([("Eve", 31), ("Bo", 52), ("Eve", 8)], [("name", "U3"), ("age", "u1")])
    found = stridewise.apply("sort", people, "--by", "name:desc,age")
    assert found.tolist() == [("Eve", 8), ("Eve", 31), ("Bo", 52)]


def test_the_longest_strings(stridewise):
    keys = random_strings("<U16384", (6,))
    assert_array_equal(stridewise.apply("sort", keys), np.sort(keys))
    assert "limit of 65,536 bytes" in stridewise.refusal(1, npy_file("'|S2000000000'", (0,)))


def test_what_needs_numbers_refuses_strings(stridewise):
    keys = np.array(["b", "a"])
    for verb, flags in ("unique", []), ("top-k", ["-k", 1]), ("quantile", ["-q", 0.5]):
        assert "holds strings" in stridewise.refusal(1, keys, *flags, verb=verb)
    assert "--bits" in stridewise.refusal(2, keys, "--bits", "0:4")
    assert "holds strings, not records" in stridewise.refusal(2, keys, "--by", "name")


def as_voids(numbers):
    return (np.float32(numbers).view("u4") >> 16).astype("u2").view("V2")


VOIDS = as_voids([2, -1, 0.5, 2])
BFLOAT16 = ["--dtype", "bfloat16"]


def test_voids_are_bfloat16_if_the_call_says_so(stridewise):
    assert "if they are bfloat16, pass --dtype bfloat16" in stridewise.refusal(1, VOIDS)
    archive = io.BytesIO()
    np.savez_compressed(archive, VOIDS)
    # ml_dtypes gives them a byte order.
    for file in saved(VOIDS), saved(VOIDS).replace(b"|V2", b"<V2"), archive.getvalue():
        for verb, flags, expected in [
            ("sort", [], as_voids([-1, 0.5, 2, 2])),
            ("unique", [], as_voids([-1, 0.5, 2])),
            ("top-k", ["-k", 1], as_voids([2])),
            ("argsort", [], np.array([1, 2, 0, 3])),
            ("quantile", ["-q", 0.5], np.float32(1.25)),
        ]:
            assert_array_equal(
                stridewise.apply(verb, file, *flags, *BFLOAT16), expected, strict=True
            )


def test_voids_and_raw_bfloat16_may_both_come_through_a_pipe(stridewise):
    for file in saved(VOIDS), VOIDS.tobytes():
        done = stridewise("argsort", "-", "-o", "-", *BFLOAT16, input=file)
        assert np.load(io.BytesIO(done.stdout)).tolist() == [1, 2, 0, 3]


def test_dtype_changes_the_type_of_no_other_file(stridewise):
    for keys in np.zeros(2, "f2"), np.zeros(2, "S2"), np.zeros(2, "V4"), np.zeros(2, "u1,u1"):
        line = stridewise.refusal(1, keys, *BFLOAT16, verb="argsort")
        assert "is a .npy file, not raw binary" in line
    assert "not raw binary" in stridewise.refusal(1, VOIDS, "--dtype", "float16")
    assert len(stridewise.apply("argsort", VOIDS, *BFLOAT16, "--offset", 0)) == 64 + 4
