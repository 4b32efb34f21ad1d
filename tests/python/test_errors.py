from types import SimpleNamespace

import numpy as np
import pytest
from numpy.exceptions import AxisError

import stridewise as sw

X = np.array([[3, 1, 2], [6, 5, 4]])
X.flags.writeable = False
MASKED = np.ma.array([2, 1], mask=[True, False])
DAYS = np.zeros(2, "M8[D]")
ON_A_GPU = SimpleNamespace(__cuda_array_interface__={})
RECORDS = np.zeros(2, "i4,i4")

REFUSALS = [
    (lambda: sw.sort(MASKED), TypeError, "x is a masked array"),
    (lambda: sw.sort([[MASKED, MASKED]]), TypeError, "a row of x is a masked array"),
    (lambda: sw.sort([2, 1], out=MASKED), TypeError, "out is a masked array"),
    (lambda: sw.searchsorted(["a"], ON_A_GPU), TypeError, "v is on a GPU, but here it must be"),
    (lambda: sw.sort([1, None]), TypeError, "x holds Python objects"),
    (lambda: sw.copy(np.zeros(2, "i4,O")), TypeError, "x holds Python objects"),
    (lambda: sw.top_k(["b", "a"], 1), TypeError, "x has type <U1, which Stridewise can only"),
    (lambda: sw.sort(["b", 1]), TypeError, "x would change as <U"),
    (lambda: sw.sort([b"b", b"a\0"]), TypeError, "none that ends in a NUL"),
    (lambda: sw.sort(["b", "a"], bits=(0, 1)), TypeError, "<U1, but bits needs unsigned keys"),
    (lambda: sw.sort(np.zeros(2, "i4,O")), TypeError, "x holds Python objects"),
    (lambda: sw.sort(np.ma.array(["b", "a"])), TypeError, "x is a masked array"),
    (lambda: sw.sort(np.zeros(2, np.longdouble)), TypeError, "long double"),
    (lambda: sw.sort([2**63, -1]), TypeError, "x holds both -1 and 9223372036854775808"),
    (lambda: sw.argsort(X, out=RECORDS), TypeError, "out has type .*can only move"),
    (lambda: sw.argmax(RECORDS), TypeError, "must be a bool or a number"),
    (lambda: sw.sort(X, out=np.zeros((2, 3))), TypeError, "has type float64 but keys has int64"),
    (lambda: sw.sort(DAYS, out=np.zeros(2, "M8[s]")), TypeError, "datetime64.s. but x has"),
    (lambda: sw.scan(DAYS, "min", dtype=int, out=np.zeros(2, "m8[s]")), TypeError, "but x has"),
    (lambda: sw.copy(RECORDS, out=np.zeros(2, "f4,f4")), TypeError, "out has type"),
    (lambda: sw.sort(X, out=np.zeros((3, 2), int)), ValueError, r"has shape \(3, 2\)"),
    (lambda: sw.sort_by_key([2, 1], np.zeros(2)), TypeError, "keys is written, so it must be an"),
    (lambda: sw.sort(X, 2), AxisError, "axis 2 is out of range for rank 2"),
    (lambda: sw.sort(7), AxisError, "out of range for rank 0"),
    (lambda: sw.sort(X, 2**70), AxisError, "axis is"),
    (lambda: sw.top_k(X, 1, -3, out=(X + 0, X[0] + 0)), AxisError, "axis -3"),
    (lambda: sw.reduce(X, "sum", 2), AxisError, "axis 2"),
    (lambda: sw.take_along_axis(X, X, 2), AxisError, "axis 2"),
    (lambda: sw.sort(X, 1.0), TypeError, "axis is 1.0 but must be an integer"),
    (lambda: sw.scan(X, "sum", (0, 1)), TypeError, "must be an integer"),
    (lambda: sw.reduce(X, "sum", (0, -2)), ValueError, "axis 0 is given twice"),
    (lambda: sw.reduce(X, "sum", (0, 1), segments=[0]), ValueError, "segments need one"),
    (lambda: sw.reduce(X, "sum", segments=[]), ValueError, "n . 1 offsets for n segments"),
    (lambda: sw.searchsorted(X[0], 1, "middle"), ValueError, "must be 'left' or 'right'"),
    (lambda: sw.searchsorted(X, X[0]), ValueError, "for several tables"),
    (lambda: sw.searchsorted(["a"], 1), TypeError, "v has type int64, which cannot be compared"),
    (lambda: sw.searchsorted(X[0], "a"), TypeError, "v has type <U1"),
    (lambda: sw.searchsorted(DAYS, DAYS - DAYS), TypeError, "v has type timedelta64"),
    (lambda: sw.unique(X, size=-1), ValueError, "size is -1 but must not be negative"),
    (lambda: sw.unique(X, axis=2), AxisError, "unique: axis 2"),
    (lambda: sw.unique(["a"], axis=1), AxisError, "unique: axis 1"),
    (lambda: sw.unique(X, out=(X + 0,)), ValueError, "out needs size"),
    (lambda: sw.flatnonzero(X, size=3, out=(X[0] + 0,)), TypeError, "one for the count"),
    (lambda: sw.compress([1, 0, 1], X, 0), ValueError, "at most 2 elements"),
    (lambda: sw.reduce_by_key(X[0], X, "sum"), ValueError, "the first axis of values"),
    (lambda: sw.bincount([0, -1]), ValueError, "x must have no negative elements"),
    (lambda: sw.bincount(np.uint64([2**63])), ValueError, "too many bins"),
    (lambda: sw.bincount([0.0]), TypeError, "x has type float64 but must hold integers"),
    (lambda: sw.bincount(X), ValueError, "but must have rank 1"),
    (lambda: sw.bincount([0], minlength=3, length=2), ValueError, "minlength is 3"),
    (lambda: sw.bincount([0], length=0), IndexError, "there are no bins"),
    (lambda: sw.take(X[:0], [0]), IndexError, "x is empty"),
    (lambda: sw.scatter(X, [0], 1), ValueError, "x is read-only"),
    (lambda: sw.scatter(X + 0, [0], 1, out=X + 0), ValueError, "out needs inplace=False"),
    (lambda: sw.scatter(X + 0, [0], 0.5), ValueError, "0.5, which type int64 cannot hold"),
    (lambda: sw.scatter(X + 0, [0], [0.5]), TypeError, "float64 and would change as int64"),
    (lambda: sw.scatter(np.array(["a"]), [0], "ab"), TypeError, "<U2 and would change as <U1"),
    (lambda: sw.scatter(DAYS.copy(), [0], np.datetime64(1, "s")), TypeError, "would change as"),
    (lambda: sw.scatter(X + 0, [0], [1, 2]), ValueError, "does not broadcast"),
    (lambda: sw.put_along_axis(X + 0, X, 1, None), ValueError, "a single dimension"),
    (lambda: sw.put_along_axis(X[:0] + 0, X, 1, 0), IndexError, "no index along axis 0"),
    (lambda: sw.sort(X, descending="no"), TypeError, "must be True or False"),
    (lambda: sw.sort(X, nans="middle"), ValueError, "must be 'last' or 'first'"),
    (lambda: sw.sort(X, bits=4), TypeError, "must be a pair"),
    (lambda: sw.sort(X, bits=(0, 4)), TypeError, "bits needs unsigned keys"),
    (lambda: sw.sort(np.uint8([1]), bits=(0, 9)), ValueError, "within the 8 bits"),
    (lambda: sw.sort(X[0], segments=[0.0, 1.0]), TypeError, "segments has type float64"),
    (lambda: sw.sort(X, device="gpu"), ValueError, "'gpu' is not a device id"),
    (lambda: sw.sort(X, device="cpu\0:1"), ValueError, "'cpu"),
    (lambda: sw.sort(X, device="\ud800"), ValueError, "surrogates"),
    (lambda: sw.sort(X, device="cuda:99"), ValueError, "there is no cuda:99"),
    (lambda: sw.argsort(X, dtype="int16"), TypeError, "must be a 32- or 64-bit integer"),
    (lambda: sw.argsort(X, dtype=str), TypeError, "dtype is"),
    (lambda: sw.sort_with_indices(X, out=X), TypeError, "for each result: values, indices"),
    (lambda: sw.argsort_by([]), ValueError, "needs at least one"),
    (lambda: sw.argsort_by(X), TypeError, "must be a list or tuple"),
    (lambda: sw.argsort_by([X, X], descending=[True]), ValueError, "but there are 2 keys"),
    (lambda: sw.argsort_by([X, X.T]), ValueError, r"keys\[1\] has shape"),
    (lambda: sw.top_k(X, 4), ValueError, "k is 4 but must be from 0 to 3"),
    (lambda: sw.top_k(X, -1), ValueError, "k is -1"),
    (lambda: sw.top_k(X, 1, out=(X + 0, X + 0)), ValueError, "with k = 1"),
    (lambda: sw.take_along_axis(X, [0]), ValueError, "they need the same rank"),
    (lambda: sw.take_along_axis(X, X * 0.5), TypeError, "indices has type float64"),
    (lambda: sw.reduce(X, "mean"), ValueError, "op is 'mean'"),
    (lambda: sw.reduce(X, "sum", dtype="float32"), TypeError, "for int64 it must be int64"),
    (lambda: sw.reduce(X[:0], "min"), ValueError, "at least one element"),
    (lambda: sw.reduce(DAYS, "sum"), TypeError, "only min and max"),
    (lambda: sw.sort(np.broadcast_to(1, 2**50)), MemoryError, "allocate"),
]


@pytest.mark.parametrize(("call", "error", "text"), REFUSALS, ids=[row[2] for row in REFUSALS])
def test_bad_input_is_refused_by_name(call, error, text):
    with pytest.raises(error, match=text):
        call()


def test_options_may_be_numpy_scalars():
    order = sw.argsort(X, np.int8(1), descending=np.True_, dtype=np.int32)
    assert (order.tolist(), order.dtype) == ([[0, 2, 1], [0, 1, 2]], np.int32)


def test_scratch_that_cannot_be_had_is_a_memory_error_and_the_keys_are_unchanged(python):
    python("""
        import resource, numpy as np, pytest, stridewise as sw
        keys = np.random.default_rng(0).integers(0, 2**60, 2**23)
        values, before = np.zeros_like(keys), keys.copy()
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**25, resource.RLIM_INFINITY))
        with pytest.raises(MemoryError, match="sort_by_key: cannot allocate"):
            sw.sort_by_key(keys, values)
        assert np.array_equal(keys, before)
    """)


@pytest.mark.parametrize("flag", [False, True, np.True_, np.array(False)], ids=repr)
def test_a_flag_is_not_an_integer(flag):
    keys = np.uint8([[2, 1], [4, 3]])
    for call in (
        lambda: sw.sort(keys, flag),
        lambda: sw.argsort(keys, flag),
        lambda: sw.sort_with_indices(keys, flag),
        lambda: sw.sort_by_key(keys, keys.copy(), flag),
        lambda: sw.argsort_by([keys], flag),
        lambda: sw.top_k(keys, 1, flag),
        lambda: sw.top_k(keys, flag),
        lambda: sw.take_along_axis(keys, [[0]], flag),
        lambda: sw.reduce(keys, "sum", flag),
        lambda: sw.scan(keys, "sum", flag),
        lambda: sw.sort(keys, bits=(flag, 4)),
        lambda: sw.sort(keys, bits=(0, flag)),
    ):
        with pytest.raises(TypeError, match="must be an integer"):
            call()
    assert keys.tolist() == [[2, 1], [4, 3]]
