"""A change in a metric, with its range, as it is written."""

from typing import NamedTuple

import numpy as np
from scipy import special

from engine.analyses.experiment.measuring import Measured
from engine.estimators.arm_levels import Levels
from engine.wording.amounts import amount, in_points, priced
from engine.wording.numbers import LIFT, PLAIN, plain

_MANY_TIMES = 9  # a lift beyond which it reads better as a multiple


class Effect(NamedTuple):
    """A lift if it is `relative`, and otherwise a difference in the metric's own units."""

    low: float
    estimate: float
    high: float
    relative: bool
    measured: Measured

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def _number(self, value: float) -> str:
        """To the first digit of the range's nearer end, or the second where that is a 1 in a difference."""
        percent = self.relative or self.measured.shape.share
        spread = min(self.estimate - self.low, self.high - self.estimate)
        first, _, power = f"{spread:e}".partition("e")
        digits = 2 if first[0] == "1" and not self.relative else 1
        places = max(digits - 1 - int(power or 0), 2 if percent else 0)
        return (LIFT if percent else PLAIN).estimate(round(value, places), spread, digits)

    def _named(self, text: str) -> str:
        return text if self.relative else amount(in_points(text), self.measured.measured_in)

    def size(self, value: float) -> str:
        """With no sign, as in "by 14%"."""
        return self._named(self._number(abs(value)))

    def _signed(self, value: float) -> str:
        if self.relative and value > _MANY_TIMES:
            return f"×{plain(1 + value, 2)}"
        text = self._number(value)
        return f"+{text}" if value > 0 and text.strip("0.%") else text

    def signed(self, value: float) -> str:
        return self._named(self._signed(value))

    @property
    def range(self) -> str:
        text = f"{self._signed(self.low)} to {self._signed(self.high)}"
        return text if self.relative else priced(text.replace("%", ""), self.measured.measured_in)


def level_range(measured: Measured, levels: Levels, arm: int, interval: float) -> str:
    """By the normal approximation, which is good enough for a line under a key figure."""
    reach = float(special.ndtri((1 + interval) / 2) * np.sqrt(levels.variances[arm] + levels.shared))
    low, high = np.clip([levels.seen[arm] - reach, levels.seen[arm] + reach], *measured.shape.support).tolist()
    return priced(measured.unit.region([(low, high)], 3 * reach), measured.measured_in)


def level_words(measured: Measured, levels: Levels, *arms: int) -> list[str]:
    """Such as "17.6%" or "£12.80", with the same digits for each of the arms."""
    spread = (6 if measured.shape.share else 2) * float(np.sqrt(levels.variances[list(arms)].max()))
    seen = np.clip(levels.seen[list(arms)], *measured.shape.support)
    seen[np.abs(seen) < 1e-6 * spread] = 0  # what rounding leaves of none
    return [amount(measured.unit.estimate(level, spread), measured.measured_in) for level in seen.tolist()]
