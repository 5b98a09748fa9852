import datetime
import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import termwise as tw
from termwise.base.saved import Saved

FOLDER = Path(__file__).with_name("saved")
KEPT = FOLDER / "format_1.termwise"
FORMULA = "shop + bs(day, df=4) + log(price)"


def reviews(seed, size):
    random = np.random.default_rng(seed)
    food = ["tasty", "apples", "baking", "bread", "sweet"]
    post = ["parcels", "shipped", "late", "boxes", "van"]
    grocer = np.arange(size) % 2 == 0
    texts = [
        "the " + " ".join(random.choice(food + post, 30, p=np.repeat([share, 1 - share], 5) / 5))
        for share in random.beta(1 + 2 * grocer, 3 - 2 * grocer)
    ]
    metadata = {
        "shop": np.where(grocer, "grocer", "mail order"),
        "day": [datetime.date(2020, 1, 1) + datetime.timedelta(7 * row) for row in range(size)],
        "price": random.integers(1, 50, size),
        "email": "private@example.org",
    }
    return texts, pl.DataFrame(metadata)


@pytest.fixture(scope="module")
def topics():
    texts, metadata = reviews(0, 40)
    return tw.fit_topics(tw.Corpus.from_texts(["", *texts[1:]], metadata, "en"), 2, FORMULA)


def test_a_saved_model_answers_as_the_fitted_one(topics, tmp_path):
    topics.save(tmp_path / "model.termwise")
    opened = tw.load(tmp_path / "model.termwise")
    new = tw.Corpus.from_texts(*reviews(1, 6))
    assert opened.transform(new).equals(topics.transform(new))
    assert opened.document_topic.equals(topics.document_topic.drop("email"))
    assert opened.dropped.equals(topics.dropped) and opened.summary() == topics.summary()
    for uncertainty in ("global", "local"):
        assert opened.effects(uncertainty=uncertainty).equals(
            topics.effects(uncertainty=uncertainty)
        )
    assert opened.predict("day", "shop").equals(topics.predict("day", "shop"))
    assert opened.labels.words() == topics.labels.words()
    opened.save(tmp_path / "again.termwise")
    assert tw.load(tmp_path / "again.termwise").bounds == topics.bounds


def test_a_model_without_covariates_is_saved_too(planted, tmp_path):
    topics = tw.fit_topics(planted.corpus, 4)
    topics.save(tmp_path / "model.termwise")
    opened = tw.load(tmp_path / "model.termwise")
    assert opened.transform(planted.corpus).equals(topics.transform(planted.corpus))


def test_metadata_that_is_no_covariate_stays_out_of_the_file(topics, tmp_path):
    topics.save(tmp_path / "model.termwise")
    with zipfile.ZipFile(tmp_path / "model.termwise") as archive:
        assert not any(b"example.org" in archive.read(name) for name in archive.namelist())


def test_the_first_file_format_still_opens():
    topics = tw.load(KEPT)
    assert topics.prevalence == FORMULA
    food = int(topics.topic_word[:, topics.vocabulary.index("bread")].argmax())
    metadata = {"shop": ["grocer"] * 2, "day": ["2020-03-01"] * 2, "price": [5, 5]}
    new = tw.Corpus.from_texts(["Baked apple. " * 9, "Shipping a parcel. " * 9], metadata, None, 1)
    first, second = topics.transform(new)[f"topic_{food}"]
    assert first > 0.8 and second < 0.3
    effect = topics.effects(topics=food).filter(covariate="shop[mail order]")
    assert effect["low"][0] < -0.5 < effect["high"][0] < 0


@pytest.mark.parametrize("name", ["stemmed", "passages", "counts"])
def test_files_of_format_1_give_the_tables_that_they_gave(name):
    expected = json.loads((FOLDER / "format_1_tables.json").read_text("utf-8"))
    topics = tw.load(FOLDER / f"format_1_{name}.termwise")
    new = tw.Corpus.from_texts(expected["new_texts"], expected["new_metadata"], min_documents=1)
    is_coefficient = ~pl.col("covariate").str.ends_with("(average)")
    tables = {
        "top": lambda: topics.top(3, "frex"),
        "document_topic": lambda: topics.document_topic.head(5),
        "dropped": lambda: topics.dropped,
        "correlations": topics.correlations,
        "transform": lambda: topics.transform(new),
        "effects": lambda: topics.effects().filter(is_coefficient),
        "local_effects": lambda: topics.effects(uncertainty="local").filter(is_coefficient),
        "predict": lambda: topics.predict("day", values=["2020-03-01"]),
    }
    for title, columns in expected[name].items():
        table = tables[title]().with_columns(pl.col(pl.Date).cast(pl.String))
        columns.pop("q_value", None)  # these now correct over all of a factor's levels
        for column, values in columns.items():
            assert table[column].to_list() == pytest.approx(values, abs=1e-5), (title, column)


def test_a_model_of_format_1_does_not_clean_new_texts():
    assert tw.load(KEPT).transform(["https://example.org/bread", "bread"]).height == 2


def test_the_second_file_format_still_opens():
    topics = tw.load(FOLDER / "format_2.termwise")
    assert topics.names == {0: "Food", 1: "Post"} and topics.content == "shop" and topics.k == 2
    food = topics.transform(["Baked apple. " * 9, "Shipping a parcel. " * 9])["topic_0_Food"]
    assert food[0] > 0.8 and food[1] < 0.3
    effect = topics.effects(topics="Food").filter(covariate="shop[mail order]")
    assert effect["high"][0] < -0.2 and effect["stable"][0] is not None
    assert set(topics.wording()["level"]) == {"grocer", "mail order"}


def test_a_declared_order_of_levels_is_saved(planted, tmp_path):
    arm = planted.corpus.metadata["arm"].cast(pl.Enum(["treated", "control"]))
    tw.fit_topics(planted.corpus, 2, arm, refits=0).save(tmp_path / "model.termwise")
    predicted = tw.load(tmp_path / "model.termwise").predict("arm", topics=0)
    assert predicted["value"].to_list() == ["treated", "control"]


def test_a_path_may_start_at_the_home_folder(topics, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    topics.save("~/m")
    assert tw.load("~/m").bounds == topics.bounds


def altered(tmp_path, change):
    saved = Saved.read(KEPT)
    change(saved.settings, saved.arrays)
    saved.write(tmp_path / "altered.termwise")
    return tmp_path / "altered.termwise"


def test_a_formula_in_a_file_is_never_run(tmp_path):
    code = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"
    path = altered(tmp_path, lambda settings, _: settings["design"].update(formula=code))
    assert tw.load(path).effects().equals(tw.load(KEPT).effects())
    assert not (tmp_path / "ran").exists()
    path = altered(
        tmp_path, lambda settings, _: settings["design"]["terms"][0][0].update(steps=[["eval", {}]])
    )
    with pytest.raises(tw.TermwiseError, match="unknown function"):
        tw.load(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda settings, arrays: settings["vocabulary"].pop(),
        lambda settings, arrays: settings["design"]["terms"].pop(),
        lambda settings, arrays: settings.pop("rules"),
        lambda settings, arrays: arrays.update(sigma=-arrays["sigma"]),
        lambda settings, arrays: arrays.update(gamma=arrays["gamma"][1:]),
        lambda settings, arrays: arrays.update(covariates_1=arrays["covariates_1"][1:]),
    ],
)
def test_parts_that_disagree_are_damage(tmp_path, change):
    with pytest.raises(tw.TermwiseError, match="damaged"):
        tw.load(altered(tmp_path, change))
