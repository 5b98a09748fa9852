"""The usual Python scripts for a concordance, collocates, a dictionary and tags."""

import re
import sys
from collections import Counter

import polars as pl

WORD = re.compile(r"\w+")


def concordance(documents, word):
    from nltk.text import ConcordanceIndex

    tokens = [token for words in documents for token in words]
    ConcordanceIndex(tokens).print_concordance(word, lines=len(tokens))


def near(documents, word):
    """NLTK's collocation finder pairs every word, so the windows are counted by hand."""
    from nltk.metrics import BigramAssocMeasures

    everywhere, around = Counter(), Counter()
    for words in documents:
        everywhere.update(words)
        for place in (place for place, one in enumerate(words) if one == word):
            around.update(words[max(place - 5, 0) : place] + words[place + 1 : place + 6])
    size, total = around.total(), everywhere.total()
    score = {
        one: BigramAssocMeasures.chi_sq(count, (size, everywhere[one]), total)
        for one, count in around.items()
    }
    print(sorted(score, key=score.get)[-10:])


def dictionary(documents, path):
    import liwc

    parse, _ = liwc.load_token_parser(path)
    print(len([Counter(name for word in words for name in parse(word)) for words in documents]))


def tags(documents, column):
    import tomotopy

    model = tomotopy.PLDAModel(min_df=2, seed=0)
    for words, cell in zip(documents, frame[column], strict=True):
        if words:
            model.add_doc(words, cell.split(";"))
    model.train(20)
    print([model.get_topic_words(topic) for topic in range(model.k)])


if __name__ == "__main__":
    job, path, argument = sys.argv[1:]
    frame = pl.read_parquet(path)
    globals()[job]([WORD.findall(text.lower()) for text in frame["text"]], argument)
