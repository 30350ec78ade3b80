"""Before an experiment starts: how long it would take to find a lift of a given size."""

import math
from typing import NamedTuple

import numpy as np

from engine.analyses.experiment.fit import Readout
from engine.analyses.experiment.metrics import Metric
from engine.analyses.experiment.sentences import stretch_of
from engine.contract.finding import Finding, KeyFigure, Page, View
from engine.contract.recipe import Recipe
from engine.contract.settings import Choice, Number, Setting
from engine.decisions.evidence import TYPICAL_LIFT
from engine.decisions.shipping import POWER, chance_of_finding, units_needed, yardstick
from engine.errors import InputError
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, MarkRole, Points, Rule
from engine.figures.sheet import Heading, Sheet
from engine.formulas.keys import Key
from engine.inputs.arms import MOST_GROUPS
from engine.wording.numbers import LIFT, PERCENT, WHOLE, chance, plain

_LARGEST = 1e15
_USUAL_LIFT = 0.1
KIND = Choice("planned_metric", "The metric is", {"rate": "A yes or no", "amount": "An amount"})
RATE = Number("planned_rate", "Share who do it now", default=0.05, unit=PERCENT, low=1e-9, high=1, inclusive=False)
MEAN = Number("planned_mean", "Average for a user now", default=20, low=1e-9, high=_LARGEST, inclusive=False)
SD = Number(
    "planned_sd",
    "Spread between users",
    default=40,
    low=1e-9,
    high=_LARGEST,
    inclusive=False,
    tip="The standard deviation of single users' amounts, counting those who have 0.",
)
TRAFFIC = Number(
    "planned_traffic",
    "New users a day",
    default=1000,
    low=1e-3,
    high=_LARGEST,
    inclusive=False,
    tip="Over all the variants. Someone who comes back counts only once.",
)
ARMS = Number("planned_arms", "Variants, with the control", default=2, unit=WHOLE, low=2, high=MOST_GROUPS)
WANTED = Number(
    "planned_lift",
    "Lift worth finding",
    default=_USUAL_LIFT,
    unit=LIFT,
    low=-1,
    high=1000,
    inclusive=False,
    tip="As a share of today's level: 10% takes a rate of 5% to 5.5%. For a fall, enter a lift below 0.",
)
PLAN_SETTINGS = (KIND, RATE, MEAN, SD, TRAFFIC, ARMS, WANTED)
_SMALLEST_LIFT = 1e-4
_FEWEST_UNITS = 10  # in an arm, since fewer do not show their own spread
_OTHER_LIFTS = (0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5)  # times the one that is wanted


def plan_settings(recipe: Recipe) -> list[Setting]:
    """Those that its kind of metric needs."""
    level = [MEAN, SD] if recipe.options.get(KIND.key) == "amount" else [RATE]
    return [KIND, *level, TRAFFIC, ARMS, WANTED]


class ExperimentPlan(NamedTuple):
    """A yes or no has no `sd` of its own. An amount's grows with its level."""

    level: float
    sd: float | None
    traffic: float
    arms: int
    lift: float

    @classmethod
    def of(cls, recipe: Recipe) -> "ExperimentPlan":
        level, sd = (RATE.read(recipe), None) if KIND.read(recipe) == "rate" else (MEAN.read(recipe), SD.read(recipe))
        plan = cls(level, sd, TRAFFIC.read(recipe), int(ARMS.read(recipe)), WANTED.read(recipe))
        if abs(plan.lift) < _SMALLEST_LIFT:
            message = f"No experiment could find a lift of {LIFT.exact(plan.lift)}. Enter a larger one, such as 10%."
            raise InputError(message, field=WANTED.field)
        if not plan.allows(plan.lift):
            message = f"A lift of {LIFT.exact(plan.lift)} would take {PERCENT.exact(level)} past 100%. Enter less."
            raise InputError(message, field=WANTED.field)
        return plan

    @classmethod
    def like(cls, found: Readout, metric: Metric) -> "ExperimentPlan | None":
        """Of a new experiment with this one's baseline, noise and traffic, if the metric has a lift to speak of."""
        measured = found.measured(metric)
        levels = measured.levels
        level = float(levels.levels[found.control])
        sd = math.sqrt(levels.variances[found.control] * levels.counts[found.control])
        if found.days_run is None or not found.beliefs[metric.place].has_lift or min(level, sd) <= 0:
            return None
        traffic = len(found.enrolment.arms) / found.days_run
        lift = _USUAL_LIFT if metric.higher_is_better else -_USUAL_LIFT
        plan = cls(level, None if measured.shape.yes_no else sd, traffic, len(found.names), lift)
        return plan if plan.allows(lift) else None

    def allows(self, lift: float) -> bool:
        return lift > -1 and (self.sd is not None or self.level * (1 + lift) < 1)

    def _question(self, lift: float) -> tuple[float, float, float]:
        """The effect, the variance of a difference between two units, and the size of a typical effect."""
        levels = self.level * np.array([1, 1 + lift])
        variances = levels * (1 - levels) if self.sd is None else (self.sd * levels / self.level) ** 2
        size = yardstick(float(levels.mean()), math.sqrt(variances.mean()), (0, 1 if self.sd is None else math.inf))
        return self.level * lift, float(variances.sum()), TYPICAL_LIFT * size

    @property
    def unit_error(self) -> float:
        """The standard error of a lift, times the root of the units in two arms."""
        return math.sqrt(2 * self._question(0)[1]) / self.level

    def units(self, lift: float) -> float:
        """Over all the arms."""
        return self.arms * max(math.ceil(units_needed(*self._question(lift), self.arms - 1)), _FEWEST_UNITS)

    def days(self, lift: float) -> int:
        return math.ceil(self.units(lift) / self.traffic)

    def chances(self, days: np.ndarray) -> np.ndarray:
        """Of finding the lift at a look on each of these days."""
        effect, variance, scale = self._question(self.lift)
        return chance_of_finding(effect, np.sqrt(variance * self.arms / self.traffic / days), scale, self.arms - 1)


def _rounded(units: float) -> str:
    return plain(units, 3)


def planned(plan: ExperimentPlan) -> Finding:
    days, units = plan.days(plan.lift), plan.units(plan.lift)
    write = PERCENT.exact if plan.sd is None else plain
    change = f"a {'lift' if plan.lift > 0 else 'fall'} of {LIFT.exact(abs(plan.lift))}"
    week = "Run for a whole week all the same, so that every weekday counts. " if days < 7 else ""
    detail = (
        f"By then a change from {write(plan.level)} to {write(plan.level * (1 + plan.lift), 4)} would get a verdict "
        f"{chance(POWER)} of the time. You may look every day, and stop when it does. "
        f"{week}Once it has started, choose its table."
    )
    return Finding(
        f"It would take about {stretch_of(days)} to find {change}.",
        detail,
        [
            KeyFigure("Days", WHOLE.exact(days), f"Until there is a chance of {chance(POWER)} of finding {change}."),
            KeyFigure("Users in all", _rounded(units), range=f"{_rounded(units / plan.arms)} in each variant"),
        ],
        [View("Plan", lambda _: plan_page(plan))],
        values=lambda: {Key("days_needed"): days, Key("units_needed"): units},
        unit_errors={"lift": plan.unit_error},
        advice="Allow that long before you expect a verdict. Settle the main metric and guardrails before you start.",
        model="the large-sample normal likelihood of the difference between two variants",
        method="closed form",
    )


def plan_page(plan: ExperimentPlan) -> Page:
    needed = plan.units(plan.lift) / plan.traffic
    days = np.linspace(0.02, 2, 60) * needed
    marks: list[Mark] = [
        Rule("power", POWER, vertical=False, role=MarkRole.GUIDE, label=f"Found {chance(POWER)} of the time"),
        Curve("chance", days, plan.chances(days)),
        Points("needed", np.array([needed]), plan.chances(np.array([needed])), 10),
    ]

    def read(day: float, _: float) -> str:
        at = max(day, float(days[0]))
        return f"After {plain(at, 2)} days: {chance(float(plan.chances(np.array([at]))[0]))}"

    panel = Panel(Axis(0, days[-1], "Days"), Axis(0, 1.03, "Chance of a verdict", PERCENT), marks, readout=read)
    lifts = [lift for times in _OTHER_LIFTS if plan.allows(lift := plan.lift * times)]
    rows = [[LIFT.exact(lift), WHOLE.exact(plan.days(lift)), _rounded(plan.units(lift))] for lift in lifts]
    sheet = Sheet([Heading("Lift"), Heading("Days"), Heading("Users")], rows)
    caption = "Half the lift takes about four times as long."
    return Page(Figure([panel], "The chance of finding the lift, by how long it runs."), sheet, caption, beside=True)
