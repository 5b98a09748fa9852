"""`python -m benchmarks.power`: how many words hold between two real groups."""

import numpy as np
import polars as pl

import termwise as tw
from benchmarks.corpora import labelled_texts
from benchmarks.harness import DATA
from benchmarks.tables import print_table


def comparisons():
    """Frames of `text` and `label`, each with two labels."""
    frames = labelled_texts()

    def two(name, *labels):
        return frames[name].select("text", "label").filter(pl.col("label").is_in(labels))

    hardware = two("newsgroups", "comp.sys.mac.hardware", "comp.sys.ibm.pc.hardware")
    commons = tw.read(DATA / "commons.csv.xz")
    speeches = [commons.texts(np.arange(len(commons))), frames["sotu"]["text"]]
    return {
        "newsgroups, Mac against PC hardware": hardware,
        "300 of those posts": hardware.sample(300, seed=0),
        "de_10kgnad, Inland against Wirtschaft": two("de_10kgnad", "Inland", "Wirtschaft"),
        "sotu, Republican against Democratic, by speech": two("sotu", "Republican", "Democratic"),
        "commons against sotu": pl.concat(
            pl.DataFrame({"text": texts, "label": side}) for side, texts in enumerate(speeches)
        ),
    }


def main():
    rows = []
    for name, frame in comparisons().items():
        groups = tw.keywords(tw.Corpus.from_frame(frame, "text"), "label").groups
        rows.append({"Comparison": name, "Words that hold": f"{groups['overused'].sum():,}"})
    print_table(rows)


if __name__ == "__main__":
    with tw.quiet():
        main()
