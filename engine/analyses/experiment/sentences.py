"""An experiment in words: one piece of advice, its reason, and what else to know."""

import math
from collections.abc import Sequence
from functools import partial

from engine.analyses.experiment.effects import Effect, level_range, level_words
from engine.analyses.experiment.fit import Readout, Score, SegmentDifference
from engine.analyses.experiment.headings import evident_control
from engine.analyses.experiment.inputs import CONTROL
from engine.analyses.experiment.metrics import GUARDRAIL, METRICS, SECONDARY, Metric
from engine.contract.finding import KeyFigure, Offer
from engine.views.summary import range_line
from engine.wording.amounts import amount, in_points
from engine.wording.nouns import ROW, Noun, capitalised, listed
from engine.wording.numbers import PERCENT, plain

DAY = Noun.of("day")
_MOST_NAMED = 3
_WORTH_TELLING = 1.05  # times the units that an adjustment is worth
_WORTH_A_SENTENCE = 1.1
_STRETCHES = ((28, 1, "day"), (120, 7, "week"), (730, 30.4, "month"), (math.inf, 365, "year"))  # up to so many days
_LONG_WAIT = 4  # times the units so far
_LONGEST_WAIT = 365  # days


def stretch_of(days: float, more: str = "") -> str:
    """Such as "12 more days" or "5 weeks"."""
    size, unit = next((size, unit) for longest, size, unit in _STRETCHES if days <= longest)
    return Noun.of(f"{more}{unit}").counted(max(math.ceil(days / size - 0.1), 1), 2)


def _moves(metric: Metric, effect: Effect) -> str:
    """Such as "raises crashes by 86%"."""
    good = metric.is_judged and metric.welcomes(effect.estimate)
    verb = ("lifts" if good else "raises") if effect.estimate > 0 else ("cuts" if good else "lowers")
    return f"{verb} {metric.words} by {effect.size(effect.estimate)}"


def _all_moves(scores: Sequence[Score], most: int = 2) -> str:
    return _joined([_moves(score.metric, score.effect) for score in _worst_first(scores)[:most]])


def _worst_first(scores: Sequence[Score]) -> list[Score]:
    return sorted(scores, key=lambda score: score.result.estimate / score.result.error)


def _joined(clauses: Sequence[str]) -> str:
    """A verb that they share is said once."""
    first, *others = clauses
    return listed([first, *(other.removeprefix(f"{first.split()[0]} ") for other in others)])


def _opening(found: Readout, arms: Sequence[int]) -> str:
    """Names that start a sentence. The user's own spelling is kept."""
    names = listed([found.spoken(arm) for arm in arms], _MOST_NAMED + 1)
    return names if found.spoken(arms[0]) == found.names[arms[0]] else capitalised(names)


def tolerance_words(found: Readout, metric: Metric) -> str:
    measured = found.measured(metric)
    size = found.tolerance(metric)
    if found.beliefs[metric.place].has_lift:
        return PERCENT.exact(size / abs(measured.levels.levels[found.control]), 2)
    return amount(in_points(measured.unit.exact(size, 2)), measured.measured_in)


def _wait(found: Readout, arm: int) -> str:
    """Such as "about 12 more days". It is empty if no end is in sight."""
    units = found.units_to_go(arm)
    days = found.days_for(units)
    if days is not None and days <= _LONGEST_WAIT:
        return f"about {stretch_of(days, 'more ')}"
    return f"about {plain(max(math.ceil(units), 2), 2)} more {found.enrolment.noun.many}" if units < math.inf else ""


def _harms(found: Readout, arm: int) -> list[Score]:
    """What stops an arm."""
    primary = found.scores[found.primary][arm]
    guardrails = [score for score in found.of_arm(arm, GUARDRAIL) if score.result.blocks]
    if harms := [primary, *guardrails] if primary.result.harm else guardrails:
        return harms
    if (local := found.harmed_segment(arm)) is None:
        return []
    metric = local.metric._replace(words=f"{local.metric.words} for {who(found, local)}")
    effect = found.effect_in(metric, local.variation, local.variation.odd_one)
    return [found.scores[local.metric][arm]._replace(metric=metric, effect=effect)]


def _why_wait(found: Readout, arm: int) -> str:
    """Completes "B …"."""
    metric, _, result, effect = found.scores[found.primary][arm]
    worries = [score.metric.words for score in found.of_arm(arm, GUARDRAIL) if score.result.worries]
    if found.worn_off(arm):
        return f"did better on {metric.words} at first, but that has worn off"
    if result.gain:
        return f"{_moves(metric, effect)}, but may be bad for {listed(worries, _MOST_NAMED)}"
    if result.estimate > result.error:
        return f"is ahead on {metric.words} by {effect.size(effect.estimate)}, but that could be luck"
    return f"makes no clear difference to {metric.words} yet"


def headline(found: Readout) -> str:
    arm = found.featured
    name = found.spoken(arm)
    metric, _, result, effect = found.scores[found.primary][arm]
    match found.advice[arm]:
        case "ship":
            caveat = ", though that is wearing off" if found.fades(arm) else ""
            return f"Ship {name}: it {_moves(metric, effect)}{caveat}."
        case "stop":
            gain = f"{_moves(metric, effect)} but " if result.gain else ""
            return f"Don’t ship {name}: it {gain}{_all_moves(_harms(found, arm), 1 if gain else 2)}."
        case "flat":
            who = f"{name} does not improve" if len(found.others) == 1 else "no variant improves"
            return f"No difference worth having: {who} {metric.words} by as much as {tolerance_words(found, metric)}."
    wait = _wait(found, arm)
    reason = f"{name} {_why_wait(found, arm)}"
    if len(found.others) > 1 and result.estimate <= result.error and not found.worn_off(arm):
        reason = f"no variant makes a clear difference to {metric.words} yet"
    return f"Keep running{f' for {wait}' if wait else ''}: {reason}."


def detail(found: Readout) -> str:
    arm = found.featured
    reasons = {"ship": _guardrails, "wait": _so_far, "flat": _so_far}
    sentences = [reasons[found.advice[arm]](found, arm)] if found.advice[arm] in reasons else []
    sentences += [
        _side_effects(found, arm),
        _forgone(found, arm),
        _segments(found),
        *_other_arms(found),
        _saving(found),
    ]
    return " ".join(filter(None, [*sentences, _assumptions(found)]))


def _undirected(found: Readout) -> list[Metric]:
    """The metrics that the advice rests on, and whose direction is only assumed."""
    return [metric for metric in found.metrics if metric.is_judged and not metric.directed]


def _assumptions(found: Readout) -> str:
    control = found.names[found.control]
    guessed = CONTROL.key not in found.recipe.options and control != evident_control(found.names)
    parts = [f"{found.spoken(found.control)} to be the control"] if guessed else []
    parts += [f"higher {metric.words} to be better" for metric in _undirected(found)[:1]]
    return f"This takes {', and '.join(parts)}." if parts else ""


def _so_far(found: Readout, arm: int) -> str:
    """The range of what is in doubt. A long wait is for telling a small gain from none, which may not be needed."""
    if found.fades(arm):
        return f"{capitalised(halves_words(found, found.primary, arm))}."
    primary = found.scores[found.primary][arm]
    worries = [score for score in found.of_arm(arm, GUARDRAIL) if score.result.worries]
    metric, _, _, effect = _worst_first(worries)[0] if primary.result.gain and worries else primary
    whose = f" with {found.spoken(arm)}" if len(found.others) > 1 else ""
    sentence = f"The change in {metric.words}{whose} is likely to be from {effect.range}."
    if found.advice[arm] == "wait" and found.units_to_go(arm) > _LONG_WAIT * len(found.enrolment.arms):
        return f"{sentence} To finish sooner, raise its tolerance from {tolerance_words(found, metric)}."
    return sentence


def _guardrails(found: Readout, arm: int) -> str:
    """How much harm cannot yet be ruled out."""
    scores = found.of_arm(arm, GUARDRAIL)
    if not scores:
        return "No guardrail is set, so nothing was checked for harm."
    tolerated = [score for score in scores if score.result.harm]
    doubts = [score for score in scores if score.result.low < 0 and not score.result.harm]
    doubts.sort(key=lambda score: score.result.low / found.measured(score.metric).yardstick)
    bounds = [
        f"a fall of up to {effect.size(effect.low)} in {metric.words}"
        if metric.higher_is_better
        else f"a rise of up to {effect.size(effect.high)} in {metric.words}"
        for metric, _, _, effect in doubts
    ]
    start = f"It {_all_moves(tolerated)}, within your tolerance" if tolerated else "No guardrail shows harm"
    return f"{start}, but {listed(bounds, _MOST_NAMED + 1)} cannot yet be ruled out." if bounds else f"{start}."


def _side_effects(found: Readout, arm: int) -> str:
    """Real harm that the headline leaves out, and real changes that may be harm."""
    named = 1 if found.scores[found.primary][arm].result.gain else 2
    stops = _worst_first(_harms(found, arm))
    secondary = found.of_arm(arm, SECONDARY)
    unwelcome = [each for each in secondary if each.result.harm or (each.result.gain and not each.metric.directed)]
    harms = [*stops[named:], *unwelcome]
    return f"It also {_all_moves(harms, _MOST_NAMED)}." if harms else ""


def _forgone(found: Readout, arm: int) -> str:
    """What is given up by stopping an arm, where the headline names no gain."""
    if found.advice[arm] != "stop" or found.scores[found.primary][arm].result.gain:
        return ""
    gains = [each for each in found.of_arm(arm, SECONDARY) if each.result.gain and each.metric.directed]
    return f"On the other hand, it {_all_moves(gains, 1)}." if gains else ""


def halves_words(found: Readout, metric: Metric, arm: int) -> str:
    """It is empty unless the effect really changed."""
    if (halves := found.halves(metric, arm)) is None:
        return ""
    early, late = (effect.signed(effect.estimate) for effect in (found.effect_in(metric, halves, at) for at in (0, 1)))
    return f"the change with {found.spoken(arm)} was {early} in the first half of the days, and {late} in the second"


def who(found: Readout, difference: SegmentDifference) -> str:
    """The segment that is unlike the rest, such as "Android users"."""
    segments = difference.segments
    label = segments.names[difference.variation.odd_one]
    noun = found.enrolment.noun
    if noun == ROW or not segments.is_own(label):
        return f"{noun.many} with {found.words(segments.column)} “{label}”"
    return f"{label} {noun.many}"


def leading_difference(found: Readout) -> SegmentDifference | None:
    """That of the arm in the headline if it has one, and in a metric that the advice rests on."""
    ranked = sorted(found.differences, key=lambda each: (each.arm != found.featured, each.metric.role == SECONDARY))
    return next(iter(ranked), None)


def _segments(found: Readout) -> str:
    if (first := leading_difference(found)) is None:
        return ""
    if any(who(found, first) in score.metric.words for score in _harms(found, first.arm)):
        return ""  # it is the reason for the advice, and has been told
    label = first.variation.odd_one
    alike = [
        each
        for each in found.differences
        if (each.arm, each.segments, each.variation.odd_one) == (first.arm, first.segments, label)
        and (each is first or each.metric.role != SECONDARY)
    ]
    effects = [(each.metric, found.effect_in(each.metric, each.variation, label)) for each in alike[:2]]
    clauses = [
        _moves(metric, effect) if effect.excludes_zero else f"makes no clear difference to {metric.words}"
        for metric, effect in effects
    ]
    return f"For {who(found, first)}, unlike the rest, {found.spoken(first.arm)} {_joined(clauses)}."


def _other_arms(found: Readout) -> list[str]:
    """Every arm is judged against the control, so harm in one is told whichever leads."""
    words = found.primary.words
    ship, stop, wait, flat = (
        [arm for arm in found.advised(advice) if arm != found.featured] for advice in ("ship", "stop", "wait", "flat")
    )
    sentences = [f"Don’t ship {found.spoken(arm)}: it {_all_moves(_harms(found, arm))}." for arm in stop[:1]]
    if stop[1:]:
        sentences.append(f"{_opening(found, stop[1:])} {'do' if stop[2:] else 'does'} harm too.")
    if ship:
        sentences.append(f"{_opening(found, ship)} would also be an improvement.")
    if found.advice[found.featured] == "stop" and wait:
        more = _wait(found, wait[0])
        ending = f", and would need {more}" if more else ""
        sentences.append(f"{_opening(found, wait[:1])} {_why_wait(found, wait[0])}{ending}.")
    elif found.advice[found.featured] != "flat" and flat:
        sentences.append(
            f"{_opening(found, flat)} {'bring' if flat[1:] else 'brings'} no gain in {words} worth having."
        )
    return sentences


def saved(found: Readout) -> float:
    """The days that adjusting saves, or with no dates the units."""
    extra = max(found.measured(found.primary).variance_ratio - 1, 0)
    return extra * (found.days_run or len(found.enrolment.arms))


def saving_words(found: Readout) -> str:
    """Such as "saves about 9 days". It is empty if that is next to nothing."""
    if found.measured(found.primary).variance_ratio < _WORTH_TELLING:
        return ""
    if found.days_run is None:
        return f"is worth about {plain(math.ceil(saved(found)), 2)} more {found.enrolment.noun.many}"
    return f"saves about {DAY.counted(max(round(saved(found)), 1), 2)}"


def _saving(found: Readout) -> str:
    saving = saving_words(found)
    columns = listed([found.words(name) for name in found.problem.design.adjusted_for], _MOST_NAMED)
    notable = saving and found.measured(found.primary).variance_ratio >= _WORTH_A_SENTENCE
    return f"Adjusting for {columns} {saving}." if notable else ""


def key_figures(found: Readout) -> list[KeyFigure]:
    """The primary metric, the guardrail that fares worst, and the segment that is unlike the rest."""
    arm = found.featured
    guardrails = _worst_first(found.of_arm(arm, GUARDRAIL))
    figures = []
    for metric in (found.primary, *(score.metric for score in guardrails[:1])):
        measured = found.measured(metric)
        own, base = level_words(measured, measured.levels, arm, found.control)
        label = f"{capitalised(metric.words)} with {found.spoken(arm)}"
        likely = level_range(measured, measured.levels, arm, found.interval)
        figures.append(KeyFigure(label, own, _level_tip(found), f"{likely}; control {base}"))
    if (difference := leading_difference(found)) is None:
        effect = found.scores[found.primary][arm].effect
        ends = range_line(effect.range, found.interval)
        change = KeyFigure(f"Change in {found.primary.words}", effect.signed(effect.estimate), range=ends)
        return [figures[0], change, *figures[1:]]
    measured = found.measured(difference.metric)
    levels = measured.by_segment(difference.segments).part(difference.variation.odd_one)
    own, base = level_words(measured, levels, difference.arm, found.control)
    label = f"{capitalised(difference.metric.words)} for {who(found, difference)}"
    likely = level_range(measured, levels, difference.arm, found.interval)
    tip = f"With {found.spoken(difference.arm)}. {_level_tip(found)}"
    return [*figures, KeyFigure(label, own, tip, f"{likely}; control {base}")]


def _level_tip(found: Readout) -> str:
    adjusted = ", adjusted for what was known beforehand" if found.problem.design.adjusted_for else ""
    return (
        f"The level that was seen{adjusted}, with its {PERCENT.exact(found.interval)} range, and that in the control. "
        "The scorecard shows how sure the change is."
    )


def offers(found: Readout) -> list[Offer]:
    """Both directions, for the first metric whose direction is only assumed."""
    return [
        Offer(
            f"{word} is better",
            partial(METRICS.changed, found.recipe, metric.place, "higher_is_better", higher),
        )
        for metric in _undirected(found)[:1]
        for word, higher in (("Higher", True), ("Lower", False))
    ]
