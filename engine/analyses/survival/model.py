"""Writes the survival model: a Weibull, or a hazard for each group and period."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.analyses.survival.checks import chosen_structure
from engine.analyses.survival.inputs import MEDIAN, SHAPE, SLOPES
from engine.analyses.survival.reading import Cohort, Lives, read_baseline, read_lives
from engine.analyses.survival.repeats import examine_repeats
from engine.analyses.survival.structure import CHANGE, SLOPE, Covariate, HazardStructure
from engine.bases.glm.predictors import Factor, Term
from engine.bases.sampled.base import Written
from engine.bases.sampled.priors import Priors, normal_around
from engine.bases.sampled.script import Script, plus
from engine.beliefs.distribution import Distribution, number_text
from engine.contract.assumptions import Check, Policy
from engine.contract.recipe import Recipe
from engine.contract.roles import Rows
from engine.errors import InputError
from engine.figures.marks import Values
from engine.formulas.parser import quote_name, quote_text
from engine.tables.table import Table
from engine.wording.printable import one_line

_OWN = ("shape", "median_time", "hazard_ratio", "scale", "linear", "slope", "bend", "change", "trend")
_OWN_IF_FLEXIBLE = (*_OWN, "steady_median", "level", "risk", "at_horizon")
_FREEDOM = 1.5  # the sd of a period's log hazard around the Weibull's trend
_ADDED_SD = 1.0  # of the log hazard, for one sd of what a remedy adds


@dataclass(frozen=True, eq=False)
class SurvivalProblem(Written):
    structure: HazardStructure
    checks: Sequence[Check]
    baseline: Cohort
    extrapolates: bool  # whether to report a median that the data do not reach
    caution: str  # on rows that are alike, where that cannot be allowed for

    @property
    def lives(self) -> Lives:
        return self.structure.lives


def risk_name(period: int) -> str:
    return f"risk_{period + 1}"


def _number(value: float) -> str:
    return number_text(float(value), 12)


def _median_prior(lives: Lives, priors: Priors) -> Distribution:
    role = "end" if lives.dates else "event"
    ended = lives.events.sum()
    if not (ended or priors.states(MEDIAN.key)):
        raise InputError(
            f'"{lives.roles.column(role).name}" says that no row has ended, so the data cannot say how long things '
            "last. Check which label means ended, wait for events, or enter a plausible range for the median time.",
            field=f"columns.{role}",
        )
    typical = math.log(math.log(2) * lives.times.sum() / max(ended, 1))
    to = one_line(lives.roles.column("end" if lives.dates else "time").name)
    median = priors.scaled(MEDIAN, to, 1.0, partial(normal_around, typical, family="LogNormal"))
    if not median.proper and not all(group.events.any() for group in lives.groups):
        raise InputError(
            f'Where "{lives.roles.column(role).name}" says that no row has ended, a flat prior leaves the median time '
            "with no upper limit. Enter a plausible range for it, such as 10 to 500.",
            field=f"priors.{MEDIAN.key}",
        )
    return median


def _coefficient_priors(structure: HazardStructure, priors: Priors) -> tuple[list[str], list[tuple[str, str]]]:
    """The lines, and the key of the prior on each slope."""

    def spread_of(term: Term) -> float:
        (factor,) = term.factors
        return 1 / float(factor.of(factor.predictor.values).std(ddof=1))

    terms = [Term((each.factor,)) for each in structure.of_kind(SLOPE)]
    lines, on = SLOPES.written(priors, terms, "log hazard", spread_of)
    for each in (each for each in structure.covariates if each.kind != SLOPE):
        sd = _ADDED_SD / each.of(each.predictor.values).std()
        lines.append(f"{quote_name(str(each.key))} ~ Normal(0, {number_text(sd, 3)})")
    return lines, on


def _linear_line(covariates: Sequence[Covariate], text_of: Callable[[Factor], str], progress: str = "") -> list[str]:
    terms = [
        f"{quote_name(str(each.key))} * {each.text(text_of(each.factor))}"
        + (f" * ({progress}{plus(-each.pivot)})" if each.kind == CHANGE else "")
        for each in covariates
    ]
    return [f"linear = {' + '.join(terms)}"] if terms else []


def _in_table(script: Script, factor: Factor) -> str:
    predictor = factor.predictor
    if factor.level:
        return f"({script.labels(predictor.column)} == {quote_text(predictor.levels[factor.level])})"
    return script.numbers(
        predictor.column, predictor.everywhere, "in days" if predictor.kind == "date" else "as 0 or 1"
    )


def _weibull(structure: HazardStructure, baseline: Cohort, median: str, prior_lines: Sequence[str]) -> Script:
    lives = structure.lives
    roles = lives.roles
    script = Script(roles.table, lives.watched, _OWN)
    index = f"[{script.labels(lives.group_column)}]" if lives.group_column else ""
    script.section("Priors", [f"median_time{index} ~ {median}", *prior_lines])
    if len(lives.groups) > 1:
        ratio = f"(median_time[{quote_text(baseline.name)}] / median_time{index}) ^ shape"
        script.section("Each group's risk of ending, against the baseline's", [f"hazard_ratio{index} = {ratio}"])
    if lives.dates:
        time, ended = script.added("days lasted", lives.all_times), script.added("has ended", lives.all_events)
    else:
        time = script.numbers(roles.column("time"), lives.all_times, "as a number")
        ended = script.numbers(roles.column("event"), lives.all_events, "as 0 or 1") if roles.has("event") else ""
    lines = _linear_line(structure.covariates, partial(_in_table, script))
    scale = f"scale = median_time{index} / log(2) ^ (1 / shape)" + (" * exp(-linear / shape)" if lines else "")
    censored = f", censored=1 - {ended}" if ended else ""
    script.section("How the data arose", [*lines, scale, f"{time} ~ Weibull(shape, scale{censored})"])
    return script


class _FlexibleWriter:
    """A piecewise exponential model, as Poisson counts in a life table (Holford, 1980).

    The Weibull lives on as the trend around which the periods' hazards vary.
    """

    def __init__(self, structure: HazardStructure) -> None:
        self._structure = structure
        self._lives = lives = structure.lives
        self._spells = spells = structure.spells
        self._periods = spells.periods
        self._risks = [risk_name(period) for period in range(len(spells.periods.starts))]
        table = Table.from_columns({"period": spells.period + 1}, "Life table")
        self.script = Script(table, Rows(np.arange(table.rows), 0), _OWN_IF_FLEXIBLE)
        names = np.array(lives.names, object)[lives.codes[spells.places]]
        self._index = f"[{self.script.added('group', names)}]" if lives.group_column else ""

    def _trend(self) -> list[str]:
        """What a Weibull adds to the log of the hazard in each period, against that at a typical time."""
        lives = self._lives
        ends = np.append(self._periods.starts[1:], lives.times.max())
        logs = np.log((self._periods.starts + ends) / 2 / np.median(lives.times[lives.events == 1]))
        return [plus(round(log, 2), "(shape - 1)") for log in logs.tolist()]

    def free(self, median: str) -> None:
        """The median follows from the hazards, which samples well wherever it lies."""
        index = self._index
        self.script.section("The median that a steady risk would give", [f"steady_median{index} ~ {median}"])
        level = f"log(log(2) / steady_median{index})"
        pairs = zip(self._risks, self._trend(), strict=True)
        self._risk_section([f"{risk}{index} ~ LogNormal({level}{trend}, {_FREEDOM})" for risk, trend in pairs])
        lines = []
        parts = []
        left = "log(2)"
        for period, (risk, width) in enumerate(zip(self._risks, self._periods.widths, strict=True), 1):
            part = f"max({left} / {risk}{index}, 0)"
            parts.append(part if math.isinf(width) else f"min({part}, {_number(width)})")
            if not math.isinf(width):
                lines.append(f"left_{period}{index} = {left} - {_number(width)} * {risk}{index}")
                left = f"left_{period}{index}"
        lines.append(f"median_time{index} = {' + '.join(parts)}")
        self.script.section("Half have ended when the risks have added up to log(2)", lines)

    def anchored(self, median: str) -> None:
        """The hazards are scaled to the median, so that the user's prior on it stands as stated."""
        index = self._index
        self.script.section("The time by which half have ended", [f"median_time{index} ~ {median}"])
        relative = [f"relative_{period}{index}" for period in range(1, len(self._risks) + 1)]
        parts = []
        for name, start, width in zip(relative, self._periods.starts, self._periods.widths, strict=True):
            part = f"max(median_time{index}{plus(-float(_number(start)))}, 0)"
            parts.append(f"{name} * " + (part if math.isinf(width) else f"min({part}, {_number(width)})"))
        lines = [
            f"{name} ~ LogNormal(0{trend}, {_FREEDOM})" for name, trend in zip(relative, self._trend(), strict=True)
        ]
        lines.append(f"level{index} = log(2) / ({' + '.join(parts)})")
        lines += [f"{risk}{index} = level{index} * {name}" for risk, name in zip(self._risks, relative, strict=True)]
        self._risk_section(lines)

    def _risk_section(self, lines: Sequence[str]) -> None:
        starts = ", ".join(number_text(float(start), 4) for start in self._periods.starts)
        self.script.section(f"The risk of ending in each period. They start at {starts}", lines)

    def ratios(self, baseline: Cohort) -> None:
        """Under proportional hazards, the ratio of cumulative hazards is the hazard ratio at any time."""
        others = sorted(group.followed for group in self._lives.groups if group is not baseline)
        horizon = min(baseline.followed, others[len(others) // 2])
        spans: Values = self._periods.overlaps(np.array([horizon]))[:, 0]
        parts = [
            f"{_number(span)} * {risk}{self._index}" for span, risk in zip(spans, self._risks, strict=True) if span
        ]
        lines = [
            f"at_horizon{self._index} = {' + '.join(parts)}",
            f"hazard_ratio{self._index} = at_horizon{self._index} / at_horizon[{quote_text(baseline.name)}]",
        ]
        self.script.section(f"Each group's risk up to {number_text(horizon, 4)}, against the baseline's", lines)

    def observe(self) -> None:
        script = self.script
        spells = self._spells
        covariates = self._structure.covariates
        factors = dict.fromkeys(each.factor for each in covariates)
        columns = {each: script.added(each.name, each.of(spells.values[each.predictor])) for each in factors}
        progress = script.added("progress", spells.progress[spells.period]) if self._structure.of_kind(CHANGE) else ""
        lines = _linear_line(covariates, columns.__getitem__, progress)
        risk = " + ".join(f"(period == {at}) * {name}{self._index}" for at, name in enumerate(self._risks, 1))
        if lines:  # once for each group and period, and not for each row
            cell = script.added("cell", spells.cells(self._lives) + 1)
            lines.append(f"risk[{cell}] = {risk}")
            mean = f"risk[{cell}] * exp(linear)"
        else:
            lines.append(f"risk = {risk}")
            mean = "risk"
        exposure, ended = script.added("time at risk", spells.exposure), script.added("ended", spells.events)
        lines.append(f"{ended} ~ Poisson({exposure} * {mean})")
        script.section("How the data arose. A row is about those who are alike, in one period", lines)


def _flexible(
    structure: HazardStructure, baseline: Cohort, median: str, prior_lines: Sequence[str], stated: bool
) -> Script:
    writer = _FlexibleWriter(structure)
    writer.script.section("Priors", prior_lines)
    if stated:
        writer.anchored(median)
    else:
        writer.free(median)
    if len(structure.lives.groups) > 1:
        writer.ratios(baseline)
    writer.observe()
    return writer.script


def read_problem(recipe: Recipe) -> SurvivalProblem:
    policy = Policy.of(recipe)
    lives, repeats, caution = examine_repeats(read_lives(recipe), policy)
    baseline = read_baseline(recipe, lives.groups)
    priors = Priors(recipe, len(lives.times))
    median = _median_prior(lives, priors).text()
    stated = priors.states(MEDIAN.key)
    structure, checks = chosen_structure(lives, policy)
    priors.fixed(SHAPE)
    lines = [priors.line(SHAPE.key, "shape")]
    coefficients, on = _coefficient_priors(structure, priors)
    lines += coefficients
    priors.refuse_unused(spare=[SLOPE])
    if structure.flexible:
        script = _flexible(structure, baseline, median, lines, stated)
    else:
        script = _weibull(structure, baseline, median, lines)
    under_prior = "steady_median" if structure.flexible and not stated else MEDIAN.key
    on += [(SHAPE.key, SHAPE.key), *((MEDIAN.key, group.own(under_prior)) for group in lives.groups)]
    extrapolates = stated or policy.textbook
    return SurvivalProblem(
        script.build(), lives.rows, priors, on, structure, [*repeats, *checks], baseline, extrapolates, caution
    )
