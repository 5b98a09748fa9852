"""What .xlsx and .docx files share: each is a zip archive of XML parts (ECMA-376)."""

import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONSHIPS = f"{SCHEMAS}/officeDocument/2006/relationships"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


def write_package(path: Path, parts: Mapping[str, tuple[str, Iterable[str]]]) -> None:
    """Write `parts`, which maps each name to its content type and its XML, in pieces.

    The first is the main part. The others lie in its folder, and it knows them as rId1, rId2, ...
    """
    main, *others = parts
    folder, _, name = main.partition("/")
    types = "".join(
        f'<Override PartName="/{part}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.{kind}+xml"/>'
        for part, (kind, _) in parts.items()
    )
    files: dict[str, Iterable[str]] = {
        "[Content_Types].xml": [
            f'<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>'
        ],
        "_rels/.rels": _links({main: "officeDocument"}),
        f"{folder}/_rels/{name}.rels": _links(
            {part.partition("/")[2]: parts[part][0].partition(".")[2] for part in others}
        ),
        **{part: pieces for part, (_, pieces) in parts.items()},
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part, pieces in files.items():
            with archive.open(part, "w") as file:
                file.write(_DECLARATION.encode())
                for piece in pieces:
                    file.write(piece.encode())


def _links(kinds: Mapping[str, str]) -> list[str]:
    links = (
        f'<Relationship Id="rId{number}" Type="{RELATIONSHIPS}/{kind}" Target="{part}"/>'
        for number, (part, kind) in enumerate(kinds.items(), 1)
    )
    namespace = f"{SCHEMAS}/package/2006/relationships"
    return [f'<Relationships xmlns="{namespace}">', *links, "</Relationships>"]
