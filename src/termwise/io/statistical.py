"""The data files of SPSS, Stata, SAS and R, with their value labels and missing values."""

import io
import warnings
from typing import Any

import polars as pl

from termwise.base import limits
from termwise.base.errors import TermwiseError, import_extra
from termwise.io.frames import as_frame, as_series, as_text
from termwise.io.layout import Layout
from termwise.io.paths import File, reading
from termwise.io.pieces import Table
from termwise.io.sheets import choose_table
from termwise.io.unpacking import read_bytes

READSTAT_FORMATS = {
    ".sav": "sav",
    ".zsav": "sav",
    ".por": "por",
    ".dta": "dta",
    ".xpt": "xport",
    ".sas7bdat": "sas7bdat",
}
R_ENDINGS = (".rds", ".rdata", ".rda")


def open_readstat(file: File, layout: Layout, kind: str) -> Table:
    readstat = import_extra("pyreadstat", "spss", "Reading SPSS, Stata and SAS files")
    read = getattr(readstat, f"read_{READSTAT_FORMATS[kind]}")
    data = io.BytesIO(read_bytes(file, limits.MAX_WHOLE_FILE_BYTES))
    encoding = {"encoding": layout.encoding} if layout.encoding and kind != ".por" else {}
    with reading(file.name):
        columns, about = read(data, output_format="polars", **encoding)
    labels = about.variable_value_labels
    frame = pl.DataFrame(_labelled(column, labels.get(column.name)) for column in columns)
    return Table.of(frame, typed=True)


def _labelled(codes: pl.Series, labels: dict[Any, str] | None) -> pl.Series:
    """A factor in the order of its codes, if most have labels. A scale with named ends is none."""
    codes = as_series(codes, "Codes")
    if codes.dtype == pl.String:
        codes = codes.replace("", None)
    elif codes.dtype.is_float() and (codes == codes.round()).all() and (codes.abs() < 1e15).all():
        codes = codes.cast(pl.Int64)  # these programs store whole numbers as fractions
    seen = codes.drop_nulls().unique().sort() if labels else codes.clear()
    if not labels or 2 * sum(code in labels for code in seen) <= len(seen):
        return codes
    names = [str(labels.get(code) or text) for code, text in zip(seen, as_text(seen), strict=True)]
    factor = pl.Enum(list(dict.fromkeys(names)))
    return codes.replace_strict(seen, names, default=None, return_dtype=pl.String).cast(factor)


def open_r(file: File, layout: Layout) -> Table:
    rdata = import_extra("rdata", "r", "Reading R's files")
    data = read_bytes(file, limits.MAX_WHOLE_FILE_BYTES)
    is_workspace = data.startswith(b"RD")
    with reading(file.name), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of classes, such as a tibble's, that need no conversion
        parsed = rdata.parser.parse_data(data, extension=".rda" if is_workspace else ".rds")
        classes = rdata.conversion.DEFAULT_CLASS_MAP | _R_CLASSES
        found = rdata.conversion.convert(
            parsed, classes, default_encoding=layout.encoding or "utf-8"
        )
        if getattr(found, "ndim", 0) == 1 and found.dtype.kind in "UO":  # texts alone
            return Table.of(as_frame({"text": found}))
        objects = found if isinstance(found, dict) else {file.name: found}
        frames = {str(name): as_frame(one) for name, one in objects.items() if hasattr(one, "iloc")}
    if not frames:
        raise TermwiseError(f"{file.name} holds no data frame. Save one with saveRDS or write.csv.")
    return Table.of(frames[choose_table(frames, layout.sheet, file.name)], typed=True)


def _r_times(unit: str) -> Any:
    def convert(numbers: Any, attributes: Any) -> Any:
        pd = import_extra("pandas", "r", "Reading R's files")

        times = pd.to_datetime(pd.Series(numbers, dtype=float), unit=unit)
        if unit == "D":
            return (
                as_series(times, "Dates")
                .cast(pl.Date)
                .to_pandas(use_pyarrow_extension_array=True)
                .array
            )
        zone = str(next(iter(attributes.get("tzone", [])), "")) or "UTC"
        return times.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None).array

    return convert


def _r_labelled(codes: Any, attributes: Any) -> Any:
    """A column that haven read from SPSS or Stata."""
    column, labels = as_series(codes, "Codes"), attributes.get("labels")
    declared = column.is_in(list(attributes.get("na_values", [])))
    if "na_range" in attributes:
        declared |= column.is_between(*attributes["na_range"])
    column = column.set(declared.fill_null(False), None)
    if hasattr(labels, "coords"):
        labels = dict(
            zip(labels.values.tolist(), labels[labels.dims[0]].values.tolist(), strict=True)
        )
    return _labelled(column, labels if isinstance(labels, dict) else None).to_pandas().array


def _r_corpus(texts: Any, attributes: Any) -> Any:
    """A corpus of quanteda's, as a table."""
    if (described := attributes.get("docvars")) is None:
        return texts
    described = described.drop(columns=["docid_", "segid_"], errors="ignore")
    return described.rename(columns={"docname_": "doc_id"}).assign(text=list(texts))


_R_CLASSES = {
    "Date": _r_times("D"),
    "POSIXct": _r_times("s"),
    "haven_labelled": _r_labelled,
    "corpus": _r_corpus,
}
