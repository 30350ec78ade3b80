"""So many labels that one pseudo-count for each would outweigh the data."""

import math
from functools import partial

import numpy as np

from engine.contract.assumptions import MANY_LABELS, Check, Seen
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, MarkRole, Points, Values
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, WHOLE

FEW_LABELS = 10  # or fewer keep one pseudo-count each
WHOLE_WEIGHT = 4  # observations that the default prior is worth, once it is spread over the labels
_MOST_BARS = 20
_REMEDY = f"the default prior was given the weight of {WHOLE_WEIGHT} observations in all, spread evenly over the labels"


def _picture(counts: Values) -> Figure:
    commonest = np.sort(counts)[::-1][:_MOST_BARS]
    places = np.arange(1.0, len(commonest) + 1)
    seen = commonest / counts.sum()
    swamped = (commonest + 1) / (counts.sum() + len(counts))
    marks = [
        Bars("seen", places, seen, role=MarkRole.DATA, label="Seen"),
        Points("swamped", places, swamped, role=MarkRole.PRIOR, label="With one more of each"),
    ]
    across = Axis(0.4, len(commonest) + 0.6, "Labels, from the commonest", WHOLE)
    panel = Panel(across, Axis(0, 1.15 * seen[0], "Share", PERCENT), marks)
    return Figure([panel], "The shares that were seen, and what the plain prior would make of them.")


def examine_many_labels(counts: Values) -> Check | None:
    """The plain prior moves a share by about labels / √observations of its standard error. None for a few labels."""
    total = float(counts.sum())
    if len(counts) <= FEW_LABELS or not total:
        return None
    swamps = len(counts) > math.sqrt(total) / 4
    added = Noun.of("made-up observation").counted(len(counts))
    says = f"One pseudo-count for each label would add {added} to the {total:,.0f} real ones, "
    says += "and pull the shares together." if swamps else "which hardly matters."
    return Check(MANY_LABELS, Seen.YES if swamps else Seen.NO, says, "many labels", _REMEDY, partial(_picture, counts))
