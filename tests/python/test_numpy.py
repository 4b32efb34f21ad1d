import array
import tracemalloc

import numpy as np
import pytest
from kinds import need
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal

import stridewise as sw


@pytest.fixture(params=["cpu", "cuda:0", "opencl:0"])
def device(request):
    need(request.param)
    return request.param


def test_strided_inputs_are_not_copied():
    x = np.zeros((500, 1000), [("gap", "u1"), ("value", "f4")])["value"][::-1, ::2]
    x.flags.writeable = False
    out = np.empty(x.shape, x.dtype)
    tracemalloc.start()
    sw.sort(x, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 50


def test_zero_and_negative_strides(device):
    assert_array_equal(sw.argsort(np.broadcast_to(7, 3), device=device), [0, 1, 2])
    assert_array_equal(sw.argsort(np.array([9, 4, 7, 1])[::-1], device=device), [0, 2, 1, 3])
    assert_array_equal(sw.sort(np.array([[1, 3], [2, 0]]).T, None, device=device), [0, 1, 2, 3])
    slots = np.full(6, 9)
    sw.sort([3, 1, 2], out=slots[::2], device=device)
    assert_array_equal(slots, [1, 9, 2, 9, 3, 9])


@pytest.mark.parametrize("order", "<>")
def test_records_sort_by_their_own_field(device, order):
    dtype = [("name", "U2"), ("z", order + "f8")]
    records = np.array([("c", 3), ("a", 1), ("b", 2)], dtype)
    sw.sort_by_key(records["z"], records, device=device)
    assert records.tolist() == [("a", 1), ("b", 2), ("c", 3)]
    assert_array_equal(
        sw.take_along_axis(records, [2, 0], device=device), records[[2, 0]], strict=True
    )


@pytest.mark.parametrize("dtype", ["M8[D]", ">m8[ms]"])
def test_nat_sorts_as_nan_does(device, dtype):
    x = np.array([5, np.iinfo(np.int64).min, -2]).astype(dtype)
    assert_array_equal(sw.sort(x, device=device), x[[2, 0, 1]], strict=True)
    assert_array_equal(sw.argsort(x, descending=True, device=device), [0, 2, 1])
    assert_array_equal(sw.argsort(x, nans="first", device=device), [1, 2, 0])
    assert_array_equal(sw.scan(x, "min", device=device), x[[0, 1, 1]], strict=True)


def test_bfloat16():
    x = np.array([2, np.nan, -1.5], pytest.importorskip("ml_dtypes").bfloat16)
    assert sw.sort(x).tobytes() == x[[2, 0, 1]].tobytes()
    assert_array_equal(sw.reduce(x[::2], "sum"), np.float32(0.5), strict=True)


@pytest.mark.parametrize("dtype", ["<i4", ">i4"])
def test_read_only_arrays_are_inputs_only(device, dtype):
    x = np.array([2, 1], dtype)
    x.flags.writeable = False
    assert_array_equal(sw.sort(x, device=device), [1, 2])
    with pytest.raises(ValueError, match="out is read-only"):
        sw.sort(x, out=x, device=device)
    keys = np.array([2, 1])
    with pytest.raises(ValueError, match="values is read-only"):
        sw.sort_by_key(keys, x, device=device)
    assert_array_equal([keys, x], [[2, 1], [2, 1]])


@pytest.mark.parametrize("dtype", ["<i4", ">i4"])
def test_an_output_that_overlaps_itself_is_refused_before_anything_is_written(device, dtype):
    keys = np.array([2, 1])
    with pytest.raises(ValueError, match="overlap"):
        sw.sort_by_key(keys, as_strided(np.zeros(1, dtype), (2,), (0,)), device=device)
    assert_array_equal(keys, [2, 1])


@pytest.mark.parametrize("dtype", ["<i8", ">i8"])
def test_outputs_that_overlap_each_other_are_refused(device, dtype):
    x = np.array([9, 8, 7, 6], dtype)
    with pytest.raises(ValueError, match="overlap"):
        sw.sort_by_key(x[:-1], x[1:], device=device)
    with pytest.raises(ValueError, match="overlap"):
        sw.sort_by_key(x, x.view("<i4")[::2], device=device)
    with pytest.raises(ValueError, match="overlap"):
        sw.sort_with_indices(x, out=(x, x), device=device)
    assert_array_equal(x, [9, 8, 7, 6])
    table = x.reshape(2, 2)
    sw.sort_by_key(table[:, 1], table, device=device)
    assert_array_equal(x, [7, 6, 9, 8])


@pytest.mark.parametrize("dtype", ["<i4", ">i4"])
@pytest.mark.parametrize(
    ("shape", "strides"), [((5,), (2**62,)), ((5,), (-(2**62),)), ((2, 2, 2), (2**62,) * 3)]
)
def test_strides_that_span_more_than_63_bits_are_refused(device, dtype, shape, strides):
    wild = as_strided(np.zeros(1, dtype), shape, strides)
    with pytest.raises(ValueError, match="bits"):
        sw.sort(wild, device=device)
    with pytest.raises(ValueError, match="bits"):
        sw.copy(np.zeros(shape, dtype), out=wild, device=device)


@pytest.mark.parametrize("order", "<>")
def test_a_number_with_fields_sorts_as_the_number(order):
    x = np.array([256, 1, 2], order + "i4").view((order + "i4", "i2,i2"))
    assert_array_equal(sw.argsort(x), [1, 2, 0])
    sw.sort(x, out=x)
    assert x.view(order + "i4").tolist() == [1, 2, 256]


def test_a_selection_of_fields_leaves_the_others_alone(device):
    records = np.array([(3, 1, 7), (1, 2, 8), (2, 3, 9)], "i4,i4,i4")
    sw.sort_by_key(records["f0"], records[["f0", "f2"]], device=device)
    assert records.tolist() == [(1, 1, 8), (2, 2, 9), (3, 3, 7)]


SELECTIONS = {
    "plain": lambda part: part,
    "recarray": lambda part: part.view(np.recarray),
    "view of a recarray": lambda part: part.view(np.recarray)[:].view(np.ndarray),
    "restrided": lambda part: as_strided(part).view(part.dtype),
    "buffer": lambda part: np.ndarray(part.shape, part.dtype, part.base)[:],
    "nested": lambda part: part.view([("inner", part.dtype)]),
    "subarray": lambda part: part.view([("inner", part.dtype, (1,))]),
    "union": lambda part: part.view(
        {"names": ["a", "b", "c"], "formats": ["i4"] * 3, "offsets": [0, 0, 8]}
    ),
}


@pytest.mark.parametrize("derive", SELECTIONS.values(), ids=SELECTIONS)
@pytest.mark.parametrize("is_mapped", [False, True])
def test_a_selection_leaves_other_fields_alone_however_it_was_derived(
    device, derive, is_mapped, tmp_path
):
    dtype = np.dtype("i4,i4,i4")
    records = np.memmap(tmp_path / "file", dtype, "w+", shape=2) if is_mapped else np.ones(2, dtype)
    records[:] = [(1, 2, 3), (4, 5, 6)]
    selection = derive(records[["f0", "f2"]])
    sw.sort_by_key(np.array([1, 0]), selection, device=device)
    assert records.tolist() == [(4, 2, 6), (1, 5, 3)]
    sw.take_along_axis(selection, [1, 0], out=selection, device=device)
    assert records.tolist() == [(1, 2, 3), (4, 5, 6)]
    sw.copy(np.zeros(2, selection.dtype), out=selection, device=device)
    assert records.tolist() == [(0, 2, 0), (0, 5, 0)]


def test_gaps_are_left_alone_in_an_array_that_owns_them():
    owner = np.zeros(2, {"names": ["a"], "formats": ["i4"], "itemsize": 8})
    owner.view("i4")[:] = [1, 2, 3, 4]
    sw.sort_by_key(np.array([1, 0]), owner)
    assert owner.view("i4").tolist() == [3, 2, 1, 4]


def test_a_type_that_can_only_be_moved_is_named():
    x = np.array([2, 1], pytest.importorskip("ml_dtypes").float8_e5m2)
    assert sw.take_along_axis(x, [1, 0]).tobytes() == x[::-1].tobytes()
    with pytest.raises(TypeError, match="x has type float8_e5m2"):
        sw.sort(x)


def test_a_bad_index_does_not_cost_an_input(device):
    x = np.arange(3)
    with pytest.raises(IndexError):
        sw.take_along_axis(x, [2, 99, 0], out=x, device=device)
    assert_array_equal(x, [0, 1, 2])
    assert_array_equal(sw.take_along_axis(x, [2, 1, 0], out=x, device=device), [2, 1, 0])


def test_a_file_is_sorted_where_it_lies(tmp_path):
    np.save(tmp_path / "keys.npy", [3, 1, 2])
    mapped = np.load(tmp_path / "keys.npy", mmap_mode="r+")
    sw.sort(mapped, out=mapped)
    assert_array_equal(np.load(tmp_path / "keys.npy"), [1, 2, 3])


def test_other_sequences_are_converted():
    assert_array_equal(sw.sort(range(3, 0, -1)), [1, 2, 3])
    assert_array_equal(sw.sort((2.5, 1)), [1, 2.5])
    assert sw.sort([]).shape == sw.take_along_axis([1], []).shape == (0,)


def test_a_buffer_is_read_with_its_own_type_and_strides():
    x = memoryview(array.array("h", [3, 9, 1, 9, 2]))[::2]
    assert_array_equal(sw.sort(x), np.int16([1, 2, 3]), strict=True)
