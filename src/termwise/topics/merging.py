"""Join topics that a reader finds to be one. Nothing is refitted."""

from dataclasses import replace

from termwise.base.errors import TermwiseError
from termwise.topics.fitted import FittedModel


def merge(model: FittedModel, sets: list[list[int]]) -> FittedModel:
    """Each set takes the place of its lowest number, and the later topics close up."""
    into = list(range(len(model.groups)))
    for one in sets:
        if len(set(one)) < 2:
            raise TermwiseError(f"A merge needs two or more different topics; got {one}.")
        joined = {into[topic] for topic in one}  # sets that overlap become one
        into = [min(joined) if topic in joined else topic for topic in into]
    members = [[old for old, new in enumerate(into) if new == one] for one in sorted(set(into))]
    if len(members) < 2:
        raise TermwiseError("That would merge all the topics into one. Leave at least two.")

    def name(olds: list[int]) -> str | None:
        return " + ".join(dict.fromkeys(filter(None, (model.names[old] for old in olds)))) or None

    moves = [
        f"{' and '.join(map(str, olds))} into {new}"
        for new, olds in enumerate(members)
        if len(olds) > 1
    ]
    return replace(
        model,
        groups=[sorted(part for old in olds for part in model.groups[old]) for olds in members],
        names=tuple(map(name, members)),
        notes=(
            *model.notes,
            f"Merged topics {'; '.join(moves)}. The topics now run from 0 to {len(members) - 1}.",
        ),
    )
