"""What the engine is given: a series as plain arrays, and what may be assumed of it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine.figures.marks import Values

Kind = Literal["measurement", "counts", "rate"]
IncidentKind = Literal["step", "turn", "outlier"]
INCIDENT_KINDS: tuple[IncidentKind, ...] = ("step", "turn", "outlier")
FEWEST_TIMES = 3


@dataclass(frozen=True, eq=False)
class Series:
    """Rows in time order. A NaN value, or a size of 0, is a row that was left out."""

    values: Values  # measurements, counts of events, or successes
    times: Values  # 1 is the usual gap between rows; gaps, fractions and repeats are allowed
    sizes: Values  # exposures or trials; for measurements, how many values each row is the mean of
    kind: Kind = "measurement"


class PriorMoments(NamedTuple):
    """A prior, by its middle and its standard deviation."""

    middle: float
    sd: float


@dataclass(frozen=True, eq=False)
class Assumptions:
    """The parts that are weighed. A part that is allowed still has to earn its place by evidence."""

    periods: tuple[float, ...] | None = ()  # of the seasons to try, in units of time; None looks for one
    events: Values | None = None  # rows by columns, such as 1 on a holiday; each has an effect on the working scale
    controls: Values | None = None  # rows by columns of other series, which are logged if this one is
    start: PriorMoments | None = None  # the level at the first row, in the data's units for a size of 1
    speed: PriorMoments | None = None  # the sd of the level's move in one unit of time, in the same units
    trend: bool = True
    wandering: bool = True
    correlated: bool = True
    incidents: tuple[IncidentKind, ...] = INCIDENT_KINDS  # the kinds to look for
    steps: tuple[int, ...] = ()  # rows at which the level is known to jump, by an amount that is not known
    forbidden: tuple[int, ...] = ()  # rows at or near which no incident may be found
    scale: Literal["auto", "plain", "log"] = "auto"  # for rates, "log" is the log odds
