"""A model of R's stm package, saved with `saveRDS`. The file is parsed as data; R is not run."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from termwise.base.errors import TermwiseError, import_extra
from termwise.base.notes import note
from termwise.labels.model import TopicModel


def read_rds(path: Path) -> TopicModel:
    rdata = import_extra("rdata", "r", "Reading an .rds file")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about R classes that have no twin in Python
        try:
            parsed = rdata.parser.parse_file(path, extension=".rds")
        except Exception as error:  # rdata has no exception of its own, and damage raises any kind
            raise TermwiseError(
                f"{path} is damaged, or was not written by R's saveRDS(model, file)."
            ) from error
        converter = rdata.conversion.SimpleConverter(
            default_encoding=parsed.extra.encoding or "utf-8"
        )

        def get(*names: str) -> Any:
            """Only the members needed are converted: formulas and environments may not be."""
            member = parsed.object
            for name in names:
                listed = rdata.conversion.convert_attrs(member, converter.convert)["names"]
                member = member.value[list(listed).index(name)]
            return converter.convert(member)

        try:
            return _from_members(get)
        except (AttributeError, LookupError, NotImplementedError, TypeError, ValueError) as error:
            raise TermwiseError(
                f"{path} holds no model fitted by stm(), which has beta$logbeta, vocab and theta. "
                "Save a single model with saveRDS(model, file)."
            ) from error


def _from_members(get: Any) -> TopicModel:
    levels = [np.exp(np.asarray(logbeta, np.float64)) for logbeta in get("beta", "logbeta")]
    weights = levels[0]
    if len(levels) > 1:
        members = np.asarray(get("settings", "covariates", "betaindex"), np.int64) - 1
        shares = np.bincount(members, minlength=len(levels)) / len(members)
        weights = np.tensordot(shares, levels, axes=1)
        note(
            f"The words are averaged over the content covariate's {len(levels)} levels, by their "
            "numbers of documents, as stm's sageLabels does."
        )
    return TopicModel(
        weights,
        get("vocab"),
        np.asarray(get("settings", "dim", "wcounts", "x")),
        numbers=range(1, len(weights) + 1),
        document_topic=np.asarray(get("theta")),
    )
