"""The strongest step of a series, or the best candidate for one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.exact.state_space.incidents import choice_log_odds
from engine.exact.state_space.posterior import DRAWS, paired_normals
from engine.exact.state_space.reading import LevelReader
from engine.exact.state_space.results import Incident, StrongestStep
from engine.exact.state_space.search import FIRST, STEP, Search


def strongest_step(reading: LevelReader, claimed: Sequence[Incident]) -> StrongestStep:
    """Its date and size are weighed under the best structure, given the other incidents."""
    weighed, model = reading.posterior.weighed, reading.posterior.model
    lattice = model.lattice
    steps = [each for each in reading.incidents if each.kind == "step"]
    best = max(steps, key=lambda step: (step in claimed, step.log_odds), default=None)
    earlier = steps[steps.index(best) - 1] if best in steps[1:] else None
    if best is not None and earlier in claimed and earlier is not None and best.undoes(earlier):
        best = earlier  # the start of a dip says more than its end
    own = None if best is None else (STEP, lattice.slots[best.row])
    others = [each for each in weighed.found if (each.kind, each.slot) != own]
    assumed = replace(model.assumed, trend=0 in weighed.choice)
    search = Search.of(replace(model, assumed=assumed), weighed.structure, others)
    factors = search.log_factors[STEP].copy()
    if best is not None and best.known:
        factors = np.where(np.arange(len(factors)) == lattice.slots[best.row], 0, -np.inf)
    elif not np.isfinite(factors.max()):  # no step may be found, so any row but the first is as good as another
        factors = np.where(model.seen & (model.seen.cumsum() > 1), 0, -np.inf)
    chances = np.exp(factors - factors.max())
    chances /= chances.sum()

    rng = np.random.default_rng(2)
    slots = rng.choice(len(chances), DRAWS // 2, p=chances).repeat(2)
    information = search.information[STEP, slots].clip(1e-12)
    sizes = search.scores[STEP, slots] / information
    variances = model.variance(search.fit.squares - sizes**2 * information, weighed.structure.fresh)
    sds = np.sqrt(variances / information)
    where = slots if own is None else np.full(len(slots), own[1])  # the smoothed level has the step only there
    edges = np.array([0, *sorted(each.slot for each in others if each.kind == STEP), len(chances)])
    following = np.searchsorted(edges, slots)
    later = (edges[following] - slots + 1) / (edges[following] - edges[following - 1] + 1)
    later = np.full(DRAWS, 0.5) if weighed.structure.wanders else later.clip(0, 1)
    # The mean of the two sides, weighted by their rows, does not depend on the size of the step.
    shocks = paired_normals(rng, DRAWS, 2).T * sds
    mean = (
        (1 - later) * reading.level[where - 1] + later * reading.level[where] + np.sqrt(later * (1 - later)) * shocks[0]
    )
    before, after = (model.scale.back(mean + share * (sizes + shocks[1])) for share in (-later, 1 - later))

    any_step = choice_log_odds(weighed, lambda choice: any(each.kind == STEP for each in weighed.chosen(choice)))
    log_odds = best.log_odds if best is not None and best in claimed else any_step
    by_row = np.bincount(lattice.rows, chances, len(lattice.slots)).astype(float)
    row = best.row if best is not None and best in claimed else int(by_row.argmax())
    return StrongestStep(log_odds, log_odds - float(np.log(FIRST[STEP])), row, by_row, before, after)
