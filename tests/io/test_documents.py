"""Folders of Word, PDF, web and other documents."""

import io
import zipfile

import pytest

import termwise as tw

docx = pytest.importorskip("docx")
pytest.importorskip("pypdfium2")

TEXT = "Café orchard apples"


def pdf(*lines):
    shown = b" ".join(b"(%s) Tj 0 -14 Td" % line.encode("cp1252") for line in lines)
    content = b"BT /F 12 Tf 50 700 Td %s ET" % shown
    font = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        b"/Resources<</Font<</F %s>>>>>>endobj\n"
        b"4 0 obj<</Length %d>>stream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ) % (font, len(content), content)


def word():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    document.add_paragraph("Café orch").add_run("ard").bold = True
    document.add_table(1, 1).cell(0, 0).text = "apples"
    document.save(file := io.BytesIO())
    return file.getvalue()


def open_document():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", "<a><p>Café orch<span>ard</span></p><p>apples</p></a>")
    return file.getvalue()


DOCUMENTS = {
    "pdf": pdf("Café orchard", "apples"),
    "docx": word(),
    "md": f"---\nlayout: post\n---\n# {TEXT}",
    "odt": open_document(),
    "html": "<html><head><style>p {color: red}</style></head><p>Caf&eacute; orchard<br>apples",
    "rtf": r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0 Caf\'e9 {\b orchard}\par apples}",
    "xml": "<TEI><teiHeader>Edited</teiHeader><s>Café orch<hi>ard</hi></s><s>apples</s></TEI>",
    "srt": "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Café</i>\r\n\r\n"
    "2\r\n00:00:03,000 --> 00:00:04,000\r\n{\\an8}orchard\r\napples\r\n",
    "vtt": "WEBVTT\nKind: captions\n\nNOTE by hand\n\n00:01.000 --> 00:02.000 align:start\n"
    "<v Ann>Café orchard\n\n00:03.000 --> 00:04.000\napples\n",
    "eml": "From: a@example.org\nSubject: =?utf-8?q?Caf=C3=A9?=\n\norchard apples\n",
}


def save(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_only_the_text_is_counted(tmp_path, kind):
    save(tmp_path, {f"a.{kind}": DOCUMENTS[kind], "b.txt": "tide"})
    for path, others in ((tmp_path, ["tide"]), (tmp_path / f"*.{kind}", [])):
        vocabulary = tw.read(path, min_documents=1).vocabulary
        assert sorted(vocabulary) == ["apples", "café", "orchard", *others]


def test_scans_are_reported(tmp_path):
    save(tmp_path, {"a.pdf": pdf(TEXT), "b.pdf": pdf(TEXT), "scan.pdf": pdf()})
    corpus = tw.read(tmp_path)
    assert corpus.dropped.rows() == [(3, "no text")]
    assert "no text in 1 PDF file: 'scan.pdf'" in corpus.notes[0]
    with pytest.raises(tw.TermwiseError, match="A scan holds only pictures"):
        tw.read(tmp_path / "scan.pdf")


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.doc", r"only '\.doc'"), ("a.pdf", r"a\.pdf: it is damaged"), ("a.docx", "damaged")],
)
def test_what_cannot_be_read_is_named(tmp_path, name, message):
    with pytest.raises(tw.TermwiseError, match=message):
        tw.read(save(tmp_path, {name: "some bytes"}) / "*")


def test_a_flat_folder_takes_its_groups_from_names(tmp_path):
    save(tmp_path, {"2019_north.txt": TEXT, "2020_south.txt": TEXT})
    with pytest.raises(tw.TermwiseError, match=r"all in one folder.*`extract=`"):
        tw.keywords(tw.read(tmp_path), "group")
    corpus = tw.read(tmp_path, extract={"file": r"(?P<year>\d{4})_(?P<group>[a-z]+)"})
    assert corpus.metadata["year", "group"].rows() == [(2019, "north"), (2020, "south")]


def test_a_table_is_not_outvoted_by_its_codebook(tmp_path):
    save(tmp_path, {"a.csv": "text\noak\noak\noak", "README.md": "About", "codebook.pdf": pdf("x")})
    assert len(tw.read(tmp_path)) == 3
