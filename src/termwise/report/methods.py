"""A paragraph on how a result was made, for a paper. Pages and exported tables both give it."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from termwise import __version__
from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.base.display import counted
from termwise.corpus.corpus import Corpus
from termwise.report.references import references as references
from termwise.report.views import kind_of, origin_of
from termwise.text.languages import NAMES

if TYPE_CHECKING:
    from termwise.keyness.result import Keywords
    from termwise.labels.result import Labels
    from termwise.profiles.terms import Terms
    from termwise.topics.result import Topics

_FREX = (
    "FREX (Bischof and Airoldi 2012), the harmonic mean of a word’s ranks in frequency and in "
    "exclusivity, with weight {weight:g} on frequency"
)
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
    """One paragraph of plain text. `options` are those with which the result is shown."""
    corpus, _ = origin_of(result)
    sentences = [
        f"The analysis used termwise {__version__}.",
        *(() if corpus is None else _reading(corpus)),
        *_ANALYSES[kind_of(result)](result, **options),
    ]
    return " ".join(sentences)


def _reading(corpus: Corpus) -> Iterator[str]:
    rules = corpus.rules
    if not corpus.has_texts:
        yield "The documents were given as word counts."
        return
    if rules.segment:
        yield f"Texts were cut into passages of about {counted(rules.segment, 'word')}."
    language = NAMES[rules.language].title() if rules.language else ""
    stop_words = len(rules.stop_words | rules.own_stop_words)
    steps = [
        "taken as they were given" if rules.own_tokens else "put in lower case",
        f"stemmed with the Snowball stemmer for {language}" if rules.stemmer else "not stemmed",
    ]
    yield f"Words were {' and '.join(steps)}."
    if stop_words:
        yield f"A stop list of {counted(stop_words, 'word')} was applied."
    if not rules.numbers:
        yield "Numbers were removed."
    if rules.ngrams > 1:
        yield f"Phrases of up to {rules.ngrams} words were counted too."


def _keywords(result: "Keywords") -> Iterator[str]:
    findings = result._findings
    ranking = _RANKINGS[findings.method].format(weight=findings.frequency_weight)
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


def _labels(labels: "Labels") -> Iterator[str]:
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


def _topics(topics: "Topics", frequency_weight: float = 0.5, cluster: Any = None) -> Iterator[str]:
    formula = topics.prevalence and f"the prevalence formula “~ {topics.prevalence.lstrip('~ ')}”"
    yield (
        f"A Structural Topic Model (Roberts, Stewart and Airoldi 2016) with {topics.k} topics and "
        f"{formula or 'no covariates'} was fitted by variational EM"
        f"{'' if topics.converged else ', which was stopped before it converged'}."
    )
    yield from _labels(topics.label(frequency_weight))
    if topics.prevalence:
        errors = "heteroskedasticity-robust" if cluster is None else "cluster-robust"
        yield (
            f"Each topic’s share was regressed on the covariates, with {errors} standard errors "
            "(Bell and McCaffrey 2002). A correction (Benjamini and Hochberg 1995) covered each "
            "covariate’s tests across topics."
        )


def _choice(choice: Any) -> Iterator[str]:
    yield (
        "Structural Topic Models (Roberts, Stewart and Airoldi 2016) with different numbers of "
        "topics were compared by document completion: a random sample of the documents lost about "
        "half of their words before the fits, and each model was scored by the mean log "
        "probability that it gave to those words. Standard errors are for differences from the "
        "best model, paired by document. Semantic coherence (Mimno et al. 2011) and exclusivity "
        "(Bischof and Airoldi 2012) are means over topics."
    )


def _terms(terms: "Terms") -> Iterator[str]:
    yield (
        "Word counts were modelled with a heavy-tailed log-log rate distribution (Rennie 2005), "
        "with one parameter for each word, a tail shared by all words, and an exponent on document "
        f"length ({terms.model.length_exponent:.2f}). A word’s typical rate is its expected count "
        "under the model, divided by the number of words in the corpus. Its burstiness is the "
        "number of documents that would hold it if its occurrences fell at random, divided by the "
        "number that do."
    )


def _models(comparison: Any) -> Iterator[str]:
    yield (
        "Models of word counts, among them the log-log rate model (Rennie 2005), were fitted to a "
        "random part of the documents and compared by log-likelihood on the others, with standard "
        "errors over documents."
    )


def _concordance(concordance: Any) -> Iterator[str]:
    yield f"Every use of “{concordance.word}” was listed in its context."


_ANALYSES: dict[str, Callable[..., Iterator[str]]] = {
    "keywords": _keywords,
    "labels": _labels,
    "topics": _topics,
    "choice": _choice,
    "terms": _terms,
    "models": _models,
    "concordance": _concordance,
}
