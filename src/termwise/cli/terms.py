"""`termwise terms`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from termwise.base.errors import TermwiseError
from termwise.cli.options import Option
from termwise.cli.output import Output
from termwise.cli.source import Source

if TYPE_CHECKING:
    from termwise.profiles.terms import Terms


def terms(
    source: Source,
    output: Output,
    sort: Annotated[
        Literal["count", "documents", "typical-rate", "burstiness"] | None,
        Option(help="The order of the list of words.  [default: count]"),
    ] = None,
    word: Annotated[
        list[str] | None,
        Option(metavar="W", help="Show a word's counts beside the predictions. Repeatable."),
    ] = None,
    surprising: Annotated[
        bool, Option(help="List documents that repeat a word oddly often.")
    ] = False,
    compare: Annotated[
        bool, Option(help="Compare how well nine models predict unseen documents.")
    ] = False,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Save the fitted model, for termwise.load.")
    ] = None,
) -> None:
    """Each word's rate and burstiness, and how well the model fits."""
    import termwise as tw
    from termwise.profiles.printing import surprise_grid, term_grid

    views = {"--sort": sort, "--word": word, "--surprising": surprising, "--compare": compare}
    if len(asked := [name for name, given in views.items() if given]) > 1:
        raise TermwiseError(f"{' and '.join(asked)} each make a table of their own. Give one.")
    if compare and save:
        raise TermwiseError("--compare fits only part of the corpus. Give --save without it.")
    output.check(save=save)
    corpus = source.read(columns=[])
    corpus = corpus.with_rare_words() if surprising else corpus  # which saves a second fit
    output.check(corpus.origin.files, save)
    for one in word or ():
        corpus.find_term(one)

    if compare:
        comparison = tw.compare_models(corpus)
        output.announce(comparison)
        output.write_report(comparison)
        output.emit(comparison.grids, comparison.table)
        return

    result = tw.terms(corpus)
    output.announce(result)
    output.write(result.save, save)
    output.write_report(result, words=word)
    if word:
        _show_words(result, word, output)
    elif surprising:
        pairs = result.surprising(output.top)
        flat = pairs.drop("spans", strict=False)
        output.emit(lambda: [surprise_grid(pairs)], flat)
    else:
        by = (sort or "count").replace("-", "_")
        whole = result.top(len(corpus.terms), by)
        shown, title = whole.head(output.top), f"Words by {by.replace('_', ' ')}"
        output.emit(lambda: [term_grid(shown, title)], shown, lambda: whole)


def _show_words(result: "Terms", words: list[str], output: Output) -> None:
    import polars as pl

    from termwise.profiles.printing import histogram_grid, term_grid
    from termwise.profiles.terms import in_vocabulary_order

    distinct = {result.corpus.find_term(word): word for word in words}
    histograms = [result.word(word) for word in distinct.values()]
    profile = term_grid(in_vocabulary_order(result)[list(distinct)], "")
    table = pl.concat(histograms)
    output.emit(lambda: [profile, *map(histogram_grid, histograms)], table)
