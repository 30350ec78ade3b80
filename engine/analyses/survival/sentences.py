"""A fitted survival model in words."""

from collections.abc import Sequence

import numpy as np

from engine.analyses.survival.claims import HazardContrast, SurvivalEvidence
from engine.analyses.survival.contrasts import surest_contrast
from engine.analyses.survival.fit import Lifetimes
from engine.analyses.survival.reading import Cohort, Lives
from engine.analyses.survival.structure import BEND, CHANGE, SLOPE, Covariate
from engine.bases.glm.phrases import clause
from engine.bases.glm.predictors import Predictor
from engine.contract.finding import KeyFigure, Notice
from engine.estimators.kaplan_meier import share_beyond
from engine.inputs.column_words import is_plural
from engine.inputs.lifetimes import followed_in
from engine.views.summary import key_figure
from engine.wording.chances import quoted, shortened
from engine.wording.dates import SECONDS_A_DAY, date_words
from engine.wording.names import LONGEST_IN_A_TILE, mentioned, named
from engine.wording.nouns import ROW, Noun, capitalised, listed
from engine.wording.numbers import plain, significant

_EVENT = Noun("event", "events")
_RATIO_TIP = "The risk of ending at any moment, as a ratio (hazard ratio)."
_FOLLOWS_FROM_TIME = 0.8  # the rank correlation with the time, from which a predictor is suspect
_MOST_FIGURES = 3
_STRETCHES = (0.08, 0.2, 0.4, 0.7)  # the shares of the events at which time is cut, to tell how the risk goes
_HINT = 0.9  # the chance of a turn the other way, from which the risk is not said to go one way


def after(lives: Lives, time: str) -> str:
    """Such as "after 24 months"."""
    if not lives.unit:
        return f"when {mentioned(lives.heading)} reaches {time}"
    return f"after {time} {lives.unit.removesuffix('s') if time == '1' and len(lives.unit) > 2 else lives.unit}"


def _who(lives: Lives) -> Noun:
    return followed_in(lives.roles.table) or ROW


def _spoken(lives: Lives, group: Cohort) -> str:
    """A label such as 2 or yes means nothing without its column."""
    column = lives.group_column
    if column is not None and column.kind != "text":
        return f"{mentioned(column.title, 24)} {named(group.name) if group.name.isalpha() else group.name}"
    return named(group.name)


def _share(found: Lifetimes, group: Cohort, time: float) -> str:
    lasting = found.lasting(group, time)
    return lasting.roughly(lasting.median)


def _round_time(time: float) -> float:
    """Not beyond it, and with two digits."""
    place = 10.0 ** (np.floor(np.log10(time)) - 1)
    return significant(np.floor(time / place + 1e-9) * place, 2)


def _shares_at(found: Lifetimes, first: Cohort, second: Cohort, time: float) -> str:
    time = _round_time(time)
    own, other = _share(found, first, time), _share(found, second, time)
    return f"{own} are still going {after(found.lives, plain(time))}, against {other}"


def _in_numbers(found: Lifetimes, first: Cohort, second: Cohort, horizon: float) -> str:
    """Their medians, if both have one and the two agree with the words."""
    if found.has_median(first) and found.has_median(second) and not found.lives.predictors:
        own, other = found.median(first), found.median(second)
        if own.median >= other.median:
            return f"half are still going {after(found.lives, own.about)}, against {other.roughly(other.median)}"
    return _shares_at(found, first, second, horizon)


def _of_groups(found: Lifetimes, comparison: HazardContrast) -> tuple[str, str]:
    lives = found.lives
    group, base = comparison.group, found.problem.baseline
    ahead, behind = comparison.surest(-1), comparison.surest(1)
    times = comparison.times
    among = ""
    if len(found.others) > 1:
        among = f"Of all the groups, {_spoken(lives, group)} differs most from {_spoken(lives, base)}."
    if ahead is not None and behind is not None:
        early, late = (group, base) if ahead < behind else (base, group)
        start, end = sorted((times[ahead], times[behind]))
        return (
            f"{_spoken(lives, early)} does better than {_spoken(lives, late)} at first, but worse in the long run.",
            f"Of {_spoken(lives, early)}, {_shares_at(found, early, late, start)}. "
            f"But {_shares_at(found, early, late, end)}. {among}",
        )
    look = behind if ahead is None else ahead
    first, second = (group, base) if comparison.logs[-1 if look is None else look] < 0 else (base, group)
    one, other = _spoken(lives, first), _spoken(lives, second)
    if look is None:
        numbers = f"Of {one}, {_in_numbers(found, first, second, times[-1])} for {other}."
        if among:
            return f"No group clearly differs from {_spoken(lives, base)}.", numbers
        return f"It is not clear whether {one} or {other} lasts longer.", numbers
    if comparison.holds_at_the_end(look):
        return f"{one} lasts longer than {other}: {_in_numbers(found, first, second, times[-1])}.", among
    headline = f"{one} does better than {other} for a while: {_shares_at(found, first, second, times[look])}."
    return headline, f"In the long run the difference is not clear. {among}"


def _of_all(found: Lifetimes) -> tuple[str, str]:
    lives = found.lives
    group = lives.groups[0]
    if found.has_median(group) and not lives.predictors:
        median = found.median(group)
        moments = group.curve[0]
        first, last = np.searchsorted(moments, median.region[0])
        if first == last < len(moments):  # within one step of rounded times, where more digits would mean nothing
            return f"Half have ended {after(lives, plain(moments[first], 4))}.", ""
        return f"Half are still going {after(lives, median.about)}, {median.likely}.", ""
    time = _round_time(group.followed)
    lasting = found.lasting(group, time)
    headline = f"{capitalised(lasting.about)} are still going {after(lives, plain(time))}, {lasting.likely}."
    return headline, "" if group.reaches_median else "Fewer than half have ended by then, so there is no median yet."


def leading_slope(found: Lifetimes, predictor: Predictor) -> Covariate:
    """Of a column of labels, the one that surely differs most from the first."""

    def least_size(slope: Covariate) -> float:
        draws = found.run.draws(str(slope.key))
        return float(abs(draws.mean()) - 2 * draws.std())

    return max((each for each in found.structure.of_kind(SLOPE) if each.predictor is predictor), key=least_size)


def _reversal(found: Lifetimes, slope: Covariate) -> tuple[str, str] | None:
    """Which way an effect that changes over time goes early on and late, if it clearly turns over."""
    change = next(each for each in found.structure.of_kind(CHANGE) if each.factor == slope.factor)
    average, drift = (found.run.draws(str(each.key)) for each in (slope, change))
    early, late = (2 * (average + drift * (at - change.pivot) > 0).mean() - 1 for at in (-0.8, 0.8))
    if early * late > 0 or min(abs(early), abs(late)) < found.interval:
        return None
    return ("higher", "lower") if early > 0 else ("lower", "higher")


def _of_driver(found: Lifetimes, predictor: Predictor) -> str:
    slope = leading_slope(found, predictor)
    contrast = surest_contrast(found, predictor)
    ratio = contrast.ratio if contrast else found.slope_ratio(slope)
    change = f"{contrast.where} rather than {contrast.safer}" if contrast else clause(slope.factor)
    ((low, high),) = ratio.region
    name = mentioned(predictor.title)
    if found.structure.has(BEND, predictor):
        return f"The risk of {found.lives.ending} depends on {name}, but not in a straight line."
    changes = found.structure.has(CHANGE, predictor)
    if changes and (turn := _reversal(found, slope)):
        return f"The risk of {found.lives.ending} is {turn[0]} at first {clause(slope.factor)}, but {turn[1]} later on."
    if low <= 1 <= high:
        return f"The risk of {found.lives.ending} depends on {name}."
    size = f"{plain(ratio.median, 2)} times as high"
    if ratio.median < 1.5:
        gap = 100 * abs(ratio.median - 1)
        digits = 3 if gap > 99 else 2 if gap > 10 else 1
        size = f"{plain(gap, digits)}% {'higher' if ratio.median > 1 else 'lower'}"
    return f"The risk of {found.lives.ending} is about {size} {change}" + (", on average." if changes else ".")


def _near_miss(found: Lifetimes, evidence: SurvivalEvidence) -> Predictor | None:
    """The surest predictor that is not claimed, if its range leaves out 1, which "no clear link" would belie."""
    unclear = (each for each, _ in evidence.ranked if each not in evidence.drivers)
    if (closest := next(unclear, None)) is None:
        return None
    ((low, high),) = found.slope_ratio(leading_slope(found, closest)).region
    return None if low <= 1 <= high else closest


def _of_predictors(found: Lifetimes, evidence: SurvivalEvidence, told: int) -> str:
    """Those beyond the first `told` drivers."""
    near = _near_miss(found, evidence)
    names = [mentioned(each.title) for each in evidence.drivers[told:]]
    rest = [mentioned(each.title) for each in found.lives.predictors if each not in (*evidence.drivers, near)]
    parts = []
    if names:
        several = len(names) > 1 or is_plural(names[0])
        parts.append(f"{listed(names, 4)} also {'matter' if several else 'matters'}.")
    if near is not None:
        parts.append(f"{capitalised(mentioned(near.title))} may matter, but that could still be chance.")
    if rest:
        parts.append(f"There is no clear link with {listed(rest, 4).replace(' and ', ' or ')}.")
    return " ".join(parts)


def _course(found: Lifetimes, group: Cohort) -> str:
    """How the risk goes, from its average over five stretches of time. It is empty if that is not clear."""
    ends = group.times[(group.events == 1) & (group.times < group.followed)]
    if not len(ends):
        return ""
    edges = np.unique([0, *np.quantile(ends, _STRETCHES, method="nearest"), group.followed])
    risks = np.diff(found.hazards(group, edges).sum(axis=1)) / np.diff(edges)
    above = (risks[:, :, None] > risks[:, None, :]).mean(axis=0)  # the chance that one stretch is riskier than another
    rises, falls = np.tril(above).max(axis=1), np.triu(above).max(axis=0)  # by each stretch, from any before it
    sure = (1 + found.interval) / 2
    if min(rises.max(), falls.max()) >= sure:
        rises_first = (rises >= sure).argmax() < (falls >= sure).argmax()
        return "rises at first, and then falls" if rises_first else "falls at first, and then rises"
    if rises.max() >= sure and falls.max() < _HINT:
        return "rises over time"
    return "falls over time" if falls.max() >= sure and rises.max() < _HINT else ""


def _over_time(found: Lifetimes) -> str:
    """Only what holds in every group."""
    groups = found.lives.groups if found.structure.flexible else [found.problem.baseline]
    course, *others = {_course(found, group) for group in groups}
    return f"The risk of {found.lives.ending} {course}." if course and not others else ""


def _of_dates(lives: Lives) -> str:
    going = int((lives.all_events[lives.rows.used] == 0).sum())
    if lives.dates is None or not going:
        return ""
    day = date_words(lives.dates.until * SECONDS_A_DAY)
    return f"On {day}, {going:,} of the {_who(lives).counted(len(lives.rows.used))} were still going."


def sentences(found: Lifetimes, evidence: SurvivalEvidence) -> tuple[str, str]:
    """Groups come first, since they are what the user asked to compare, unless only a predictor is clear."""
    comparison = evidence.comparison
    drivers = evidence.drivers
    headline, detail = _of_groups(found, comparison) if comparison else _of_all(found)
    leads = bool(drivers) and not (comparison and comparison.clear)
    parts = [detail, _of_predictors(found, evidence, 0)]
    if leads:
        parts = [_of_predictors(found, evidence, 1), headline if comparison else ""]
        headline = _of_driver(found, drivers[0])
    if not found.lives.predictors:
        parts.append(_over_time(found))
    said = [capitalised(part.strip()) for part in (*parts, _of_dates(found.lives))]
    return capitalised(headline), " ".join(filter(None, said))


def _median_figure(found: Lifetimes, group: Cohort) -> KeyFigure:
    tip = "The time by which half have ended."
    if found.has_median(group):
        return key_figure(found.median(group), tip)
    label = "Median" + (f", {shortened(group.name, LONGEST_IN_A_TILE)}" if group.name else "")
    time = _round_time(group.followed)
    left = float(share_beyond(group.curve, np.array([time]))[0])
    return KeyFigure(label, "Not reached", tip, f"{left:.0%} still going {after(found.lives, plain(time))}")


def key_figures(found: Lifetimes, evidence: SurvivalEvidence) -> list[KeyFigure]:
    comparison = evidence.comparison
    shown = [found.problem.baseline, *([comparison.group] if comparison else [])]
    figures = [] if found.lives.predictors else [_median_figure(found, group) for group in shown]
    if comparison is None:
        figures.append(key_figure(found.lasting(shown[0], found.beyond)))
    elif not comparison.crosses:
        label = f"Risk ratio, {shortened(shown[1].name, 18)} vs {shortened(shown[0].name, 18)}"
        figures.append(key_figure(found.ratio(comparison.group).named(label), _RATIO_TIP))
    predictors = evidence.drivers or [each for each, _ in evidence.ranked]
    for predictor in predictors[: _MOST_FIGURES - len(figures)]:
        contrast = surest_contrast(found, predictor) if evidence.drivers else None
        ratio = contrast.ratio if contrast else found.slope_ratio(leading_slope(found, predictor))
        figures.append(key_figure(ratio.named(f"Risk ratio, {ratio.quantity.label}"), _RATIO_TIP))
    return figures


def _follows_from_time(lives: Lives, predictor: Predictor) -> bool:
    if predictor.kind != "number":
        return False
    ranks = np.array([np.searchsorted(np.sort(values), values) for values in (predictor.values, lives.times)], float)
    return bool(np.corrcoef(ranks)[0, 1] > _FOLLOWS_FROM_TIME)


def cautions(found: Lifetimes) -> list[Notice]:
    lives = found.lives

    def names(groups: Sequence[Cohort]) -> str:
        return listed([quoted(group.name) if group.name else "these data" for group in groups])

    texts = [found.problem.caution] if found.problem.caution else []
    if not lives.dates and found.recipe.columns.get("event") == "":
        texts.append("No column says which rows have ended, so all count as ended.")
    if idle := [group for group in lives.groups if not group.events.any()]:
        texts.append(
            f"Nothing has ended yet in {names(idle)}. The data give only a lower limit there, and the rest comes from "
            "the prior. State a range for the median time that you believe, or wait for events."
        )
    unreached = [group for group in lives.groups if group.events.any() and not group.reaches_median]
    if unreached and found.problem.extrapolates:
        texts.append(f"Fewer than half have ended in {names(unreached)}, so the median time there is a projection.")
    if short := [group for group in lives.groups if found.beyond > group.times.max() and found.asks_beyond]:
        texts.append(
            f"No row of {names(short)} was watched for as long as {plain(found.beyond)}, so that is a projection."
        )
    if found.run.final and (
        suspects := [mentioned(each.title) for each in lives.predictors if _follows_from_time(lives, each)]
    ):
        texts.append(
            f"The longer a row has lasted, the higher its {listed(suspects)}. If that is a result of lasting, such as "
            "a running total, it is no cause: remove it."
        )
    return list(map(Notice, texts))


def model_words(found: Lifetimes) -> str:
    structure = found.structure
    lives = found.lives
    words = "Weibull survival with right censoring" + (", and one shape for all groups" if found.others else "")
    if structure.flexible:
        words = (
            f"Piecewise exponential survival with right censoring, in {len(structure.spells.periods.starts)} periods"
        )
        words += " with hazards of each group's own" if found.others else ""
    if lives.predictors:
        words += f", with log hazard ratios for {listed([each.name for each in lives.predictors], 30)}"
    return words


def data_words(lives: Lives) -> str:
    if lives.dates:
        return f"{_who(lives).counted(len(lives.rows.used))}, {lives.events.sum():,.0f} of them with an end date"
    return f"{_EVENT.counted(lives.events.sum())} in {ROW.counted(len(lives.rows.used))} of {lives.heading}"
