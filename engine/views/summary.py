"""One quantity summed up in words and key figures."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

from engine.beliefs.belief import Belief
from engine.contract.finding import KeyFigure
from engine.contract.posterior import Quantity
from engine.wording.chances import shortened
from engine.wording.numbers import PERCENT

_LONGEST_LABEL = 52
MEDIAN_TIP = "The median: the true value is as likely to be above it as below."
HDI_TIP = "The highest-density interval (HDI): the most believable values that together hold this much of the belief."


@dataclass(frozen=True)
class Summary:
    quantity: Quantity
    interval: float
    interval_tip: ClassVar[str] = HDI_TIP

    @cached_property
    def median(self) -> float:
        return self.quantity.belief.median

    @cached_property
    def region(self) -> list[tuple[float, float]]:
        return self.quantity.belief.hdi(self.interval)

    @cached_property
    def spread(self) -> float:
        """About the half-width of a 95% interval, but measured where even a heavy-tailed belief has one."""
        low, high = self.quantity.belief.eti(0.5)
        return (high - low) * 1.45 or 2 * (self.quantity.belief.sd or 0.0)  # one value may hold the middle half

    def of(self, belief: Belief) -> "Summary":
        """Of another belief about the same quantity."""
        return Summary(self.quantity._replace(belief=belief), self.interval)

    def named(self, label: str) -> Self:
        """Under another label, keeping what has been worked out."""
        twin = copy(self)
        vars(twin)["quantity"] = self.quantity._replace(label=label)
        return twin

    def write(self, value: float, digits: int = 2) -> str:
        """The median of a positive quantity keeps a digit, however long the tail above it."""
        positive = value == self.median and value > 0 and self.quantity.belief.support[0] >= 0
        return self.quantity.unit.estimate(value, min(self.spread, 100 * value) if positive else self.spread, digits)

    def write_region(self, digits: int = 2) -> str:
        return self.quantity.unit.region(self.region, self.spread, digits)

    @property
    def interval_name(self) -> str:
        return f"{PERCENT.exact(self.interval)} interval"

    def labelled(self, region: str) -> str:
        """Such as "95% range: 21% to 35%". The tip says which kind it is."""
        return range_line(region, self.interval)

    @cached_property
    def _rough_digits(self) -> int:
        """One digit of the spread is enough for a sentence, unless that digit is a 1 or a 2."""
        return 2 if f"{self.spread:e}"[0] in "12" else 1

    def roughly(self, value: float) -> str:
        return self.write(value, self._rough_digits)

    @property
    def about(self) -> str:
        return f"about {self.roughly(self.median)}"

    @property
    def likely(self) -> str:
        """Such as "very likely between 21% and 35%"."""
        level = PERCENT.exact(self.interval)
        sure = "very likely" if self.interval >= 0.9 else f"with a {level} chance that it is"
        region = self.write_region(self._rough_digits)
        single = len(self.region) == 1 and " to " in region
        return f"{sure} between {region.replace(' to ', ' and ')}" if single else f"{sure} {region}"

    def key_figures(self) -> list[KeyFigure]:
        return [key_figure(self.named("Best estimate"))]


def range_line(region: str, interval: float) -> str:
    """What stands under a key figure."""
    return f"{PERCENT.exact(interval)} range: {region}"


def in_brackets(summary: Summary) -> str:
    return f"{summary.write(summary.median)} ({summary.write_region()})"


def key_figure(summary: Summary, tip: str = "") -> KeyFigure:
    tip = f"{tip} {MEDIAN_TIP} {summary.interval_tip}".strip()
    interval = summary.labelled(summary.write_region())
    return KeyFigure(shortened(summary.quantity.label, _LONGEST_LABEL), summary.write(summary.median), tip, interval)


class Central(Summary):
    """With the equal-tailed interval, which for a ratio is the same whichever way up it is taken."""

    interval_tip = "The central interval: it leaves out equal chances below and above."

    @cached_property
    def region(self) -> list[tuple[float, float]]:
        return [self.quantity.belief.eti(self.interval)]
