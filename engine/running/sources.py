"""Makes a finding answer for what it rests on: it names its sources, and is no more reliable than they are."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np

from engine.contract.finding import Finding, Notice
from engine.contract.linked import Linked, follow
from engine.contract.links import links_of
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.reused_rows import alike_rows_notices
from engine.wording.chances import quoted
from engine.wording.nouns import listed

_DRAWS = 2000
_DEPENDENT = 0.3  # the correlation beyond which taking two priors as unrelated is worth a warning


def followed(recipe: Recipe) -> dict[str, Linked]:
    """By field, those links that lead somewhere."""
    found = {}
    for field, link in links_of(recipe).items():
        with suppress(InputError):
            found[field] = follow(recipe, link)
    return found


def with_sources_accounted_for(recipe: Recipe, finding: Finding) -> Finding:
    linked = followed(recipe)
    priors = {field.removeprefix("priors."): each for field, each in linked.items() if field.startswith("priors.")}
    doubtful = {each.source.name: each.source.caveat for each in linked.values() if each.source.caveat}
    notices = [
        Notice(f"This result is not reliable. It rests on {quoted(name)}, {caveat}. Mend that first.")
        for name, caveat in doubtful.items()
    ]
    notices += [*_dependent_priors(priors, finding.joint_priors), *alike_rows_notices(recipe)]
    origins = [
        f"the prior on {key} is {each.link.quantity} in {quoted(each.source.name)}" for key, each in priors.items()
    ]
    return replace(
        finding,
        warnings=[*notices, *finding.warnings],
        priors=f"{finding.priors} ({listed(origins)})" if origins else finding.priors,
        doubtful_sources=list(doubtful),
        linked=linked,
    )


def _dependent_priors(priors: dict[str, Linked], joint: Collection[str]) -> Iterator[Notice]:
    for (first, one), (second, other) in combinations(priors.items(), 2):
        if one.link.source != other.link.source or one.key == other.key or (first in joint and second in joint):
            continue
        if abs(np.corrcoef(one.draws(_DRAWS), other.draws(_DRAWS))[0, 1]) > _DEPENDENT:
            yield Notice(
                f"The priors on {quoted(first)} and {quoted(second)} move together in {quoted(one.source.name)}, "
                "but here they are taken one by one. For the full answer, add the new rows to that analysis."
            )
            return
