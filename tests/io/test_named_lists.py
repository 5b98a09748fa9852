import json

import polars as pl
import pytest

import termwise as tw
from termwise.base.notes import collect_notes
from termwise.io.export import write_table
from termwise.io.named_lists import read_named_lists

LISTS = {"Tax": ["tax*", "null", "catch 22"], "Health": ["nurse", "santé publique", "null"]}
PAIRS = [(name, word) for name, words in LISTS.items() for word in words]
ROWS = "".join(f"{name},{word}\n" for name, word in PAIRS)
FILES = {
    "headed.csv": "category,word\n" + ROWS,
    "titled.csv": "My lists,,\n,,\nList,Word,Comment\n" + ROWS.replace("\n", ",ok\n"),
    "pandas.csv": ",term,cat\n" + "".join(f"{n},{w},{name}\n" for n, (name, w) in enumerate(PAIRS)),
    "bare.csv": ROWS,
    "foreign.csv": "Kategorie,Wort\n" + ROWS,
    "swapped.tsv": "word\tsentiment\n" + "".join(f"{word}\t{name}\n" for name, word in PAIRS),
    "swapped-bare.csv": "".join(f"{word};{name}\r\n" for name, word in PAIRS),
    "joined.csv": "".join(f'{name},"{", ".join(words)}"\n' for name, words in LISTS.items()),
    "lines.txt": "".join(f"{name}: {', '.join(words)}\r\n" for name, words in LISTS.items()),
    "lists.yml": "# mine\nTax:\n  - tax*\n  - null\n  - catch 22\nHealth: [nurse, santé publique]\n"
    "Health: null\n",
    "lists.json": json.dumps(LISTS),
    "records.json": json.dumps([{"list": name, "word": word} for name, word in PAIRS]),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_layout_gives_the_same_lists(tmp_path, name, encoding):
    (tmp_path / name).write_bytes(FILES[name].encode(encoding))
    assert list(read_named_lists(tmp_path / name, "seeds").items()) == list(LISTS.items())


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_lists_in_binary_tables(tmp_path, ending):
    write_table(pl.DataFrame(PAIRS, ["list", "word"], orient="row"), tmp_path / f"a.{ending}")
    assert read_named_lists(tmp_path / f"a.{ending}", "seeds") == LISTS


def test_the_layout_of_liwc(tmp_path):
    (tmp_path / "a.dic").write_text(
        "%\n01\tTax (Money words)\n\t2\tHealth\n%\t\t\nnurse\t2\t\ntax*  1\nsanté publique\t02\n"
        "null\t1\t2\ncatch 22\t1\nlike\t(02 134)125/464\n",
        "utf-8",
    )
    with collect_notes() as notes:
        assert list(read_named_lists(tmp_path / "a.dic", "seeds").items()) == list(LISTS.items())
    assert "'like'" in notes[0]


def test_nested_lists_are_named_by_their_path():
    lists = {"economy": {"tax": "tax, levy", "trade": ("tariff",)}}
    assert read_named_lists(lists, "seeds") == {
        "economy/tax": ["tax", "levy"],
        "economy/trade": ["tariff"],
    }


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("a.csv", "positive,negative\ngood,bad\nfine,poor\n", "unclear which column"),
        ("a.csv", "abandon,fear,1\nabandon,joy,0\n", "3 columns"),
        ("a.csv", "word,sentiment,applies\nabandon,fear,1\nabandon,joy,0\n", "3 columns"),
        ("a.csv", "list,word\n,good\n", "has no name"),
        ("a.csv", "list,word\n", "no words"),
        ("a.json", '{"a": [', "not valid JSON"),
        ("a.json", '{"good": 0.5}', "must hold words"),
        ("a.yaml", "a: &x [b]\nc: *x\n", "can only end a word"),
        ("a.yaml", "a: [b\n", "lines of"),
        ("a.dic", "2\nhello\nworld\n", "not a LIWC"),
    ],
)
def test_unclear_lists_are_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(tw.TermwiseError, match=message):
        read_named_lists(tmp_path / name, "seeds")
