"""A paragraph on how a result was made, for a paper. Pages and exported tables both give it."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from termwise import __version__
from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.base.display import counted
from termwise.corpus.corpus import Corpus
from termwise.corpus.near import Surroundings
from termwise.corpus.repeats import MIN_DOCUMENTS
from termwise.corpus.shingles import SHINGLE
from termwise.report.references import references as references
from termwise.report.views import kind_of, origin_of
from termwise.text.languages import NAMES

if TYPE_CHECKING:
    from termwise.keyness.result import Keywords
    from termwise.labels.result import Labels
    from termwise.profiles.terms import Terms
    from termwise.topics.result import Topics

Options = Mapping[str, Any]

_FREX = (
    "FREX (Bischof and Airoldi 2012), the harmonic mean of a word’s ranks in frequency and in "
    "exclusivity, with weight {weight:g} on frequency"
)
_LEFT_OUT = {
    "links": "links",
    "mentions": "mentions",
    "emails": "e-mail addresses",
    "rt": "RT marks",
}
_RANKINGS = {
    "loglog": _FREX,
    "counts": _FREX + ", on pooled counts",
    "g2": "the signed log-likelihood ratio G² over all four cells (Dunning 1993)",
    "chi2": "Pearson’s χ², signed, without Yates’s correction",
    "log-odds": "the z-score of the log odds ratio, with the pooled counts as an informative prior "
    "(Monroe, Colaresi and Quinn 2008)",
    "tfidf": "class-based TF-IDF (Grootendorst 2022)",
}


def methods(result: Any, **options: Any) -> str:
    """One paragraph of plain text. `options` are those of the result's report."""
    corpus, _ = origin_of(result)
    sentences = [
        f"The analysis used termwise {__version__}.",
        *(() if corpus is None else _reading(corpus)),
        *_ANALYSES[kind_of(result)](result, options),
    ]
    return " ".join(sentences)


def _reading(corpus: Corpus) -> Iterator[str]:
    rules = corpus.rules
    if not corpus.has_texts:
        yield "The documents were given as word counts."
        return
    if rules.segment:
        yield f"Texts were cut into passages of about {counted(rules.segment, 'word')}."
    if rules.clean and not rules.own_tokens:
        yield "HTML, wrongly decoded characters and words broken at line ends were mended."
        kinds = "".join(f", {name}" for kind, name in _LEFT_OUT.items() if kind not in rules.keep)
        yield f"Placeholders{kinds} and stock notices were left out."
    if rules.drop:
        yield f"Text that matched {counted(len(rules.drop), 'given pattern')} was removed."
    if not rules.keep_duplicates:
        yield (
            f"Copies of a text were counted once, as were passages of {SHINGLE} words or more that "
            f"{MIN_DOCUMENTS} or more documents shared."
        )
    language = NAMES[rules.language].title() if rules.language else ""
    stop_words = len(rules.stop_words | rules.own_stop_words)
    case = "taken as they were given" if rules.own_tokens else "put in lower case"
    if rules.lemmas:
        yield f"Words were {case}, and reduced to their {language} lemmas by simplemma."
    elif rules.stemmer:
        yield f"Words were {case}, and stemmed by the Snowball stemmer for {language}."
    else:
        yield f"Words were {case}, and were not stemmed."
    if stop_words:
        yield f"A stop list of {counted(stop_words, 'word')} was applied."
    if not rules.numbers:
        yield "Numbers were removed."
    if rules.dictionary:
        lists = counted(len(rules.dictionary), "list")
        yield f"The terms were a dictionary’s {lists} of words, out of each document’s full length."
    if isinstance(corpus, Surroundings):
        yield f"Words within {counted(corpus.window, 'word')} of “{corpus.word}” were near it."
    if rules.ngrams > 1:
        yield f"Phrases of up to {rules.ngrams} words were counted too."


def _keywords(result: "Keywords", options: Options) -> Iterator[str]:
    from termwise.report.pages.keyword_charts import comparison

    findings = result._findings
    ranking = _RANKINGS[findings.method].format(weight=findings.frequency_weight)
    yield comparison(result)
    yield f"Words were ranked by {ranking}."
    unit = "document" if findings.design.clusters is None else "cluster"
    yield (
        "Each word was tested with a likelihood-ratio test under a heavy-tailed log-log rate "
        f"distribution (Rennie 2005), with the {unit} as the unit of evidence."
    )
    yield (
        "One correction (Benjamini and Hochberg 1995) covered all tests, at a false discovery rate "
        f"of {FALSE_DISCOVERY_RATE:.0%}."
    )


def _labels(labels: "Labels", options: Options) -> Iterator[str]:
    shrinkage = "" if labels.word_counts is None else " and James-Stein shrinkage of exclusivity"
    frex = _FREX.format(weight=labels.frequency_weight)
    yield f"Topics were labelled by probability, lift, score and {frex}{shrinkage}."
    if "robust_frex" in labels.measures:
        yield (
            "Robust FREX first discounts a word’s repeats within a document, by the log-log rate "
            "model (Rennie 2005)."
        )
    if labels.corpus is not None:
        yield (
            "Semantic coherence (Mimno et al. 2011) and exclusivity were computed on each topic’s "
            "ten most probable words."
        )


def _topics(topics: "Topics", options: Options) -> Iterator[str]:
    model = topics._model
    yield from (note for note in topics.notes if "chosen from the text" in note)  # a stop list
    formula = topics.prevalence and f"the prevalence formula “~ {topics.prevalence.lstrip('~ ')}”"
    yield (
        "A Structural Topic Model (Roberts, Stewart and Airoldi 2016) with "
        f"{len(model.parameters.topics)} topics and {formula or 'no covariates'} was fitted to "
        f"{counted(len(topics.rows), 'document')} and {counted(len(topics.vocabulary), 'term')}"
        f"{'' if topics.converged else ', and was stopped before it converged'}."
    )
    if model.mean_covariance is None:
        yield (
            "Since the texts are short, the topics were fitted under a Dirichlet prior with each "
            "word left out of its own update (Asuncion et al. 2009), and prevalence afterwards."
        )
    else:
        yield "The fit was by variational EM."
    if model.content:
        yield (
            f"The topics’ wording could vary with “{model.content.column}”, through a lasso for "
            "each word, and differences in wording were tested at a false discovery rate of 5%."
        )
    if model.seeds:
        yield f"Seed words were given for {counted(len(model.seeds), 'topic')}."
    if model.stability is not None:
        yield (
            "The fit started from the consensus of rough fits to halves of the documents, and a "
            "topic’s stability is the share of those in which it came back."
        )
    if model.is_merged:
        yield f"The fitted topics were then merged into {topics.k}."
    yield from _labels(topics.label(options.get("frequency_weight", 0.5)), options)
    if topics.prevalence or options.get("formula"):
        yield from _effects(topics, options)


def _effects(topics: "Topics", options: Options) -> Iterator[str]:
    def named(column: Any) -> str:
        return f"“{column}”" if isinstance(column, str) else "the given values"

    cluster, weights, formula = (options.get(name) for name in ("cluster", "weights", "formula"))
    if topics._model.unshrunk is None:
        outcome = "Draws of each topic’s share were"
    else:
        outcome = "Each topic’s share, estimated by least squares and so without shrinkage, was"
    if cluster is not None:
        errors = f"standard errors clustered by {named(cluster)}"
    elif len(set(topics.rows)) < len(topics.rows):
        errors = "standard errors clustered by text"
    else:
        errors = "heteroskedasticity-robust standard errors"
    yield (
        f"{outcome} regressed on {named(formula) if formula else 'the covariates'}"
        f"{'' if weights is None else f', weighted by {named(weights)}'}, with {errors} (Bell and "
        "McCaffrey 2002). One correction (Benjamini and Hochberg 1995) covered each covariate’s "
        f"tests across topics, at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}."
    )


def _choice(choice: Any, options: Options) -> Iterator[str]:
    yield (
        "Structural Topic Models (Roberts, Stewart and Airoldi 2016) with different numbers of "
        "topics were compared by document completion: a random sample of the documents lost about "
        "half of their words before the fits, and each model was scored by the mean log "
        "probability that it gave to those words. Standard errors are for differences from the "
        "best model, paired by document. Semantic coherence (Mimno et al. 2011) and exclusivity "
        "(Bischof and Airoldi 2012) are means over topics."
    )


def _terms(terms: "Terms", options: Options) -> Iterator[str]:
    yield (
        "Word counts were modelled with a heavy-tailed log-log rate distribution (Rennie 2005), "
        "with one parameter for each word, a tail shared by all words, and an exponent on document "
        f"length ({terms.model.length_exponent:.2f}). A word’s typical rate is its expected count "
        "under the model, divided by the number of words in the corpus. Its burstiness is the "
        "number of documents that would hold it if its occurrences fell at random, divided by the "
        "number that do."
    )


def _models(comparison: Any, options: Options) -> Iterator[str]:
    yield (
        "Models of word counts, among them the log-log rate model (Rennie 2005), were fitted to a "
        "random part of the documents and compared by log-likelihood on the others, with standard "
        "errors over documents."
    )


def _concordance(concordance: Any, options: Options) -> Iterator[str]:
    yield f"Every use of “{concordance.word}” was listed in its context."


_ANALYSES: dict[str, Callable[[Any, Options], Iterator[str]]] = {
    "keywords": _keywords,
    "labels": _labels,
    "topics": _topics,
    "choice": _choice,
    "terms": _terms,
    "models": _models,
    "concordance": _concordance,
}
