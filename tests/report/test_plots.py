from xml.etree import ElementTree

import numpy as np
import pytest

import termwise as tw
from termwise.report.plots import plot
from termwise.report.views import view_of


def texts(figure):
    """The texts that show, in the order in which they are drawn."""
    elements = ElementTree.fromstring(figure._repr_svg_()).iter("{http://www.w3.org/2000/svg}text")
    return [element.text for element in elements if element.get("opacity") != "0"]


def rows(figure):
    return figure.spec["data"][0]["values"]


def test_every_chart_of_every_result_draws(keywords, topics, corpus, capfd):
    others = (
        tw.choose_k(corpus, [2, 3], tolerance=1e-2),
        tw.terms(corpus),
        tw.compare_models(corpus),
    )
    capfd.readouterr()
    for result in keywords, topics, topics.labels, *others:
        for chart in view_of(result).CHARTS:
            if chart in ("sides", "trend", "wording"):  # these need results of their own
                continue
            figure = plot(result, chart, **({"term": "ferry"} if chart == "rates" else {}))
            assert len(texts(figure)) > 4 and "NaN" not in figure.svg(), chart
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("ending", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("PDF", b"%PDF")]
)
def test_saving(keywords, tmp_path, ending, start):
    keywords.plot().save(tmp_path / f"figure.{ending}")
    assert (tmp_path / f"figure.{ending}").read_bytes().startswith(start)
    assert len(list(tmp_path.iterdir())) == 1


def test_the_top_words_at_any_weight_are_labelled(keywords, corpus):
    expected = tw.keywords(corpus, "place", frequency_weight=0.27).top().filter(group="port")
    figure = keywords.plot(group="port", frequency_weight=0.27)
    ranked = sorted((row["rank"], row["label"]) for row in rows(figure) if row["rank"])
    assert [label for _, label in ranked[:10]] == expected["term"].to_list()
    assert set(expected["term"]) <= set(texts(figure))


def test_charts_hold_the_tables_figures(keywords, topics, corpus):
    first = keywords.top(1).row(0, named=True)
    assert rows(keywords.plot("intervals"))[0]["low"] == pytest.approx(2 ** first["log_ratio_low"])
    rates = rows(keywords.plot("rates", term=first["term"]))
    assert [row["value"] for row in rates] == pytest.approx([1e4 * first["rate"], 0, 0])
    effects = topics.effects().filter(covariate="place[town]")
    drawn = {
        row["id"]: row["high"] for row in rows(plot(topics, "effects", covariate="place[town]"))
    }
    assert drawn == pytest.approx(dict(zip(effects["topic"], 100 * effects["high"], strict=True)))
    histogram = rows(tw.terms(corpus).plot("word", term="ferry"))
    absent = histogram[0]["observed"]
    assert absent == 180 - corpus.counts[:, corpus.vocabulary.index("ferry")].nnz


def test_markup_and_control_characters_stay_text():
    corpus = tw.Corpus.from_texts([["<a>&", "x"]] * 6 + [["y", "x"]] * 6)
    result = tw.keywords(corpus, groups=["</svg>\x07'"] * 6 + ["z"] * 6)
    assert {"<a>&", "Words that </svg> ' favours, compared with z"} <= set(texts(result.plot()))
    assert "Mine" in texts(result.plot(title="Mine", width=300))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chart": "pie"}, "one of frex, intervals, sides, rates"),
        ({"group": "moon"}, "moon"),
        ({"chart": "rates"}, "needs a word"),
        ({"frequency_weight": 2}, "from 0 to 1"),
        ({"colour": "red"}, "no option 'colour'"),
    ],
)
def test_bad_requests(keywords, options, message):
    with pytest.raises(tw.TermwiseError, match=message):
        keywords.plot(**options)


def test_the_best_rank_does_not_stretch_the_frex_axes(tmp_path):
    words = [f"w{number}" for number in range(491)]  # 491 × (1 / 491) is just under 1
    weights = np.random.default_rng(0).dirichlet(np.ones(491), 3)
    tw.label(weights, vocabulary=words).plot("frex").save(tmp_path / "frex.svg")
    svg = (tmp_path / "frex.svg").read_text("utf-8")
    assert "top 1%" in svg and "top 0.001%" not in svg
