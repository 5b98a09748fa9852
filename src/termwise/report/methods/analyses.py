"""Sentences on keywords, term profiles and concordances."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.keyness.headings import comparison

if TYPE_CHECKING:
    from termwise.keyness.result import Keywords
    from termwise.profiles.terms import Terms

ReportOptions = Mapping[str, Any]

FREX = (
    "FREX (Bischof and Airoldi 2012), the harmonic mean of a word’s ranks in frequency and in "
    "exclusivity, with weight {weight:g} on frequency"
)
_RANKINGS = {
    "loglog": "a form of FREX (Bischof and Airoldi 2012): the harmonic mean, with weight "
    "{weight:g} on the first, of the scaled log of a word’s damped uses and its exclusivity at "
    "the lower end of its interval. Only words whose whole interval leaned the group’s way were "
    "scored, and those that passed the correction came first",
    "counts": FREX + ", on pooled counts",
    "g2": "the signed log-likelihood ratio G² over all four cells (Dunning 1993)",
    "chi2": "Pearson’s χ², signed, without Yates’s correction",
    "log-odds": "the z-score of the log odds ratio, with the pooled counts as an informative prior "
    "(Monroe, Colaresi and Quinn 2008)",
    "tfidf": "class-based TF-IDF (Grootendorst 2022)",
}


def keywords(result: "Keywords", options: ReportOptions) -> Iterator[str]:
    findings = result._findings
    question = findings.design.question
    yield comparison(question, result.groups, "was")
    if question.tags and findings.method == "loglog":
        yield (
            "For ranking, a document’s words were shared out among its tags by Hierarchical "
            "Poisson Deconvolution (Bischof and Airoldi 2012)."
        )
    yield (
        "Counts were damped by the score function of the log-log rate model (Rennie 2005), so that "
        "a burst counted little more than one use. Each word was then tested by a score test that "
        "allows for its own dispersion and for unlike lengths, with a saddlepoint approximation to "
        "the tail. Its 95% interval inverts that test."
    )
    if question.adjust:
        model = "linear" if question.along else "logistic"
        yield (
            f"To hold {question.adjust} equal, {question.along or 'the group'} was modelled on it "
            f"by {model} regression, and the residuals were tested."
        )
    if question.cluster:
        within = (
            ", and comparisons were made within each where possible" if question.crossing else ""
        )
        yield f"Documents were clustered by “{question.cluster}”."
        yield f"Each cluster was one unit of evidence{within}."
    else:
        yield "Each document was one unit of evidence."
    yield (
        "One weighted correction (Benjamini and Hochberg 1995; Genovese, Roeder and Wasserman "
        f"2006) covered all tests, at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}."
    )
    ranking = _RANKINGS[findings.method].format(weight=findings.frequency_weight)
    yield f"Words were ranked by {ranking}."


def terms(result: "Terms", options: ReportOptions) -> Iterator[str]:
    yield (
        "Word counts were modelled with a heavy-tailed log-log rate distribution (Rennie 2005), "
        "with one parameter for each word, a tail shared by all words, and an exponent on document "
        f"length ({result.model.length_exponent:.2f}). A word’s typical rate is its expected count "
        "under the model, divided by the number of words in the corpus. Its burstiness is the "
        "number of documents that would hold it if its occurrences fell at random, divided by the "
        "number that do."
    )


def models(result: Any, options: ReportOptions) -> Iterator[str]:
    yield (
        "Models of word counts, among them the log-log rate model (Rennie 2005), were fitted to a "
        "random part of the documents and compared by log-likelihood on the others, with standard "
        "errors over documents."
    )


def concordance(result: Any, options: ReportOptions) -> Iterator[str]:
    yield f"Every use of “{result.word}” was listed in its context."
