"""A generalised linear model as it was written, and the priors that can be stated for one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.bases.glm.averages import PredictorChange
from engine.bases.glm.departures.checking import Advice
from engine.bases.glm.design import Design
from engine.bases.glm.families import CUMULATIVE, FAMILIES, GlmFamily
from engine.bases.glm.slopes import SlopePriors
from engine.bases.glm.spelling import Spelling
from engine.bases.sampled.base import Written
from engine.bases.sampled.priors import Slot, positive
from engine.contract.assumptions import Check
from engine.contract.recipe import Recipe

PRIOR_KEYS = ("intercept", "slope", "slope[]", "sd", "df", "shape", "group_sd", "group_sd[]")
GROUP_SD = positive("group_sd", "Spread of groups", "How far groups typically lie from the average group.")


def intercept_slot(family: GlmFamily) -> Slot:
    scale = f", in {family.link.scale}" if family.link.scale else ""
    tip = f"The outcome where all predictors are 0{scale}. The default applies at the predictors' means instead."
    return Slot("intercept", "Intercept, at predictors of 0", tip)


def slope_priors(family: GlmFamily) -> SlopePriors:
    return SlopePriors(f"the {family.link.scale or 'outcome'}")


def group_slot(group: str = "", varying: str = "") -> Slot:
    """The spread of one of several groupings, or of a predictor's slopes, or of both."""
    index = ":".join(filter(None, [varying, group]))
    if varying:
        label = f"Spread of slopes of {varying}" + (f" by {group}" if group else "")
        return positive(f"group_sd[{index}]", label, "How much the slope differs between groups.")
    return GROUP_SD._replace(key=f"group_sd[{index}]", label=f"Spread of {group}") if group else GROUP_SD


def slots(
    recipe: Recipe, family: GlmFamily, sources: Sequence[str], groups: Sequence[str], varying: Sequence[str]
) -> list[Slot]:
    slopes = slope_priors(family).slots(recipe, sources)
    level = [] if family.link is CUMULATIVE else [intercept_slot(family)]
    suffixes = groups if len(groups) > 1 else [""] * len(groups)
    of_groups = [group_slot(suffix, name) for suffix in suffixes for name in ("", *varying)]
    return [*level, *slopes, *FAMILIES.get(family.widened, family).slots, *of_groups]


@dataclass(frozen=True, eq=False)
class Linear(Written):
    """The linear predictor is `level` plus each coefficient times its regressor less that one's offset.

    An ordinal model has cuts in place of a `level`. `changes` are the effects that it reports in the outcome's units.
    """

    design: Design
    checks: Sequence[Check]
    advice: Advice | None
    spelling: Spelling
    level: str
    offsets: Mapping[str, float]
    changes: Sequence[PredictorChange]
