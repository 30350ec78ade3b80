"""Numbers and names with the unit or currency that the user gave a column."""

import re

LEADING_CURRENCY = re.compile(r"[A-Z]{0,2}\$|[£¥₹€₩₪₱฿]")
_NUMBER = re.compile(r"(?<![\d.,])(?P<sign>[-−]?)(?P<size>\d[\d,]*(?:\.\d+)?(?:e[-+−]?\d+)?)(?![\d.,]*%)")


def amount(text: str, unit: str) -> str:
    """`text` ends in a number, as "about 64" does. It gives "about €64" or "about 64 kg"."""
    if LEADING_CURRENCY.fullmatch(unit):
        return priced(text, unit)
    return f"{text}{unit}" if unit in ("", "%", "°") else f"{text} {unit}"


def currency_in(text: str) -> str:
    """The first currency's sign that it has, if any."""
    return found[0] if (found := LEADING_CURRENCY.search(text)) else ""


def priced(text: str, unit: str) -> str:
    """With a currency's sign before each number. Any other unit is said once in a sentence, so it is left out here."""
    if not LEADING_CURRENCY.fullmatch(unit):
        return text
    return _NUMBER.sub(lambda found: f"{found['sign']}{unit}{found['size']}", text)


def with_unit(label: str, unit: str) -> str:
    """For an axis or a heading, which may have it already."""
    return f"{label} ({unit})" if unit and f"({unit})" not in label else label


def in_points(written: str) -> str:
    """A difference between percentages is in points, which keeps it from being read as a lift."""
    return written.replace("%", " point" if written == "1%" else " points")
