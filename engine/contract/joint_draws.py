"""Draws of several quantities of a finding at once, with the dependence between them kept."""

from collections.abc import Sequence

import numpy as np

from engine.beliefs.sampled import Sampled
from engine.contract.finding import Finding
from engine.figures.marks import Values


def joint_draws(finding: Finding, names: Sequence[str], shape: tuple[int, int], seed: int) -> dict[str, Values]:
    """By chain and draw. A sampled finding gives all of its own draws, and an exact one fresh draws in `shape`.

    In a sampled finding, a quantity that is worked out from others must be `Sampled` with one draw for each of theirs.
    """
    random, run = np.random.default_rng(seed), finding.sampling
    drawn: dict[str, Values] = {}
    if run is not None:
        shape = (run.settings.chains, run.count)
        for name in names:
            belief = finding.quantities[name].belief
            if isinstance(belief, Sampled) and belief.as_drawn.size == shape[0] * shape[1]:
                drawn[name] = belief.as_drawn
    count, wanted = shape[0] * shape[1], [name for name in names if name not in drawn]
    if finding.hypotheses:
        chances = np.array(list(finding.hypotheses.values()))
        true = random.choice(len(chances), count, p=chances / chances.sum())
        drawn |= {name: (true == at).astype(float) for at, name in enumerate(finding.hypotheses) if name in wanted}
    elif finding.joint is not None and wanted:
        drawn = {**finding.joint(wanted, count, random), **drawn}
    for name in wanted:
        if name not in drawn:
            drawn[name] = finding.quantities[name].belief.draws(count, random)
    return {name: drawn[name].reshape(shape) for name in names}
