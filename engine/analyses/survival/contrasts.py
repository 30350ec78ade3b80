"""The two labels of a predictor whose risks differ most surely."""

import math
from itertools import permutations
from typing import NamedTuple

import numpy as np

from engine.analyses.survival.fit import Lifetimes
from engine.analyses.survival.structure import CHANGE, SLOPE
from engine.bases.glm.phrases import Spoken
from engine.bases.glm.predictors import Predictor
from engine.beliefs.sampled import Sampled
from engine.contract.posterior import Quantity
from engine.views.summary import Central, Summary
from engine.wording.chances import shortened

_MOST_LABELS = 12
_LONGEST_LABEL = 30


class LabelContrast(NamedTuple):
    """`ratio` is the hazard ratio of the riskier label to the safer, and `where` picks out the riskier's rows."""

    ratio: Summary
    where: str
    safer: str


def surest_contrast(found: Lifetimes, predictor: Predictor) -> LabelContrast | None:
    """None unless it has several labels, and two of them clearly differ in the same way at all times."""
    structure = found.structure
    if not 2 < len(predictor.choices) <= _MOST_LABELS or structure.has(CHANGE, predictor):
        return None
    slopes = [each for each in structure.of_kind(SLOPE) if each.predictor is predictor]
    logs = {each.factor.level or 1: found.run.draws(str(each.key)) for each in slopes}
    logs[0] = np.zeros_like(next(iter(logs.values())))
    gaps = {(first, second): logs[first] - logs[second] for first, second in permutations(logs, 2)}
    pair = max(gaps, key=lambda pair: gaps[pair].mean() - 2 * gaps[pair].std())
    riskier, safer = (shortened(predictor.choices[level], _LONGEST_LABEL) for level in pair)
    belief = Sampled(np.exp(np.clip(gaps[pair], -300, 300)), support=(0, math.inf))
    ratio = Central(Quantity(f"{riskier} vs {safer}", belief), found.interval)
    if ratio.region[0][0] <= 1:
        return None
    return LabelContrast(ratio, f"where {Spoken.of(predictor.title).does('are')} {riskier}", safer)
