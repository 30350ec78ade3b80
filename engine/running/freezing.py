"""Turns live links into copies of what they lead to now."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial

import numpy as np
from scipy import special

from engine.beliefs.stratified import stratified_scores
from engine.checks.work import finish
from engine.contract.linked import Linked, follow
from engine.contract.links import Link, links_of, with_links
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.finished import Finished
from engine.running.upstream import Upstream

_DRAWS = 10_000
_DIGITS = 8


def with_frozen(
    users: Mapping[str, Sequence[Recipe]],
    finished: Mapping[str, Finished],
    report: Callable[[float], object] = lambda _: None,
    *,
    strictly: bool = True,
) -> list[Recipe]:
    """The recipes with their links frozen. `users` has them by the id of the source that those links lead to.

    Unless `strictly`, a link that leads to no result is left as it is.
    """
    upstream = Upstream(finished, lambda run: report(run.progress))
    recipes = {each.id: each for group in users.values() for each in group}
    try:
        for source_id, group in users.items():
            for each in group:
                copies = _copies(finish(upstream.received(each)), source_id, strictly)
                recipes[each.id] = with_links(recipes[each.id], partial(_copy_of, copies))
    finally:
        upstream.keep_only_for(None)
    return list(recipes.values())


def _copy_of(copies: Mapping[Link, Link], link: Link) -> Link:
    return copies.get(link, link)


def _copies(recipe: Recipe, source_id: str, strictly: bool) -> dict[Link, Link]:
    linked = []
    for link in dict.fromkeys(links_of(recipe).values()):
        with nullcontext() if strictly else suppress(InputError):
            if link.live and link.source == source_id:
                each = follow(recipe, link)
                linked.append((each, _kept(each)))
    loadings = _loadings([each for each, _ in linked])
    return {each.link: kept.with_parts(along=along) for (each, kept), along in zip(linked, loadings, strict=True)}


def with_thawed(recipe: Recipe, source_id: str) -> Recipe:
    return with_links(recipe, lambda link: link.thawed if link.source == source_id else link)


def _loadings(linked: Sequence[Linked]) -> list[tuple[float, ...]]:
    """A square root of the correlations of their normal scores: a Gaussian copula."""
    if len(linked) < 2:
        return [()] * len(linked)
    draws = np.array([each.draws(_DRAWS) for each in linked])
    ties = np.array([stratified_scores(_DRAWS, each.link.quantity) for each in linked])
    ranks = np.lexsort((ties, draws)).argsort(axis=1)
    values, vectors = np.linalg.eigh(np.corrcoef(special.ndtri((ranks + 0.5) / _DRAWS)))
    return [tuple(row) for row in (vectors * np.sqrt(values.clip(0))).round(4).tolist()]


def _kept(linked: Linked) -> Link:
    belief = linked.quantity.belief
    return linked.link.with_parts(
        frozen=belief.median if belief.sd == 0 else linked.distribution.text(_DIGITS),
        name=linked.source.name,
        percent=linked.quantity.unit.percent,
        currency=linked.quantity.unit.currency,
        caveat=linked.source.caveat,
    )
