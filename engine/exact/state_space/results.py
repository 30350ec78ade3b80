"""What a fitted series tells. Levels are in the data's units for a size of 1, unless they say otherwise."""

from dataclasses import dataclass
from typing import NamedTuple

from scipy.special import expit, ndtri

from engine.exact.state_space.lattice import harmonics
from engine.exact.state_space.scales import WorkingScale
from engine.exact.state_space.series import IncidentKind
from engine.figures.marks import Values


@dataclass(frozen=True, eq=False)
class RowBeliefs:
    """A belief for each row, normal on the working scale."""

    mean: Values
    sd: Values
    scale: WorkingScale

    @property
    def middle(self) -> Values:
        return self.scale.back(self.mean)

    def interval(self, mass: float) -> tuple[Values, Values]:
        reach = ndtri(0.5 + mass / 2) * self.sd
        return self.scale.back(self.mean - reach), self.scale.back(self.mean + reach)


@dataclass(frozen=True, eq=False)
class Predictions(RowBeliefs):
    """Each row as it was foreseen from the rows before it. The first few rows have a very wide `sd`."""

    errors: Values  # in sds, and NaN for a row that was left out


@dataclass(frozen=True, eq=False)
class Incident:
    """A jump in the level, a change in its slope, or one row out of line."""

    kind: IncidentKind
    row: int  # the first that it affects
    log_odds: float  # against the best account without it
    size: float  # on the working scale; for a turn, in one unit of time
    size_sd: float
    before: float  # the level; for a turn, the growth; for an outlier, what was expected
    after: float  # likewise; for an outlier, what was seen
    first: int  # the earliest and latest rows at which it may lie, with a chance of 95%
    last: int
    known: bool = False  # it was stated, not found

    @property
    def chance(self) -> float:
        return float(expit(self.log_odds))

    def undoes(self, earlier: "Incident") -> bool:
        return abs(earlier.size + self.size) < abs(self.size) / 3


@dataclass(frozen=True, eq=False)
class SeasonEstimate:
    """A pattern that repeats, as it stands at the last row."""

    period: float
    log_odds: float
    coefficients: Values  # of the columns of `harmonics`

    def effect(self, times: Values) -> Values:
        """On the working scale, where it averages 0."""
        return harmonics(times, self.period, len(self.coefficients)) @ self.coefficients


class StrongestStep(NamedTuple):
    """The strongest step, or the best candidate for one, however weak."""

    log_odds: float  # against trend, wandering and the rest
    log_factor: float  # the same, without the prior odds
    row: int  # the first after it: where it is claimed, or else the likeliest
    chances: Values  # that each row is the first after it, if there is one
    before: Values  # joint draws of the level on each side
    after: Values


class ForecastDraws(NamedTuple):
    """Joint draws, as draws by times. Draw i continues draw i of `now` and `growth`."""

    level: Values  # without season, events or noise
    expected: Values  # with season, events and controls
    observed: Values  # with noise too, and for the sizes that were given: counts, successes or measurements
