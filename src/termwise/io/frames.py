"""Take columns and tables from any library, and find columns by name."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.names import listed, matching, suggestion

# What databases and spreadsheets write where there is no value.
NO_VALUE = ("\\N", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?")
# How programs write a missing number. Among labels, these are labels.
MISSING_WORDS = ("", "na", "n/a", "nan", "null", "none", ".", *map(str.lower, NO_VALUE))


def as_series(values: Any, what: str, item: str = "document") -> pl.Series:
    """A list, or a NumPy, pandas, Polars or Arrow column, as a Polars series. NaN is null."""
    if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
        raise TermwiseError(
            f"{what} must be a list or a column, with one entry for each {item}; "
            f"got a {type(values).__name__}."
        )
    if len(shape := getattr(values, "shape", ())) > 1:
        raise TermwiseError(f"{what} must be a single column; got a table of shape {shape}.")
    kind = str(getattr(values, "dtype", ""))
    if isinstance(values, pl.Series):
        series = values
    elif kind == "category":  # of pandas
        factor: Any = getattr(values, "array", values)
        series = as_factor(as_series(factor.categories, what), factor.codes)
    elif kind.startswith("period"):
        series = _from_objects(values)
    elif kind.endswith("[pyarrow]"):
        series = _from_arrow(getattr(values, "array", values).__arrow_array__())  # type: ignore[union-attr]
    elif re.match(r"datetime64.*([-+]\d|Offset)", kind):  # Polars takes only named zones
        series = pl.Series(getattr(values, "dt", values).tz_localize(None))  # type: ignore[union-attr]
    elif hasattr(values, "null_count"):  # of Arrow
        series = _from_arrow(values)
    else:
        values = values if hasattr(values, "__len__") else list(values)
        try:
            series = pl.Series(values)
        except (TypeError, ValueError, ImportError, OverflowError, RuntimeError):  # mixed types
            series = _from_objects(values)
    if series.dtype == pl.Object or series.dtype.is_extension():
        series = _from_objects(values).alias(series.name)
    return series.fill_nan(None) if series.dtype.is_float() else series


def as_list(given: Any) -> list[Any]:
    """An argument that takes one value or several, as a list. None is no value."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def literal_name(name: str) -> str:
    """Polars takes `*` and `^a$` for patterns. So those gain a space, which `matching` ignores."""
    return f"{name} " if re.fullmatch(r"(?s)\*|\^.*\$", name) else name


def as_factor(levels: pl.Series, codes: Any) -> pl.Series:
    """Categories in their own order. A code of -1 is missing."""
    names = as_text(levels)
    factor = names.cast(pl.Enum(names.drop_nulls().unique(maintain_order=True)))
    return factor.extend_constant(None, 1).gather(np.asarray(codes, np.int64))


def as_text(values: pl.Series) -> pl.Series:
    """Values as people write them."""
    if values.dtype == pl.Duration:
        return values.dt.to_string("polars")
    text = values.cast(pl.String)
    if values.dtype.is_float():  # pandas makes floats of whole numbers that have a gap
        return text.str.strip_suffix(".0")
    if values.dtype == pl.Datetime:
        return (
            values.dt.replace_time_zone(None).cast(pl.String).str.replace(r"( 00:00:00)?\.0+$", "")
        )
    return text


def tidy_text(values: pl.Series) -> pl.Series:
    """`as_text`, without stray spaces, and with one spelling of each accent. Null if empty."""
    text = as_text(values).str.normalize("NFC").str.replace_all(r"[\s\ufeff\u200b]+", " ")
    return text.str.strip_chars().replace("", None)


def is_plain_list(column: pl.Series) -> bool:
    """Whether each cell is a list of single values."""
    return isinstance(column.dtype, pl.List | pl.Array) and not column.dtype.inner.is_nested()


def from_arrow(table: Any) -> pl.DataFrame:
    """An Arrow table or batch. A nested field becomes a column of its own, such as `user.name`."""
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    kinds = {one["field_name"]: (one["pandas_type"], one["numpy_type"]) for one in described}
    columns: dict[str, pl.Series] = {}
    for field, values in zip(table.schema, table.columns, strict=True):
        name = field.name
        kind, storage = kinds.get(name, ("", ""))
        if storage.startswith("period"):
            column = as_series(table.select([name]).to_pandas().reset_index()[name], name)
        else:
            column = _from_arrow(values)
        if kind == "categorical" and column.dtype != pl.Enum:  # Parquet keeps only the values
            column = as_factor(
                column.unique().sort(nulls_last=True),
                column.rank("dense").cast(int).fill_null(0) - 1,
            )
        if b"_PL_CATEGORICAL" in b"".join(field.metadata or {}):  # Polars' own have no order
            column = column.cast(pl.Categorical)
        columns |= _unnested(name, column)
    return pl.DataFrame(columns)


def _unnested(name: str, column: pl.Series) -> dict[str, pl.Series]:
    if column.dtype != pl.Struct:
        return {literal_name(name): column}
    fields = (_unnested(f"{name}.{field.name}", field) for field in column.struct.unnest())
    return {key: value for field in fields for key, value in field.items()}


def _from_arrow(values: Any) -> pl.Series:
    kind = str(values.type)
    if kind.startswith("dictionary"):
        values = values.combine_chunks() if hasattr(values, "chunks") else values
        codes = pl.Series(values.indices).cast(pl.Int64).fill_null(-1)
        return as_factor(_from_arrow(values.dictionary), codes)
    if not re.search(r"decimal256|tz=[-+]|interval|union", kind):  # which Polars lacks
        from pyarrow import Table  # by way of a table, Polars needs no slow import

        return pl.DataFrame(Table.from_arrays([values], ["x"])).to_series().alias("")
    if kind.startswith("decimal"):
        return pl.Series(values.cast("float64"))
    if kind.startswith("timestamp"):
        from pyarrow.compute import local_timestamp

        return pl.Series(local_timestamp(values))
    if kind.startswith("struct"):
        fields = zip(values.type, values.flatten(), strict=True)
        return pl.DataFrame({field.name: _from_arrow(one) for field, one in fields}).to_struct()
    return _from_objects(values.to_pylist())


def _from_objects(values: Iterable[Any]) -> pl.Series:
    def plain(value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if isinstance(value, str):  # half of a surrogate pair is no character
            return value.encode(errors="replace").decode()
        if isinstance(value, list | tuple):
            return [str(plain(item)) for item in value]
        if value is None or str(value) in ("nan", "<NA>", "NaT"):
            return None
        return value if isinstance(value, int | float) else str(value)

    cells = [plain(value) for value in values]
    if len({isinstance(cell, list) for cell in cells if cell is not None}) > 1:
        cells = [
            cell if cell is None or isinstance(cell, list) else str(cell).split() for cell in cells
        ]
    return pl.Series(cells, strict=False)


def as_frame(frame: Any) -> pl.DataFrame:
    """A pandas, Polars or Arrow table, or a dict of columns, as a Polars frame."""
    table = _as_polars(frame).clone()
    table.columns = list(map(literal_name, table.columns))
    return table


def _as_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.LazyFrame):
        return frame.collect()
    if isinstance(frame, pl.DataFrame):
        return frame
    if hasattr(frame, "iloc") and frame.ndim == 1:
        frame = frame.to_frame()
    if hasattr(frame, "column_names") and hasattr(frame, "schema"):
        return from_arrow(frame)
    check_same_order(None, frame, "The table")
    try:
        if not hasattr(frame, "items"):
            return pl.DataFrame(frame)
        if hasattr(frame, "iloc"):  # a named index is a column in all but place
            named = [name for name in frame.index.names if name and name not in frame.columns]
            frame = frame.reset_index(named) if named else frame
        return pl.DataFrame(
            [as_series(cells, f"Column {name!r}").alias(str(name)) for name, cells in frame.items()]
        )
    except (TypeError, pl.exceptions.PolarsError) as error:
        raise TermwiseError(
            "Expected a pandas, Polars or Arrow table, or a dict of columns of one length, "
            f"but this {type(frame).__name__} is none: {str(error).splitlines()[0]}"
        ) from error


def aligned(metadata: Any, rows: int) -> pl.DataFrame:
    """Metadata as a frame with a row for each document."""
    frame = pl.DataFrame() if metadata is None else as_frame(metadata)
    if frame.width and frame.height != rows:
        raise TermwiseError(
            f"The metadata has {counted(frame.height, 'row')} for {counted(rows, 'document')}. "
            "Give one row for each."
        )
    return frame


def rows_at(table: pl.DataFrame, chosen: Ints | Bools) -> pl.DataFrame:
    """Some rows of a table that may have no columns, and so no rows."""
    if not table.width:
        return table
    return table.filter(chosen) if chosen.dtype == bool else table[chosen]


def index_of(values: Any) -> Any:
    """The row labels of a pandas object; None for anything else."""
    return values.index if hasattr(values, "iloc") else None


def check_same_order(index: Any, values: Any, what: str) -> None:
    """Rows are matched by position, which pandas users may not expect of reordered rows."""
    if isinstance(values, Mapping):
        for name, column in values.items():
            check_same_order(index, column, f"{what}[{name!r}]")
            index = index_of(column) if index is None else index
    other = index_of(values)
    if index is None or other is None or index.equals(other) or len(index) != len(other):
        return
    if other.isin(index).all():
        raise TermwiseError(
            f"{what} has the texts' pandas index in another order. Use .loc[texts.index] to match "
            "rows by index, or .to_numpy() to match them by position."
        )


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Frames one under another. A column that one lacks is null there."""
    kinds: dict[str, dict[pl.DataType, None]] = {}
    for name, kind in (column for frame in frames for column in frame.schema.items()):
        if kind != pl.Null:
            kinds.setdefault(name, {})[kind] = None
    shared = {name: _shared_type(list(own)) for name, own in kinds.items() if len(own) > 1}
    frames = [
        frame.with_columns(as_text(c).cast(one) for c in frame if (one := shared.get(c.name)))
        if shared
        else frame
        for frame in frames
        if frame.width
    ]
    try:
        return pl.concat(frames or [pl.DataFrame()], how="diagonal_relaxed")
    except pl.exceptions.PolarsError as error:
        raise TermwiseError(
            "A column holds different kinds of values in different parts of the input: "
            f"{str(error).splitlines()[0]}. Give it one kind."
        ) from error


def _shared_type(kinds: list[pl.DataType]) -> pl.DataType | None:
    """For a column whose parts differ in type. None where Polars' own choice is right."""
    if len(factors := [kind for kind in kinds if isinstance(kind, pl.Enum)]) == len(kinds):
        return pl.Enum(pl.concat([kind.categories for kind in factors]).unique(maintain_order=True))
    is_alike = all(kind.is_numeric() for kind in kinds) or all(kind.is_temporal() for kind in kinds)
    return None if is_alike or any(kind.is_nested() for kind in kinds) else pl.String()


def find_column(name: str, columns: list[str], option: str) -> str:
    """The column that the user means by `name`, given for `option`."""
    if not isinstance(name, str):
        raise TermwiseError(f"{option} takes a column's name; got a {type(name).__name__}.")
    found = matching(name, columns)
    if len(found) > 1:
        raise TermwiseError(f"{option} {name!r} could mean {listed(found)}. Type one exactly.")
    if not found:
        present = f"The columns are {listed(columns, 30)}." if columns else "There is no metadata."
        raise TermwiseError(
            f"There is no column {name!r} for {option}.{suggestion(name, columns)} {present}"
        )
    return found[0]


def column_list(given: str | Iterable[str] | None, columns: list[str]) -> list[str]:
    """Names given as a list, or as "a,b". A column's own name may hold a comma."""
    if isinstance(given, str) and not matching(given, columns):
        return given.split(",")
    return as_list(given)


def text_sizes(texts: pl.Series) -> Ints:
    """Each text's size in bytes."""
    texts = texts if texts.dtype == pl.String else texts.list.join(" ")
    return evaluate(texts, pl.first().str.len_bytes().fill_null(0)).to_numpy().astype(np.int64)


def evaluate(column: pl.Series, expression: pl.Expr) -> pl.Series:
    """An expression of `pl.first()`, worked out on this thread.

    Polars would hand a lone expression to its own threads. For the many small steps that a batch
    of texts takes, waking those costs more than the work.
    """
    return column.to_frame("x").select_seq(expression, _=pl.first()).to_series().alias(column.name)
