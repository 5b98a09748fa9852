"""The saved-model file: a zip of plain .npy arrays and one JSON header. Nothing is pickled."""

import json
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from termwise import __version__
from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike, atomic_write

FORMAT_VERSION = 2
_HEADER = "termwise.json"


@dataclass(frozen=True)
class Saved:
    """What a file holds: the kind of model, its JSON settings and its numeric arrays."""

    kind: str
    settings: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    version: int = FORMAT_VERSION  # of the format; each kind of model migrates its older ones

    def write(self, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
        header = {
            "format_version": self.version,
            "written_by": __version__,
            "kind": self.kind,
            "arrays": list(self.arrays),
            "settings": self.settings,
        }
        with atomic_write(path, inputs) as draft, zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(_HEADER, json.dumps(header), zipfile.ZIP_DEFLATED)
            for name, array in self.arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)

    @classmethod
    def read(cls, path: PathLike) -> "Saved":
        try:
            with zipfile.ZipFile(Path(path).expanduser()) as archive:
                header = json.loads(archive.read(_HEADER))
                if header["format_version"] > FORMAT_VERSION:
                    raise TermwiseError(
                        f"{path} was saved by a newer termwise (format version "
                        f"{header['format_version']}; this one reads up to {FORMAT_VERSION}). "
                        "Upgrade termwise to open it."
                    )
                arrays = {
                    name: np.load(archive.open(f"{name}.npy"), allow_pickle=False)
                    for name in header["arrays"]
                }
                return cls(header["kind"], header["settings"], arrays, header["format_version"])
        except TermwiseError:
            raise
        except OSError as error:
            raise TermwiseError(f"Cannot open {path}: {error.strerror or error}.") from error
        except _DAMAGE as error:
            raise damaged(path) from error


# RuntimeError is what zipfile raises when a flipped bit asks for a password or another codec.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError)


def damaged(path: PathLike) -> TermwiseError:
    return TermwiseError(f"{path} is damaged, or is not a model saved by termwise.")
