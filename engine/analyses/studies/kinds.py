"""The kinds of result that studies can have: their columns, how they are read, and the scale they are pooled on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.mapped import EXP, EXPIT, EXPM1, Mapping, times
from engine.contract.roles import Roles, Rows
from engine.errors import InputError
from engine.exact.studies.binomial import BinomialCounts, BinomialLikelihoods
from engine.exact.studies.likelihoods import Likelihoods, NormalLikelihoods
from engine.inputs.role import SUCCESSES, TRIALS, Hint, Role
from engine.tables.table import Table
from engine.wording.numbers import LIFT, PERCENT, PLAIN, WHOLE, Unit

Read = TypeVar("Read", bound=Likelihoods)
SAME = times(1)
_LARGEST_USUAL_LIFT = 0.5  # bare numbers that are mostly larger are taken as percentages
_SIGNED_TO_BARE = 10  # and so are those that are this many times the ones with a % sign
_WIDEST_SPAN = 1e12  # of the estimates and their errors, in the smallest error


def _named(key: str, label: str, question: str, called: str, *, counts: bool = False) -> Role:
    return Role(key, label, own_hint=Hint(question, called=called, by_name_only=True, counts=counts))


ESTIMATE = _named(
    "estimate",
    "Estimate",
    "Which column holds each result?",
    "estimate|effect|effect size|yi|lift|uplift|difference|mean|(odds |risk |hazard )?ratio|or|rr|hr|"
    "rate ratio|relative risk",
)
_RATIO = _named("ratio", "Ratio", "", "(odds |risk |hazard |rate )?ratio|relative risk|or|rr|hr")
_LIFT = _named("lift", "Lift", "", "lift|uplift")
ERROR = _named("se", "Std. error", "Which column holds the standard errors?", "sei?|std err(or)?|stderr|standard error")
LOW = _named("low", "Low end", "Which column holds the low end of each interval?", "(ci )?(low|lower|lo|lb)( ci)?|lcl")
HIGH = _named("high", "High end", "And which holds the high end?", "(ci )?(high|upper|hi|ub)( ci)?|ucl")
EVENTS = Role("successes", "Events", own_hint=SUCCESSES._replace(called="successes|events|r"))
SIZE = Role("trials", "Out of", own_hint=TRIALS)
TREATED_EVENTS = _named(
    "successes", "Events", "Which column counts the events with the treatment?", "(treated|variant) events", counts=True
)
TREATED_SIZE = _named("trials", "Out of", "Out of how many treated?", "(treated|variant) (n|total|size)", counts=True)
CONTROL_EVENTS = _named(
    "control_successes",
    "Control events",
    "Which column counts the events in the control?",
    "control events",
    counts=True,
)
CONTROL_SIZE = _named(
    "control_trials", "Control out of", "Out of how many in the control?", "control (n|total|size)", counts=True
)


class ColumnForm(NamedTuple):
    """One set of columns that can hold a kind of result. `title` names it among the ways to type them in."""

    title: str
    description: str
    roles: Sequence[Role]


class Destination(NamedTuple):
    """The analysis and the prior that a new study can become."""

    analysis: str
    prior: str
    label: str


class StudyKind(ABC, Generic[Read]):
    """Effects are pooled on a scale that `mapping` takes to the one that is shown, and `formula` says the same."""

    title: str
    noun: str
    forms: Sequence[ColumnForm]
    likelihood: str
    destination: Destination | None = None
    unit: Unit = PLAIN
    typed_unit: Unit = PLAIN
    null: float | None = None
    mapping: Mapping = SAME
    formula = "{}"
    pooled_on = ""  # the name of that scale, if it is not the one shown
    mean_prior = "Flat()"
    widest_default = np.inf  # of the scale of the prior on the spread
    in_points: Sequence[Role] = ()  # the columns in which 2 stands for 2%
    unbounded = False  # whether what is shown grows exponentially with the effect

    @abstractmethod
    def read(self, roles: Roles, form: ColumnForm, rows: Rows, level: float) -> Read:
        """`level` is that of the studies' own intervals."""

    @abstractmethod
    def seen(self, roles: Roles, rows: Rows) -> Sequence[str]:
        """Each study's counts in words, if it has any."""

    @abstractmethod
    def model(self, studies: Read, effect: str) -> tuple[str, dict[str, Array]]:
        """The observed line, and the columns that it reads."""

    def as_written(self, roles: Roles, form: ColumnForm, rows: Rows) -> "StudyKind[Any]":
        """Itself, unless the way that a table writes its numbers says more."""
        return self

    def own_intervals(self, studies: Read, interval: float) -> Array:
        """The low ends, estimates and high ends of the studies by themselves, as shown. NaN where there is none."""
        scores = special.ndtri((1 + interval) / 2) * np.array([[-1], [0], [1]])
        return self.mapping.forward(studies.estimates + scores * studies.errors)


class StudyEstimates(StudyKind[Likelihoods]):
    title = "An estimate"
    noun = "effect"
    forms: Sequence[ColumnForm] = (
        ColumnForm("± error", "An estimate and its standard error", (ESTIMATE, ERROR)),
        ColumnForm("Interval", "An estimate and its interval", (ESTIMATE, LOW, HIGH)),
    )
    likelihood = "Normal likelihood with known standard errors"
    destination: Destination | None = Destination("measurement", "mean", "Use as a measurement’s prior")
    null: float | None = 0

    def read(self, roles: Roles, form: ColumnForm, rows: Rows, level: float) -> Likelihoods:
        estimates = self._pooled_scale(roles, ESTIMATE, rows)
        if ERROR in form.roles:
            source = ERROR
            errors = self._numbers(roles, ERROR, rows)
            remedy = "A standard error must be above 0, or that one result would decide everything. Correct it."
            roles.refuse(ERROR.key, rows, errors <= 0, remedy)
        else:
            source = HIGH
            low = self._pooled_scale(roles, LOW, rows)
            high = self._pooled_scale(roles, HIGH, rows)
            roles.refuse(HIGH.key, rows, high < low, "That is below the low end. Swap the two.")
            roles.refuse(HIGH.key, rows, high == low, "The low end is the same. Enter the ends with more digits.")
            outside = (estimates < low) | (estimates > high)
            roles.refuse(ESTIMATE.key, rows, outside, "That lies outside its own interval. Check all three numbers.")
            errors = (high - low) / (2 * special.ndtri((1 + level) / 2))
        span = max(np.abs(estimates).max(), errors.max(), 1e-50)
        roles.refuse(source.key, rows, errors < span / _WIDEST_SPAN, "That is too precise to be true. Check its units.")
        roles.refuse(source.key, rows, errors > 1e50, "That is too large to work with. Use larger units.")
        return NormalLikelihoods(estimates, errors)

    def as_written(self, roles: Roles, form: ColumnForm, rows: Rows) -> StudyKind[Any]:
        return _SHARES if not self.pooled_on and _has_percent_signs(roles, ESTIMATE, rows) else self

    def _numbers(self, roles: Roles, role: Role, rows: Rows) -> Array:
        return roles.numbers(role.key)[rows.used] / (100 if role in self.in_points else 1)

    def _pooled_scale(self, roles: Roles, role: Role, rows: Rows) -> Array:
        return self._numbers(roles, role, rows)

    def seen(self, roles: Roles, rows: Rows) -> Sequence[str]:
        return [""] * len(rows.used)

    def model(self, studies: Likelihoods, effect: str) -> tuple[str, dict[str, Array]]:
        return f"estimate ~ Normal({effect}, se)", {"estimate": studies.estimates, "se": studies.errors}


def _has_percent_signs(roles: Roles, role: Role, rows: Rows) -> bool:
    column = roles.column(role.key)
    return any("%" in column.cell(row) for row in rows.used.tolist())


class StudyShares(StudyEstimates):
    """Estimates that are written as percentages."""

    unit = LIFT


_SHARES = StudyShares()
_AS_LIFT = Destination("experiment", "lift", "Use as an experiment’s prior")


class Lifts(StudyEstimates):
    title = "A lift, in %"
    noun = "lift"
    destination = _AS_LIFT
    unit = LIFT
    typed_unit = LIFT

    def __init__(self, in_points: Sequence[Role] = ()) -> None:
        self.in_points = in_points

    def as_written(self, roles: Roles, form: ColumnForm, rows: Rows) -> StudyKind[Any]:
        """A file may write 2% as 2 or as 0.02. Typed cells need no guess, since the grid shows how they were read."""
        sizes = {role.key: float(np.median(np.abs(roles.numbers(role.key)[rows.used]))) for role in form.roles}
        bare = [role for role in form.roles if not _has_percent_signs(roles, role, rows)]
        signed = [sizes[role.key] for role in form.roles if role not in bare]
        plausible = _SIGNED_TO_BARE * max(signed) if signed else _LARGEST_USUAL_LIFT
        too_large = any(sizes[role.key] > plausible for role in (bare if signed else bare[:1]))
        return Lifts(bare) if too_large and roles.whole is not None else self

    def _pooled_scale(self, roles: Roles, role: Role, rows: Rows) -> Array:
        values = super()._pooled_scale(roles, role, rows)
        if role is ESTIMATE:
            roles.refuse(role.key, rows, values < -1, "Nothing falls by over 100%. Write a lift of 5% as 5% or 0.05.")
        return values


class Ratios(StudyEstimates):
    title = "A ratio"
    noun = "ratio"
    forms = (ColumnForm("Type or paste", "A ratio and its interval", (ESTIMATE, LOW, HIGH)),)
    destination = None
    null = 1
    mapping = EXP
    formula = "exp({})"
    pooled_on = "log ratio"
    widest_default = 0.5
    unbounded = True

    def _pooled_scale(self, roles: Roles, role: Role, rows: Rows) -> Array:
        values = super()._pooled_scale(roles, role, rows)
        roles.refuse(role.key, rows, values <= 0, "A ratio is above 0. If these are logarithms, choose “An estimate”.")
        return np.log(values)


def _out_of(roles: Roles, rows: Rows, events: Role, size: Role) -> tuple[Array, Array]:
    happened = roles.counts(events.key, rows)
    trials = roles.counts(size.key, rows)
    roles.refuse(size.key, rows, trials == 0, "With nobody in it, that says nothing. Correct it, or untick the row.")
    roles.refuse(size.key, rows, trials > 1e10, "That is too many to count. Enter an estimate and its error instead.")
    roles.refuse(events.key, rows, happened > trials, "That is more than it is out of. Check whether they are swapped.")
    return happened, trials


def _counted(events: Array, trials: Array) -> list[str]:
    return [f"{some:,.0f} of {whole:,.0f}" for some, whole in zip(events, trials, strict=True)]


class _Counted(StudyKind[BinomialLikelihoods]):
    typed_unit = WHOLE
    widest_default = 1.0

    def own_intervals(self, studies: BinomialLikelihoods, interval: float) -> Array:
        """Jeffreys's, which reach the limit where there are no events."""
        events, trials, offsets, slopes = studies.counts
        tails = np.array([[1 - interval], [1 + interval]]) / 2
        low, high = special.betaincinv(events + 0.5, trials - events + 0.5, tails)
        with np.errstate(all="ignore"):
            shares = np.array([np.where(events, low, 0), events / trials, np.where(events < trials, high, 1)])
            shown = self.mapping.forward((special.logit(shares) - offsets) / slopes)
        return np.where(trials > 0, shown, np.nan)


class StudyRates(_Counted):
    title = "A rate"
    noun = "rate"
    forms = (ColumnForm("Type or paste", "Events out of a total", (EVENTS, SIZE)),)
    likelihood = "Binomial likelihood"
    destination = Destination("rate", "rate", "Use as a rate’s prior")
    unit = PERCENT
    mapping = EXPIT
    formula = "invlogit({})"
    pooled_on = "log odds"
    mean_prior = "Laplace(0, 2)"  # it has the tails of Jeffreys's prior, so it suits rare events too

    def read(self, roles: Roles, form: ColumnForm, rows: Rows, level: float) -> BinomialLikelihoods:
        return BinomialLikelihoods(BinomialCounts.of_rates(*_out_of(roles, rows, EVENTS, SIZE)))

    def seen(self, roles: Roles, rows: Rows) -> Sequence[str]:
        return _counted(*_out_of(roles, rows, EVENTS, SIZE))

    def model(self, studies: BinomialLikelihoods, effect: str) -> tuple[str, dict[str, Array]]:
        counts = studies.counts
        return "successes ~ Binomial(trials, effect[study])", {"successes": counts.events, "trials": counts.trials}


class TwoArms(_Counted):
    title = "Counts in two arms"
    noun = "lift"
    forms = (
        ColumnForm("Type or paste", "Counts in two arms", (TREATED_EVENTS, TREATED_SIZE, CONTROL_EVENTS, CONTROL_SIZE)),
    )
    likelihood = "Binomial likelihood for the split of events between the arms"
    destination = _AS_LIFT
    unit = LIFT
    null = 0
    mapping = EXPM1
    formula = "exp({}) - 1"
    pooled_on = "log risk ratio"
    mean_prior = "Normal(0, 2)"
    widest_default = 0.5
    unbounded = True

    def _arms(self, roles: Roles, rows: Rows) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
        return _out_of(roles, rows, TREATED_EVENTS, TREATED_SIZE), _out_of(roles, rows, CONTROL_EVENTS, CONTROL_SIZE)

    def read(self, roles: Roles, form: ColumnForm, rows: Rows, level: float) -> BinomialLikelihoods:
        treated, control = self._arms(roles, rows)
        if not (treated[0].any() or control[0].any()):
            raise InputError("No arm has any events, so there is nothing to compare. Check the counts.", field="table")
        return BinomialLikelihoods(BinomialCounts.of_two_arms(*treated, *control))

    def seen(self, roles: Roles, rows: Rows) -> Sequence[str]:
        treated, control = (_counted(*arm) for arm in self._arms(roles, rows))
        return [f"{one}, against {other}" for one, other in zip(treated, control, strict=True)]

    def model(self, studies: BinomialLikelihoods, effect: str) -> tuple[str, dict[str, Array]]:
        line = f"treated_events ~ Binomial(all_events, invlogit(offset + slope * {effect}))"
        return line, dict(zip(("treated_events", "all_events", "offset", "slope"), studies.counts, strict=True))


KINDS: dict[str, StudyKind[Any]] = {
    "estimate": StudyEstimates(),
    "lift": Lifts(),
    "ratio": Ratios(),
    "rate": StudyRates(),
    "two_arms": TwoArms(),
}
ROLE_KEYS = tuple(dict.fromkeys(role.key for kind in KINDS.values() for form in kind.forms for role in form.roles))


def kinds_by_heading(table: Table) -> list[tuple[str, dict[str, str]]]:
    """The kinds that a table's headings speak for, likeliest first."""
    signs = {
        "ratio": (_RATIO, LOW, HIGH),
        "lift": (_LIFT,),
        "estimate": (ESTIMATE,),
        "two_arms": (CONTROL_EVENTS,),
        "rate": (EVENTS,),
    }
    return [(kind, {}) for kind, roles in signs.items() if all(any(map(role.is_called, table.names)) for role in roles)]
