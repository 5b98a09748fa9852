"""Sentences on topic models."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.base.display import counted
from termwise.base.notes import collect_notes
from termwise.report.methods.analyses import FREX, ReportOptions
from termwise.report.methods.reading import word_rules

if TYPE_CHECKING:
    from termwise.labels.result import Labels
    from termwise.topics.result import Topics


def labelling(labels: "Labels", options: ReportOptions) -> Iterator[str]:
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


def fitting(topics: "Topics", options: ReportOptions) -> Iterator[str]:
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
    if model.parameters.concentration is not None:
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
            "A topic’s stability is the share of rough fits to halves of the documents in which it "
            "came back."
        )
        if model.settings is None or model.settings.start is None:
            yield "The final fit started from their consensus."
    if model.is_merged:
        yield f"The fitted topics were then merged into {topics.k}."
    yield from labelling(topics.label(options.get("frequency_weight", 0.5)), options)
    if topics.prevalence or options.get("formula"):
        yield from _effects(topics, options)


def _effects(topics: "Topics", options: ReportOptions) -> Iterator[str]:
    from termwise.topics.effects.arguments import analysis_of

    model, formula, weights = topics._model, options.get("formula"), options.get("weights")
    with collect_notes():  # the result has said these things already
        cluster = analysis_of(model, formula, cluster=options.get("cluster")).clustered_by
    outcome = "Each topic’s share, estimated by least squares and so without shrinkage, was"
    outcome = "Draws of each topic’s share were" if model.unshrunk is None else outcome
    weights = f"“{weights}”" if isinstance(weights, str) else weights is not None and "given values"
    yield (
        f"{outcome} regressed on {f'“{formula}”' if formula else 'the covariates'}"
        f"{f', weighted by {weights}' if weights else ''}."
    )
    yield (
        f"Standard errors were {f'clustered by {cluster}' if cluster else 'robust'} (Bell and "
        "McCaffrey 2002), and no smaller than the pooled ones"
        f"{'' if model.refit_mixing is None else '; they included the variance between refits'}."
    )
    yield (
        "One correction (Benjamini and Hochberg 1995) covered a covariate’s levels in all topics, "
        f"at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}."
    )


def choice(result: Any, options: ReportOptions) -> Iterator[str]:
    yield (
        "Structural Topic Models (Roberts, Stewart and Airoldi 2016) with different numbers of "
        "topics were compared by document completion: a random sample of the documents lost about "
        "half of their words before the fits, and each model was scored by the mean log "
        "probability that it gave to those words. Standard errors are for differences from the "
        "best model, paired by document. Semantic coherence (Mimno et al. 2011) and exclusivity "
        "(Bischof and Airoldi 2012) are means over topics."
    )
