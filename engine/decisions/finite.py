"""Refuses a payoff that has no finite mean. An average over scenarios would always give a number, but a wrong one."""

import math

import numpy as np

from engine.beliefs.arrays import Array
from engine.decisions.payoffs import Payoff, evaluate
from engine.decisions.scenarios import Scenarios
from engine.formulas.syntax import Binary, Expression, walk
from engine.wording.numbers import plain

_RARE = np.array([1e-5, 1e-8, 1e-10])  # three, so that a rare penalty which starts between two is not taken for growth
_FADING = 0.7  # size × rarity must fall to this share from one to the next, or the tail's sum does not end
_REMEDY = "Put a limit on it, as in max(-1000, min(1000, …)), or use a quantity that is better pinned down."
_MOST_DIVISORS = 20


def require_mean(payoff: Payoff, amounts: Array, scenarios: Scenarios) -> None:
    """`amounts` are the payoff in each scenario."""
    if fault := why_not_finite(payoff, amounts, scenarios):
        raise payoff.error(fault)
    if fault := why_no_mean(payoff, amounts, scenarios):
        raise payoff.error(f"{fault} {_REMEDY}")


def why_not_finite(payoff: Payoff, amounts: Array, scenarios: Scenarios) -> str:
    """Words that follow its name, or none."""
    if (usable := np.abs(amounts) < 1e150).all():
        return ""
    at = int(np.where(usable, -1, scenarios.weights).argmax())
    where = " and ".join(f"{name} is {plain(scenarios.values[name][at], 3)}" for name in payoff.names[:3])
    when = f" when {where}" if where else ""
    return f"is not a finite number{when}. Look for a division by 0, a huge power, or a log or root of a value below 0."


def why_no_mean(payoff: Payoff, amounts: Array, scenarios: Scenarios) -> str:
    """Likewise, of amounts that are all finite."""
    for name in payoff.names:
        if name in scenarios.beliefs and _endless_tail(payoff, name, amounts, scenarios):
            return f'has no finite mean: it grows too fast over the unlikely values of "{name}".'
    for divisor in _divisors(payoff)[:_MOST_DIVISORS]:
        if _pole(payoff, divisor, scenarios):
            return "has no finite mean: it divides by something that may be 0."
    if scenarios.drawn and not set(payoff.names) <= set(scenarios.beliefs) and _wild(amounts):
        return "seems to have no finite mean: a few extreme draws outweigh all the rest."
    return ""


@np.errstate(all="ignore")
def _endless_tail(payoff: Payoff, name: str, amounts: Array, scenarios: Scenarios) -> bool:
    """Follows one quantity far into each tail, with the others as they are in a few scenarios."""
    some = np.linspace(0, len(amounts) - 1, 9).astype(int)[1:-1]
    values = {other: each[some, None, None] for other, each in scenarios.values.items()}
    belief = scenarios.beliefs[name]
    usual = payoff.at({**values, name: np.array(belief.median)})
    sizes = np.abs(payoff.at({**values, name: belief.quantile(np.array([_RARE, 1 - _RARE]))}) - usual) * _RARE
    return bool((sizes[..., 1:] > _FADING * sizes[..., :-1]).all(axis=-1).any())


def _divisors(payoff: Payoff) -> list[Expression]:
    """Everything inside a denominator or the base of a power that depends on a quantity."""
    powers = [part for part in walk(payoff.formula) if isinstance(part, Binary) and part.operator in ("/", "^")]
    inside = (inner for part in powers for inner in walk(part.right if part.operator == "/" else part.left))
    return [part for part in dict.fromkeys(inside) if payoff.varies(part)]


def _pole(payoff: Payoff, divisor: Expression, scenarios: Scenarios) -> bool:
    """Walks from a scenario where the divisor is negative to one where it is positive, and looks near the crossing."""
    sides = evaluate(divisor, scenarios.values)
    weights = np.where(scenarios.weights > 1e-12, scenarios.weights, 0)
    if not (weights @ (sides < 0) and weights @ (sides > 0)):
        return False
    ends = [int((weights * side).argmax()) for side in (sides < 0, sides > 0)]
    whole = {name for name, each in scenarios.values.items() if (each == each.round()).all()}

    def along(shares: Array) -> dict[str, Array]:
        between = {name: np.interp(shares, [0, 1], each[ends]) for name, each in scenarios.values.items()}
        return {name: each.round() if name in whole else each for name, each in between.items()}

    shares = np.linspace(0, 1, 1001)
    for _ in range(4):
        after = max(int((evaluate(divisor, along(shares)) >= 0).argmax()), 1)
        shares = np.linspace(shares[after - 1], shares[after], 1001)
    gaps = np.array([1e-6, 1e-9])
    sizes = np.abs(payoff.at(along(shares[0] + np.array([gaps, -gaps])))) * gaps
    return bool((sizes[:, 1] > _FADING * sizes[:, 0]).any())


def _wild(amounts: Array) -> bool:
    """Whether the largest draws grow about as fast as they get rarer, as they do where there is no mean."""
    sizes = np.sort(np.abs(amounts - np.median(amounts)))[::-1]
    if len(sizes) < 1000 or sizes[199] == 0:
        return False
    return bool(sizes[1] > 2.5 * sizes[19] and math.log(sizes[19] / sizes[199]) > 0.8 * math.log(10))
