"""Describes the columns and tables of pandas, Polars and Arrow, which hold more than NumPy can."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ._modules import is_a


class Column(NamedTuple):
    """Each text is the code that rids a column of what it has, or empty if it has none."""

    # What to give NumPy.
    values: Any
    # The columns inside, whose types NumPy would merge.
    parts: Sequence[Any] = ()
    missing: str = ""
    categories: str = ""
    time_zone: str = ""
    # The name of its type, if NumPy has no such type.
    foreign_type: str = ""


def is_arrow(x: object) -> bool:
    return is_a(x, "pyarrow", "Array", "ChunkedArray", "RecordBatch", "Table")


def column_of(x: Any) -> Column:
    """Any other object is a column with nothing to lose."""
    if is_arrow(x):
        return _of_arrow(x)
    if is_a(x, "polars", "Series", "DataFrame"):
        return _of_polars(x)
    if is_a(x, "pandas", "Series", "Index", "DataFrame"):
        return _of_pandas(x)
    if is_a(x, "pandas.api.extensions", "ExtensionArray"):
        return _of_pandas(x)
    return Column(x)


def _of_pandas(x: Any) -> Column:
    pandas = sys.modules["pandas"]
    if isinstance(x, pandas.DataFrame):
        types = set(x.dtypes)
        is_one_array = len(types) == 1 and isinstance(types.pop(), np.dtype)
        return Column(x, parts=() if is_one_array else [column for _, column in x.items()])
    dtype = x.dtype
    if isinstance(dtype, np.dtype):
        return Column(x)
    if isinstance(dtype, pandas.CategoricalDtype):
        return Column(x, categories=".cat.codes" if isinstance(x, pandas.Series) else ".codes")
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return Column(x.to_numpy(dtype.base), time_zone=f".to_numpy('{dtype.base}')")
    if isinstance(dtype, pandas.ArrowDtype):
        column = _of_arrow(sys.modules["pyarrow"].array(getattr(x, "array", x)), "Arrow array's ")
    else:
        column = Column(x)
    # NaN is a value like any other in a column of floats that has no other mark for a missing one.
    has_missing = (dtype.kind != "f" or dtype.na_value is pandas.NA) and np.any(x.isna())
    return column._replace(missing=".dropna() or .fillna(value)" if has_missing else "")


def _of_polars(x: Any) -> Column:
    polars = sys.modules["polars"]
    if isinstance(x, polars.DataFrame):
        return Column(x, parts=x.get_columns())
    dtype = x.dtype
    if dtype in (polars.Categorical, polars.Enum):
        return Column(x, categories=".rank('dense')")
    column = Column(x, missing=".drop_nulls() or .fill_null(value)" if x.null_count() else "")
    if dtype == polars.Struct:
        return column._replace(parts=x.struct.unnest().get_columns())
    if dtype == polars.Array:
        return column._replace(parts=[x.reshape((-1,))] if len(x) * dtype.size else ())
    if dtype == polars.Datetime and dtype.time_zone:
        return column._replace(time_zone=".dt.convert_time_zone('UTC').dt.replace_time_zone(None)")
    if dtype.is_numeric() or dtype.is_temporal() or dtype in (polars.Boolean, polars.Null):
        return column
    return Column(x, foreign_type=str(dtype))


def _of_arrow(x: Any, owner: str = "") -> Column:
    """`owner` leads from what the user passed to `x`."""
    pyarrow = sys.modules["pyarrow"]
    if isinstance(x, pyarrow.Table | pyarrow.RecordBatch):
        return Column(x, parts=x.columns)
    if pyarrow.types.is_dictionary(x.type):
        whole = "" if isinstance(x, pyarrow.Array) else ".combine_chunks()"
        return Column(x, categories=f"{owner}{whole}.indices")
    if not pyarrow.types.is_primitive(x.type):
        return Column(x, foreign_type=str(x.type))
    column = Column(x, missing=".drop_null() or .fill_null(value)" if x.null_count else "")
    if pyarrow.types.is_timestamp(x.type) and x.type.tz:
        return column._replace(time_zone=f"{owner}.cast(pyarrow.timestamp('{x.type.unit}'))")
    return column
