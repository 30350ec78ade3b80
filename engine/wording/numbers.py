"""Numbers written with the digits that their uncertainty supports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from engine.wording.amounts import priced

MINUS = "−"
_MOST_DIGITS = 15


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def _to_place(value: float, place: int) -> str:
    """`value` rounded to a multiple of 10^place. Long runs of zeros give way to an exponent."""
    rounded = round(value, -place)
    if rounded == 0:
        return "0"
    magnitude = _magnitude(rounded)
    place = max(place, magnitude - _MOST_DIGITS + 1)
    if -7 < magnitude < _MOST_DIGITS:
        text = f"{rounded:,.{max(0, -place)}f}"
    else:
        mantissa, exponent = f"{rounded:.{max(0, magnitude - place)}e}".split("e")
        text = f"{mantissa}e{int(exponent)}"
    return text.replace("-", MINUS)


def plain(value: float, digits: int = 6) -> str:
    """At most `digits` significant digits, without trailing zeros."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else f"{MINUS}∞"
    if value == 0:
        return "0"
    mantissa, mark, exponent = _to_place(value, _magnitude(value) - digits + 1).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent


def chance(probability: float, *, certain: bool = False) -> str:
    """A probability as a percentage. It shows as 0% or 100% only when the caller knows that to be `certain`."""
    if certain and probability in (0, 1):
        return f"{probability:.0%}"
    if probability < 0.001:
        return "less than 0.1%"
    if probability > 0.999:
        return "more than 99.9%"
    return f"{probability:.0%}" if 0.05 <= probability <= 0.95 else f"{probability:.1%}"


def brief_chance(probability: float, *, certain: bool = False) -> str:
    """For a cell or a tile."""
    return chance(probability, certain=certain).replace("less than ", "<").replace("more than ", ">")


@dataclass(frozen=True)
class Unit:
    """How the values of one quantity are written."""

    percent: bool = False
    whole: bool = False
    change: bool = False  # a percentage that can pass 0% and 100%, such as a lift
    currency: str = ""  # a sign that stands before the number

    def exact(self, value: float, digits: int = 12) -> str:
        """A value that is given rather than estimated, such as a target or a tick."""
        return plain(value * 100, digits) + "%" if self.percent else self._priced(plain(value, digits))

    def estimate(self, value: float, spread: float, digits: int = 2) -> str:
        """`value` to the decimal place of the last of `digits` significant digits of `spread`."""
        if not (math.isfinite(value) and 0 < spread < math.inf):
            return self.exact(value, 6)
        scale = 100 if self.percent else 1
        place = _magnitude(spread * scale) - digits + 1
        # Rounding must not turn "rare" into "never", nor "almost all" into "all".
        share = self.percent and not self.change
        if share and 0 < 1 - value < spread / 1000:  # a long run of nines says no more than a short one
            value = 1 - 1.01 * 10.0 ** _magnitude(spread / 100)
        for edge in (0, 1) if share else (0,):
            gap = abs(value - edge) * scale
            if gap > 0 and (share or gap * 1000 > spread):
                place = min(place, _magnitude(gap))
        if self.whole and value == round(value):
            place = 0
        text = _to_place(value * scale, min(place, 0) if spread * scale < 1000 else place)
        return f"{text}%" if self.percent else self._priced(text)

    def _priced(self, text: str) -> str:
        """Money with one decimal is written with two."""
        if not self.currency:
            return text
        return priced(f"{text}0" if text[-2:-1] == "." else text, self.currency)

    def region(self, parts: Sequence[tuple[float, float]], spread: float, digits: int = 2) -> str:
        """An interval in one or more parts, such as "10% to 31% or 69% to 90%"."""
        if len(parts) > 1:  # the distance between peaks says nothing of how sharp each is
            spread = min(spread, max(high - low for low, high in parts) or spread)
        ends = [[self.estimate(end, spread, digits) for end in part] for part in parts]
        if len(ends) > 3:
            return f"{len(ends)} parts, from {ends[0][0]} to {ends[-1][1]}"
        return " or ".join(low if low == high else f"{low} to {high}" for low, high in ends)


PLAIN = Unit()
PERCENT = Unit(percent=True)
LIFT = Unit(percent=True, change=True)
WHOLE = Unit(whole=True)


def significant(value: float, digits: int) -> float:
    """Rounded to so many significant digits. With 12 or more, that only drops the noise of floating point."""
    return float(f"{value:.{digits}g}")


def rounded_for(value: float, span: float) -> float:
    """A dragged value, with no more digits than a hand can set on a scale `span` wide."""
    return round(value, -_magnitude(span / 100))
