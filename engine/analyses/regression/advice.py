"""What to do about a regression."""

from collections.abc import Sequence

from engine.analyses.regression.links import PredictorEffect, tangled
from engine.analyses.regression.sentences import typical_outcome
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.phrases import Spoken, subject
from engine.wording.advice import TRY_IT_FIRST, plan_on
from engine.wording.nouns import listed

_MOST_NAMED = 4


def advice(fitted: Fitted, found: Sequence[PredictorEffect]) -> str:
    if not found:
        typical = typical_outcome(fitted)
        return plan_on(typical.about, typical.likely)
    outcome = subject(fitted.design).words
    linked = [each for link in found if link.clear for each in link.predictors] or tangled(fitted, found)
    if not linked:
        return f"Do not count on these predictors to explain {outcome}. More rows would give a sharper answer."
    names = listed([Spoken.of(each.title).words for each in dict.fromkeys(linked)], _MOST_NAMED)
    return f"To predict or change {outcome}, look first at {names}. {TRY_IT_FIRST}"
