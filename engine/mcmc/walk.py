"""Metropolis-Hastings, one step at a time and with everything kept, so that it can be watched.

The walk is made for every proposal width at once, from the same random numbers. That costs little more than one walk,
and lets the width be changed without a wait.
"""

import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.figures.marks import Values
from engine.model.model import Model

# As multiples of the spread. About 2.4 mixes best on a bell curve (Gelman, Roberts and Gilks, 1996).
WIDTHS = np.array([0.05, 0.1, 0.25, 0.5, 1, 2.4, 5, 10, 25])
BEST_WIDTH = 5
_GRID = 121
_VISIBLE = 8  # in log height below the peak
_ZOOMS = 30

Point = Mapping[str, float]


class Proposal(NamedTuple):
    """One proposal for the watched unknown. Each array has a value for each width."""

    state: dict[str, Values]  # of the moving unknowns, before the proposal
    proposal: Values
    log_here: Values
    log_there: Values
    luck: float  # the random number
    accepted: NDArray[np.bool_]


def log_heights(model: Model, point: Mapping[str, float | Values], moved: Mapping[str, Values]) -> Values:
    """The log posterior, up to a constant, with some unknowns moved to each of several places."""
    shape = np.shape(next(iter(moved.values())))
    values = {**point, **moved}
    for unknown in model.latents:
        if not moved.keys().isdisjoint(unknown.members):  # the members of one unknown must agree in shape
            values.update({member: np.broadcast_to(values[member], shape) for member in unknown.members})
    with np.errstate(all="ignore"):
        return np.broadcast_to(model.log_density(values), shape)


def section(model: Model, point: Point, name: str, low: float, high: float) -> tuple[Values, Values]:
    """The log posterior along one unknown, through `point`."""
    x = np.append(np.linspace(low, high, _GRID), point[name])
    x = np.unique(x.round() if name in model.discrete else x)
    return x, log_heights(model, point, {name: x})


def spread(model: Model, point: Point, name: str, guess: float) -> float:
    """The sd of one unknown while the others stay where they are. It can be far less than its sd over all draws."""
    reach = 6 * guess
    for _ in range(_ZOOMS):
        x, logs = section(model, point, name, point[name] - reach, point[name] + reach)
        if (logs > logs.max() - _VISIBLE).sum() >= 10 or (name in model.discrete and reach <= _GRID / 2):
            break
        reach /= 4
    weights = np.exp(logs - logs.max())
    found = float(np.sqrt(np.cov(x, aweights=weights, ddof=0))) if np.isfinite(weights).all() else guess
    return max(found, 0.5) if name in model.discrete else found or guess


class MetropolisWalk:
    """The unknowns in `spreads` take turns, and only the turns of the first are kept. All others stay at `start`."""

    def __init__(self, model: Model, start: Point, spreads: Mapping[str, float], seed: int) -> None:
        self.model, self.start, self.spreads = model, start, spreads
        self.name = next(iter(spreads))
        self.holds_others = len(spreads) < len(start)
        self._generator = np.random.default_rng(seed)
        self._state = {name: np.full(len(WIDTHS), start[name]) for name in spreads}
        self._log_here = log_heights(model, start, self._state)
        self._steps: list[Proposal] = []
        self._lock = threading.Lock()  # an export may ask while the window does

    def steps(self, count: int) -> Sequence[Proposal]:
        with self._lock:
            while len(self._steps) < count:
                self._steps.append(self._turn(self.name, WIDTHS))
                for other in list(self.spreads)[1:]:
                    self._turn(other, WIDTHS[BEST_WIDTH])
            return self._steps[:count]

    def _turn(self, name: str, widths: Values | float) -> Proposal:
        before, log_here = self._state, self._log_here
        jump = self._generator.standard_normal() * self.spreads[name] * widths
        if name in self.model.discrete:
            jump = np.sign(jump) * np.ceil(np.abs(jump))  # never 0, and as likely up as down
        proposal, luck = before[name] + jump, self._generator.random()
        log_there = log_heights(self.model, self.start, {**before, name: proposal})
        with np.errstate(all="ignore"):
            accepted = luck < np.exp(log_there - log_here)
        self._state = {**before, name: np.where(accepted, proposal, before[name])}
        self._log_here = np.where(accepted, log_there, log_here)
        return Proposal(before, proposal, log_here, log_there, luck, accepted)
