"""The incidents worth weighing: those that a search finds, and the best rivals to them."""

from collections.abc import Sequence

import numpy as np

from engine.exact.state_space.model import StateSpaceModel
from engine.exact.state_space.search import OUTLIER, STEP, TURN, IncidentCandidate, Search
from engine.exact.state_space.structures import Structure

_MOST_INCIDENTS = 60  # beside the wild rows, of which there may be any number
_MOST_UNSURE = 12  # more at a time, under a structure that may well be wrong
_MANY = 5  # steps that show through wandering, and so hint at a staircase
_LASTING = 0.2  # the odds that a jump in the very last row is a step, and not an outlier


def proposals(
    model: StateSpaceModel,
    structure: Structure,
    found: Sequence[IncidentCandidate],
    earlier: Sequence[IncidentCandidate],
) -> list[IncidentCandidate]:
    """Under the best structure so far and, since wandering can hide steps, at first under a still one too."""
    if not model.assumed.incidents:
        return list(found)
    most = min(_MOST_INCIDENTS, 2 + model.freedom // 8)
    few = min(most, len(found) + _MOST_UNSURE)
    search = Search.of(model, structure, found).settled(pruning=False)
    search = search.extended(few if structure.is_restless(len(model.seen)) else most)
    if len(search.found) > max(1, len(found)):
        search = search.settled()
    others = [search.best([kind])[1] for kind in (STEP, TURN, OUTLIER)]
    if len(search.found) == 1 and not search.found[0].known:
        rest = search.without(search.found[0])
        others += [rest.best([kind])[1] for kind in (STEP, TURN)]
    if not earlier and structure != Structure():
        many = sum(each.kind == STEP for each in search.found) >= _MANY
        still = Search.of(model.without_drift, Structure(), search.found if many else found)
        firsts = [still.best([kind])[1] for kind in (STEP, TURN)]
        others = [*_if_promising(still.extended(most if many else few), search), *firsts, *others]

    proposed = list(search.found)
    for other in [*others, *earlier]:
        if other is not None and len(proposed) < most + _MOST_UNSURE and not other.is_among(proposed):
            proposed.append(other)
    if "step" in model.assumed.incidents:
        last = np.flatnonzero(model.seen)[-1]
        ends = [each for each in proposed if (each.kind, each.slot) == (OUTLIER, last)]
        proposed = [each for each in proposed if each.known or (each.kind, each.slot) != (STEP, last)]
        proposed += [each._replace(kind=STEP, log_weight=each.log_weight + np.log(_LASTING)) for each in ends]
    return proposed


def _if_promising(still: Search, best: Search) -> Sequence[IncidentCandidate]:
    """A still level with many steps is also how a random walk looks, but it then fits far worse."""
    margin = 10 + 0.15 * still.fit.model.freedom  # leaves room for noise that is somewhat correlated
    return still.settled().found if still.log_posterior > best.log_posterior - margin else ()
