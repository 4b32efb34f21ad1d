import functools
import operator

import numpy as np
import pytest
from conftest import measures_memory
from numpy.testing import assert_array_equal
from samples import npy_file, saved

PERSON = np.dtype(
    [
        ("name", "U3"),
        ("age", "u1"),
        ("tag", "S2"),
        (("Height in cm", "height"), ">f4"),
        ("grid", "<i2", (2, 3)),
        ("born", ">M8[D]"),
        ("home", [("zone", "?"), ("pair", [("x", "i1")], (2,)), ("place", [("x", ">i2")])]),
        ("wide", np.longdouble),
        ("wave", ">c8"),
    ],
    align=True,
)


def field(records, name):
    return functools.reduce(operator.getitem, name.split("."), records)


def random_records(dtype, shape, keys):
    """Every byte is random, padding too, except that the key fields have many ties."""
    random = np.random.default_rng(2)
    noise = bytearray(random.bytes(np.prod(shape) * np.dtype(dtype).itemsize))
    records = np.frombuffer(noise, dtype).reshape(shape)
    for name in keys:
        column = field(records, name)
        column[...] = random.integers(-300, 300, shape) // 100 * 100
        if column.dtype.kind in "fM":
            column[random.random(shape) < 0.1] = np.nan if column.dtype.kind == "f" else "NaT"
    return records


def check(stridewise, records, order, *flags, axis=-1, file=None):
    file = file or records
    flags = [*flags, "--axis", axis]
    assert_array_equal(stridewise.apply("argsort", file, *flags), order, strict=True)
    result = stridewise.apply("sort", file, *flags)
    assert result.dtype == records.dtype
    whole = f"V{records.itemsize}"
    assert_array_equal(result.view(whole), np.take_along_axis(records.view(whole), order, axis))


def stable_order(records, names, axis=-1):
    keys = [field(records, name) for name in reversed(names)]
    return np.lexsort([key.astype(key.dtype.newbyteorder("=")) for key in keys], axis)


@pytest.mark.parametrize("by", ["age", "born", "home.place.x", "height,age", "home.zone,wave,born"])
def test_whole_records_move_byte_for_byte(stridewise, device, by):
    names = by.split(",")
    records = random_records(PERSON, 5000, names)
    check(stridewise, records, stable_order(records, names), "--by", by, "--device", device)


@pytest.mark.parametrize("fortran", [False, True])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_packed_records_along_any_axis(stridewise, device, fortran, axis):
    records = random_records("u1,>f8,i2", (20, 3, 40), ["f1", "f2"])
    records = records.T if fortran else records
    order = stable_order(records, ["f2", "f1"], axis)
    check(stridewise, records, order, "--by", "f2,f1", "--device", device, axis=axis)


@pytest.mark.parametrize(
    ("flags", "signs"),
    [
        (["--by", "f0,f1:desc"], (1, -1)),
        (["--by", "f0,f1", "--descending"], (-1, -1)),
        (["--by", "f0,f1:asc", "--descending"], (-1, 1)),
        (["--by", "f0:desc"], (-1, 0)),
    ],
)
def test_each_field_has_a_direction(stridewise, flags, signs):
    records = random_records("i4,i2", 300, ["f0", "f1"])
    order = np.lexsort([signs[1] * records["f1"], signs[0] * records["f0"]])
    check(stridewise, records, order, *flags)


def test_options(stridewise):
    records = np.array([(1, 0x21), (np.nan, 0x12), (1, 0x20)], "f4,u1")
    check(stridewise, records, np.array([1, 2, 0]), "--by", "f0,f1", "--nans", "first")
    check(stridewise, records, np.array([1, 0, 2]), "--by", "f1", "--bits", "4:8")
    assert stridewise.apply("argsort", records, "--by", "f0", "--index-type", "int32").dtype == "i4"


@pytest.mark.parametrize("shape", [(0,), (3, 0)])
def test_no_records(stridewise, device, shape):
    result = stridewise.apply("sort", np.zeros(shape, "i4,f4"), "--by", "f1,f0", "--device", device)
    assert (result.shape, result.dtype) == (shape, np.dtype("i4,f4"))


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("größe", (1, 0)),
        ("größe", (3, 0)),
        ("身長 🙂", (3, 0)),
        ('it\'s "a\\b"\t\x7f\u200b\U000e0001', (1, 0)),
        ("a.b:c", (2, 0)),
        ("long" * 30, (1, 0)),
    ],
)
def test_any_name(stridewise, name, version):
    records = np.array([(0, 2), (1, 1)], [("a", "u1"), (name, "i4")])
    check(stridewise, records, np.array([1, 0]), "--by", name, file=saved(records, version))


def test_a_title_names_its_field_too(stridewise):
    dtype = [(((1, "),"), "a"), "u1"), (("The key", "b"), [("c", "i4")])]
    records = np.array([(0, (2,)), (1, (1,))], dtype)
    check(stridewise, records, np.array([1, 0]), "--by", "The key.c")


def test_arrays_of_arrays_and_fields_of_no_size(stridewise):
    dtype = [("a", ("i2", (2,)), (3,)), ("b", "i4", (0,)), ("c", []), ("key", "i2")]
    records = random_records(dtype, 50, ["key"])
    check(stridewise, records, stable_order(records, ["key"]), "--by", "key")


def test_a_header_from_python_2(stridewise):
    file = npy_file("[(u'a', '|u1', (2L,)), (u'b', '|u1')]", "(2L,)", bytes([1, 1, 9, 2, 2, 8]))
    assert stridewise.apply("sort", file, "--by", "b").tobytes() == bytes([2, 2, 8, 1, 1, 9])


def test_spellings_that_only_other_writers_use(stridewise):
    descr = "[('a\tb', 'B', 2), (('t', 'n',), '?',), ('', [('k', 'uint8')])]"
    file = npy_file(descr, (2,), bytes([1, 1, 1, 9, 2, 2, 0, 8]))
    for by in ["t", ".k"]:
        assert_array_equal(stridewise.apply("argsort", file, "--by", by), [1, 0])


def test_the_deepest_nesting(stridewise):
    file = npy_file("[('a', " * 32 + "'|u1'" + ")]" * 32, (2,), b"\2\1")
    assert stridewise.apply("sort", file, "--by", ".".join("a" * 32)).tobytes() == b"\1\2"


@measures_memory
def test_a_header_is_not_copied_for_each_level(stridewise):
    descr = "[('a', " * 31 + f"[('key', '|u1'), ('{'x' * 10**6}', '|u1')]" + ")]" * 31
    stridewise.write(npy_file(descr, version=2))
    line = ["sort", stridewise.source, "-o", stridewise.target, "--by", "a." * 31 + "key"]
    assert stridewise.peak_bytes(*line) <= 32 << 20


def test_long_names_are_cut_short_in_a_message(stridewise):
    records = np.zeros(1, [("é" * 9000, [("a", "u1")])])
    assert stridewise.refusal(2, records, "--by", "x").endswith("are " + "é" * 40 + "....a")


@pytest.mark.parametrize(
    ("name", "version"), [("a", 1), ("身長", 3), ("a" * 70000, 2)], ids=list("132")
)
def test_the_output_has_the_oldest_version_that_will_do(stridewise, name, version):
    stridewise.write(saved(np.zeros(1, [(name, "u1"), ("key", "u1")]), (3, 0)))
    written = stridewise("sort", stridewise.source, "-o", "/dev/stdout", "--by", "key").stdout
    assert (written[6], len(written) % 64, written[-3:]) == (version, 2, b"\n\0\0")


def test_a_header_too_long_for_version_1(stridewise):
    records = random_records([(f"field{i}", "i1") for i in range(4000)], 9, ["field3999"])
    assert len(stridewise.refusal(2, saved(records, (2, 0)), "--by", "x")) < 1000
    done = stridewise("sort", stridewise.source, "-o", stridewise.target, "--by", "field3999")
    assert done.returncode == 0
    result = np.load(stridewise.target, max_header_size=1 << 20)
    assert result.tobytes() == records[stable_order(records, ["field3999"])].tobytes()


@pytest.mark.parametrize(
    ("by", "words"),
    [
        ("age,weight", "has no field 'weight'"),
        ("home.pair.x", "has no field 'home.pair.x'"),
        ("grid", "holds arrays"),
        ("home", "holds records"),
        ("wide", "holds long double"),
    ],
)
def test_a_field_that_is_no_key_gets_a_list_of_those_that_are(stridewise, by, words):
    line = stridewise.refusal(2, np.zeros(2, PERSON), "--by", by)
    assert words in line
    assert line.endswith("are name, age, tag, height, born, home.zone, home.place.x, wave")


@pytest.mark.parametrize(
    ("dtype", "flags", "words"),
    [
        ("f4", ["--by", "a"], "holds float32, not records"),
        ("u1,u1", ["--by", "f0,"], "is not a list of fields"),
        ("u1,u1", ["--by", "f0,f1", "--bits", "0:4"], "--bits needs one key"),
        ([("a\nb", "u1")], ["--by", "c\nd"], "no field 'c?d'"),
    ],
)
def test_a_wrong_call_exits_with_2(stridewise, dtype, flags, words):
    assert words in stridewise.refusal(2, np.zeros(2, dtype), *flags)
