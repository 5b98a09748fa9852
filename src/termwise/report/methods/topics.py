"""Sentences on topic models."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.base.display import counted
from termwise.report.methods.analyses import FREX, Options
from termwise.report.methods.reading import word_rules

if TYPE_CHECKING:
    from termwise.labels.result import Labels
    from termwise.topics.result import Topics


def labelling(labels: "Labels", options: Options) -> Iterator[str]:
    shrinkage = "" if labels.word_counts is None else " and James-Stein shrinkage of exclusivity"
    frex = FREX.format(weight=labels.frequency_weight)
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


def fitting(topics: "Topics", options: Options) -> Iterator[str]:
    model = topics._model
    if model.corpus is None and model.rules.language:  # a saved model keeps only its rules
        yield from word_rules(model.rules)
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
    yield from labelling(topics.label(options.get("frequency_weight", 0.5)), options)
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


def choice(result: Any, options: Options) -> Iterator[str]:
    yield (
        "Structural Topic Models (Roberts, Stewart and Airoldi 2016) with different numbers of "
        "topics were compared by document completion: a random sample of the documents lost about "
        "half of their words before the fits, and each model was scored by the mean log "
        "probability that it gave to those words. Standard errors are for differences from the "
        "best model, paired by document. Semantic coherence (Mimno et al. 2011) and exclusivity "
        "(Bischof and Airoldi 2012) are means over topics."
    )
