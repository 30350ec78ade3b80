"""The checks of an impact analysis: a season, the controls, an earlier drift, wild values, and placebo dates."""

from dataclasses import replace
from functools import partial

from engine.analyses.impact.counterfactual import model_of
from engine.analyses.impact.sentences import ImpactWording
from engine.analyses.impact.views import actual_figure, controls_figure, placebo_figure
from engine.bases.series.calendar import seasons_in_words
from engine.contract.assumptions import AFFECTED_CONTROLS, FALSE_ALARMS, OUTLIERS, PARTING, SEASON, Check, Seen
from engine.decisions.evidence import convincing
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import chance, plain


def _season_check(wording: ImpactWording) -> Check | None:
    model = wording.impact.model
    if not (model.panel.series.seasons or model.stated.periods):
        return None
    in_full = model_of(model.panel, model.comparison, model.stated._replace(without=frozenset()), model.known)
    found = [season for season, _ in in_full.fitted.seasons]
    patterns = seasons_in_words(found)
    beyond = " beyond that of the controls" if model.comparison.used else ""
    says = f"The rows follow {patterns}{beyond}." if found else f"No pattern{beyond} stands out from the noise."
    remedy = "each season is learned from the rows before the start, and carried on after it"
    seen = Seen.YES if found else Seen.NO
    return Check(SEASON, seen, says, patterns, remedy, stated=bool(model.stated.periods))


def _controls_check(wording: ImpactWording) -> Check | None:
    controls = wording.problem.controls
    if not controls.in_full.used:
        return None
    odd, doubtful = controls.suspects
    sentences = []
    if odd:
        sentences.append(f"{wording.names(odd)} changed at the start, unlike the other controls.")
    if doubtful:
        sentences.append(
            f"{wording.names(doubtful)} changed at the start too. That may be your action's doing, or something "
            "that would have happened anyway. If you know that it was not your action, untick this."
        )
    says = " ".join(map(capitalised, sentences)) or "No control did anything unusual at the start."
    brief = f"a change in {wording.names(odd + doubtful)} at the start" if sentences else "affected controls"
    remedy = "a control that changed unlike its peers is left out, and one with too few peers is used in half the draws"
    seen = Seen.YES if sentences else Seen.NO
    return Check(AFFECTED_CONTROLS, seen, says, brief, remedy, partial(controls_figure, wording))


def _parting_check(wording: ImpactWording) -> Check | None:
    if (parting := wording.impact.parting) is None:
        return None
    says = "It kept in step with its controls up to the start."
    seen = Seen.NO
    if parting.seen:
        seen = Seen.YES if convincing(parting.log_factor) else Seen.UNSURE
        says = (
            f"The chance is {chance(parting.chance)} that it was already moving away from its controls, and might have "
            "gone on doing so. If that was your action's doing, choose an earlier start."
        )
    brief = "a drift from the controls before the start"
    remedy = "a recent drift from the controls is carried on after the start, in proportion to the evidence for it"
    return Check(PARTING, seen, says, brief, remedy, partial(controls_figure, wording))


def _placebo_check(wording: ImpactWording) -> Check | None:
    impact = wording.impact
    if not impact.placebos:
        return None
    seen = Seen.YES if impact.widening > 1 else Seen.NO
    says = wording.placebo_sentence()
    if seen is Seen.YES:
        says += f" That is too often, and calls for a range {plain(impact.widening, 2)} times as wide."
    remedy = "the range of what would have happened is widened to match the errors at earlier dates"
    return Check(FALSE_ALARMS, seen, says, "false alarms at earlier dates", remedy, partial(placebo_figure, wording))


def _wild_check(wording: ImpactWording) -> Check:
    wild, period = wording.impact.wild, wording.calendar.period.one
    dates = listed([wording.calendar.at(wording.times[place]) for place in wild], 3)
    brief = f"{'a wild value' if len(wild) == 1 else 'wild values'} {dates}".strip()
    says = f"From the start on, no {period} stands alone, far from the others."
    if wild:
        says = f"That is {brief}, far from the others after the start. If it is real and your doing, untick this."
    remedy = f"a lone {period} that is far out of line does not count towards the effect"
    return Check(OUTLIERS, Seen.YES if wild else Seen.NO, says, brief, remedy, partial(actual_figure, wording))


def impact_checks(wording: ImpactWording) -> list[Check]:
    examinations = (_season_check, _controls_check, _parting_check, _wild_check, _placebo_check)
    checks = (examine(wording) for examine in examinations)
    return [replace(check, allowed=wording.problem.policy.allows(check)) for check in checks if check]
