"""The strongest step of a series, or the best candidate for one."""

from collections.abc import Sequence

import numpy as np

from engine.exact.state_space.incidents import choice_log_odds
from engine.exact.state_space.posterior import paired_normals
from engine.exact.state_space.reading import Reading
from engine.exact.state_space.results import Incident, Step
from engine.exact.state_space.search import FIRST, STEP, Search


def strongest_step(reading: Reading, claimed: Sequence[Incident]) -> Step:
    """Its date and size are weighed under the best structure, given the other incidents."""
    posterior = reading.posterior
    weighed, model = posterior.weighed, posterior.model
    lattice = model.lattice
    steps = [each for each in claimed if each.kind == "step"] or [e for e in reading.incidents if e.kind == "step"]
    best = max(steps, key=lambda step: step.log_odds, default=None)
    own = None if best is None else (STEP, lattice.slots[best.row])
    others = [each for each in weighed.found if (each.kind, each.slot) != own]
    search = Search.of(model, weighed.structure, others)
    factors = search.log_factors[STEP].copy()
    if best is not None and best.known:
        factors = np.where(np.arange(len(factors)) == lattice.slots[best.row], 0, -np.inf)
    elif not np.isfinite(factors.max()):  # no step may be found, so any row but the first is as good as another
        factors = np.where(model.seen & (model.seen.cumsum() > 1), 0, -np.inf)
    chances = np.exp(factors - factors.max())
    chances /= chances.sum()

    rng = np.random.default_rng(2)
    slots = rng.choice(len(chances), posterior.draws // 2, p=chances).repeat(2)
    information = search.information[STEP, slots].clip(1e-12)
    sizes = search.scores[STEP, slots] / information
    sds = np.sqrt(search.fit.variance / information)
    middles, spreads = (np.stack([each[slots - 1], each[slots]]) for each in (reading.level, posterior.level_sd))
    shocks = paired_normals(rng, posterior.draws, 2).T
    middle = middles.mean(axis=0) + np.sqrt(((spreads**2).mean(axis=0) - sds**2 / 4).clip(sds**2 / 4)) * shocks[0]
    half = (sizes + sds * shocks[1]) / 2
    before, after = model.scale.back(middle - half), model.scale.back(middle + half)

    any_step = choice_log_odds(weighed, lambda choice: any(each.kind == STEP for each in weighed.chosen(choice)))
    log_odds = best.log_odds if best is not None and best in claimed else any_step
    by_row = np.bincount(lattice.rows, chances, len(lattice.slots))
    return Step(log_odds, log_odds - float(np.log(FIRST[STEP])), by_row, before, after)
