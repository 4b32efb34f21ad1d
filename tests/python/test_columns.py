"""Columns and tables of pandas, Polars and Arrow."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import stridewise as sw

BIG = 2**53 + 1
HOLED = [BIG, BIG - 1, None]
MIXED = {"a": [BIG, BIG - 1], "b": [0.5, 1.5]}
TIMES = np.array([2, 1], "M8[ms]")


def pd():
    return pytest.importorskip("pandas")


def pl():
    return pytest.importorskip("polars")


def pa():
    return pytest.importorskip("pyarrow")


def in_pandas(arrow):
    return pd().Series(pd().arrays.ArrowExtensionArray(arrow))


def ordered():
    return pd().Categorical([1, 2, 3], [3, 1, 2], ordered=True)


def each(**makers):
    return pytest.mark.parametrize("make", makers.values(), ids=makers)


def assert_refused_as_every_argument(column, text):
    plain = np.zeros(3, int)
    for call in (
        lambda: sw.sort(column),
        lambda: sw.argsort(column),
        lambda: sw.reduce(column, "max"),
        lambda: sw.argsort_by([plain, column]),
        lambda: sw.take_along_axis(plain, column),
        lambda: sw.sort(plain, segments=column),
    ):
        with pytest.raises(TypeError, match=text):
            call()


@each(
    pandas=lambda: pd().Series(HOLED, dtype="Int64"),
    pandas_index=lambda: pd().Index(pd().array(HOLED, "Int64")),
    pandas_array=lambda: pd().array(HOLED, "UInt64"),
    pandas_floats=lambda: pd().array([1.5, None], "Float64"),
    pandas_flags=lambda: pd().array([True, None]),
    pandas_sparse=lambda: pd().arrays.SparseArray([1, np.nan], dtype=pd().SparseDtype(int, np.nan)),
    pandas_arrow=lambda: in_pandas(pa().array(HOLED)),
    pandas_table=lambda: pd().DataFrame({"a": pd().array(HOLED, "Int64")}),
    pandas_rows=lambda: [pd().array(HOLED, "Int64")],
    polars=lambda: pl().Series(HOLED),
    polars_floats=lambda: pl().Series([1.5, None]),
    polars_table=lambda: pl().DataFrame({"a": HOLED}),
    polars_struct=lambda: pl().DataFrame({"a": HOLED}).to_struct(),
    polars_array=lambda: pl().Series([HOLED], dtype=pl().Array(pl().Int64, 3)),
    arrow=lambda: pa().array(HOLED),
    arrow_chunks=lambda: pa().chunked_array([[1], HOLED]),
    arrow_table=lambda: pa().table({"a": HOLED}),
    arrow_batch=lambda: pa().record_batch({"a": HOLED}),
)
def test_missing_values_are_refused(make):
    assert_refused_as_every_argument(make(), "has missing values.*; pass its .drop")


@each(
    pandas=lambda: pd().Series(ordered()),
    pandas_array=ordered,
    pandas_index=lambda: pd().Index(ordered()),
    pandas_table=lambda: pd().DataFrame({"a": ordered()}),
    pandas_rows=lambda: [ordered()],
    pandas_arrow=lambda: in_pandas(pa().array([2, 1]).dictionary_encode()),
    polars=lambda: pl().Series(["a"], dtype=pl().Categorical),
    polars_enum=lambda: pl().Series(["a"], dtype=pl().Enum(["b", "a"])),
    arrow=lambda: pa().array(ordered()),
    arrow_chunks=lambda: pa().chunked_array([[2, 1]]).dictionary_encode(),
    arrow_table=lambda: pa().table({"a": pa().array([2, 1]).dictionary_encode()}),
)
def test_categories_are_refused(make):
    assert_refused_as_every_argument(make(), "has categories")


def test_the_codes_of_categories_have_their_order():
    assert sw.argsort(pd().Series(ordered()).cat.codes).tolist() == [2, 0, 1]


@each(
    pandas=lambda: pd().DataFrame(MIXED),
    pandas_signs=lambda: pd().DataFrame({"a": np.uint64([BIG]), "b": [-1]}),
    polars=lambda: pl().DataFrame(MIXED),
    polars_struct=lambda: pl().DataFrame(MIXED).to_struct(),
    polars_dates=lambda: pl().DataFrame({"a": TIMES.astype("M8[D]"), "b": [1, 2]}),
    arrow=lambda: pa().table(MIXED),
)
def test_a_table_whose_values_would_change_is_refused(make):
    assert_refused_as_every_argument(make(), "mixes .* convert them all to one type")


@each(
    arrow_runs=lambda: pa().RunEndEncodedArray.from_arrays([1, 2, 3], HOLED),
    arrow_extension=lambda: pa().array(pd().period_range("2020", periods=2).array),
    polars_lists=lambda: pl().Series([[1], [2]]),
)
def test_a_type_that_numpy_lacks_is_refused(make):
    assert_refused_as_every_argument(make(), "has type .*; convert it to plain numbers")


@each(
    pandas=lambda: pd().Series(TIMES).dt.tz_localize("UTC"),
    pandas_index=lambda: pd().DatetimeIndex(TIMES, tz="UTC"),
    pandas_arrow=lambda: in_pandas(pa().array([2, 1], pa().timestamp("ms", "UTC"))),
    polars=lambda: pl().Series(TIMES).dt.replace_time_zone("UTC"),
    arrow=lambda: pa().array([2, 1], pa().timestamp("ms", "UTC")),
)
def test_times_with_a_zone_have_an_order_but_are_not_returned_without_it(make):
    assert sw.argsort(make()).tolist() == [1, 0]
    with pytest.raises(TypeError, match="x has a time zone"):
        sw.sort(make())


@each(
    pandas=lambda x: pd().Series(x),
    pandas_index=lambda x: pd().Index(x),
    pandas_numpy=lambda x: pd().Series(x).array,
    pandas_arrow=lambda x: in_pandas(pa().array(x)),
    polars=lambda x: pl().Series(x),
    arrow=lambda x: pa().array(x),
    arrow_chunks=lambda x: pa().chunked_array([x[:1], x[1:]]),
)
@pytest.mark.parametrize(
    "values",
    [[BIG, BIG - 1], [np.nan, 1.5], [True, False], np.array(["NaT", 1], "M8[ms]")],
    ids=["integers", "NaN", "flags", "NaT"],
)
def test_a_plain_column_keeps_its_values_and_is_never_written(make, values):
    values = np.array(values)
    assert_array_equal(sw.sort(make(values)), values[::-1], strict=True)
    with pytest.raises(TypeError, match="out is written, so it must be an array that can be"):
        sw.sort(values, out=make(values))


def test_a_nullable_column_with_nothing_missing_is_taken():
    assert sw.argsort(pd().Series(HOLED, dtype="Int64").dropna()).tolist() == [1, 0]


@each(
    pandas=lambda x: pd().DataFrame(x),
    pandas_nullable=lambda x: pd().DataFrame(x).convert_dtypes(),
    polars=lambda x: pl().DataFrame(x),
    arrow=lambda x: pa().table(x),
)
def test_a_table_whose_values_fit_one_type_is_taken(make):
    assert sw.sort(make({"a": [2, 1], "b": [1.5, 0.5]}), 0).tolist() == [[1, 0.5], [2, 1.5]]
    assert sw.sort(make({"a": [BIG, 1], "b": [4, 3]}), 0).tolist() == [[1, 3], [BIG, 4]]
