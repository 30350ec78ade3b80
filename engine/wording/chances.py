"""Probabilities that are known exactly, written in full however small they are."""

import math

from engine.wording.numbers import plain

_LN10 = math.log(10)


def large(log_value: float) -> str:
    """A number of 1 or more, given by its natural log, which may be too great for a float."""
    if log_value < 15 * _LN10:
        return plain(math.exp(log_value), 3 if log_value > 2 * _LN10 else 2)
    return f"10^{log_value / _LN10:,.0f}"


def exact_chance(log_chance: float, log_rest: float | None = None) -> str:
    """From the logs of a probability and of its complement. It is 0% or 100% only if one of them is minus infinity."""
    value = math.exp(log_chance)
    if log_rest is None:
        log_rest = math.log(-math.expm1(log_chance)) if log_chance < 0 else -math.inf
    if -math.inf in (log_chance, log_rest):
        return "0%" if log_chance == -math.inf else "100%"
    if value < 1e-5:
        return f"1 in {large(-log_chance)}"
    if log_rest < -6 * _LN10:
        return "over 99.9999%"
    return plain(100 * value, 2 if value < 0.1 else max(3, 2 + math.floor(-log_rest / _LN10))) + "%"


def share(value: float) -> str:
    """The same for a probability given as it is."""
    return exact_chance(math.log(value) if value > 0 else -math.inf)


def quoted(name: str, longest: int = 60) -> str:
    return f"“{shortened(name, longest)}”"


def shortened(name: str, longest: int) -> str:
    """A long name keeps its end as well as its start, since that is where such names tend to differ."""
    if len(name) <= longest:
        return name
    ending = name[len(name) - longest // 3 :]
    whole_words = ending.partition(" ")[2] or ending
    return f"{name[: longest - len(whole_words) - 1].rstrip()}…{whole_words}"
