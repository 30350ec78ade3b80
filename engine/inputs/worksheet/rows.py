"""The rows of a worksheet once they are worked out. Draw i of every row belongs together."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.beliefs.arrays import Array, lazy
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.distribution import Family
from engine.beliefs.families import Cauchy, HalfCauchy, InverseGamma, Pareto, StudentT
from engine.beliefs.sampled import Sampled
from engine.contract.linked import ALIGNED_DRAWS, Linked
from engine.contract.posterior import Quantity
from engine.decisions.finite import why_no_mean
from engine.decisions.payoffs import Payoff
from engine.decisions.scenarios import Scenarios, of_draws
from engine.estimators.sensitivity import Slices, is_dominated
from engine.formulas.syntax import Binary, Call, Expression, names_in, walk
from engine.inputs.worksheet.editing import label_of
from engine.inputs.worksheet.guesses import Range
from engine.wording.numbers import Unit

_HEAVY_TAILED = (Cauchy, HalfCauchy, InverseGamma, Pareto, StudentT)
_TAME_FUNCTIONS = ("min", "max", "abs", "where", "sum", "mean", "sd", "sqrt", "invlogit", "normal_cdf", "sin", "cos")


@dataclass(frozen=True, eq=False)
class Row:
    """`values` are its draws, or its one value. It has at most one of a `formula`, a link and a `stated` range."""

    name: str
    belief: Belief
    unit: Unit
    values: Array
    formula: Payoff | None = None
    linked: Linked | None = None
    stated: Range | None = None
    text: str = ""  # its formula, in the language proper
    clash: str = ""  # completes a sentence about it, if its formula adds units that do not go together

    @property
    def label(self) -> str:
        return label_of(self.name)

    @property
    def quantity(self) -> Quantity:
        return Quantity(self.label, self.belief, self.unit)

    @property
    def fixed(self) -> bool:
        return not self.values.ndim

    @property
    def draws(self) -> Array:
        return np.broadcast_to(self.values, ALIGNED_DRAWS)

    @property
    def is_chance(self) -> bool:
        """Whether it says if something happens."""
        return self.belief.discrete and self.belief.support == (0, 1) and not self.fixed

    @lazy
    def slices(self) -> Slices:
        return Slices.of(self.values)


def scenarios_of(rows: Mapping[str, Row]) -> Scenarios:
    known = {name: _for_tails(row.belief) for name, row in rows.items()}
    beliefs = {name: belief for name, belief in known.items() if belief is not None}
    return of_draws({name: row.draws for name, row in rows.items()}, beliefs)


def _for_tails(belief: Belief) -> Belief | None:
    """Draws cannot be followed far into their tails. Where those are known to have no mean, a like tail stands in."""
    if not isinstance(belief, Sampled):
        return belief
    if belief.mean is not None:
        return None
    low, high = belief.eti(0.98)
    return Pareto(1, high or 1.0) if belief.support[0] >= 0 else Cauchy(belief.median, (high - low) or 1.0)


def _is_light(belief: Belief) -> bool:
    """Whether it is known to have every moment."""
    if isinstance(belief, Simulated):
        return belief.light
    if isinstance(belief, Family):
        return not isinstance(belief, _HEAVY_TAILED)
    return math.isfinite(belief.support[1] - belief.support[0])


def _is_tame(part: Expression) -> bool:
    """Whether this step of a formula keeps light tails light."""
    match part:
        case Binary("/", _, divisor):
            return not names_in(divisor)
        case Binary("^"):
            return False
        case Call(name):
            return name in _TAME_FUNCTIONS
    return True


@dataclass(eq=False)
class Simulated(Sampled):
    """The draws of a formula. Their average would always be a number, so it is given only if there is a true one."""

    formula: Payoff = field(kw_only=True)
    parents: Mapping[str, Row] = field(kw_only=True)

    @classmethod
    def of(cls, draws: Array, formula: Payoff, parents: Mapping[str, Row]) -> "Simulated":
        whole = _whole(draws[:8]) and _whole(draws)
        low, high = draws.min(), draws.max()
        support = (0 if low >= 0 else -math.inf), (1 if whole and (low, high) == (0, 1) else math.inf)
        return cls(draws, whole, support, formula=formula, parents=parents)

    def __post_init__(self) -> None:
        tame = all(map(_is_tame, walk(self.formula.formula)))
        self.light = tame and all(_is_light(row.belief) for row in self.parents.values())
        # Settled now, while those of its parents are, so that a long chain of rows needs no recursion.
        self.why_no_mean = "" if self.light else why_no_mean(self.formula, self.as_drawn, scenarios_of(self.parents))

    def _moments(self) -> Moments:
        if self.why_no_mean:
            return None, None
        draws = self.as_drawn
        return draws.mean(), None if not self.light and is_dominated(draws) else draws.std(ddof=1)


def _whole(draws: Array) -> bool:
    return bool((draws == draws.round()).all())
