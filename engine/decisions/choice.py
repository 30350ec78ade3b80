"""Weighs actions against each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.beliefs.arrays import Array
from engine.decisions.finite import require_mean
from engine.decisions.payoffs import Payoff
from engine.decisions.race import shares_of_best
from engine.decisions.scenarios import Scenarios
from engine.formulas.keys import Key


class Prospect(NamedTuple):
    """What one action may bring. `low` to `high` is the central interval of its payoff."""

    action: str
    expected: float
    low: float
    high: float
    p_loss: float
    p_best: float
    fixed: bool  # the same in every scenario


@dataclass(frozen=True, eq=False)
class Decision:
    prospects: Sequence[Prospect]
    value_of_perfect_information: float
    scenarios: Scenarios
    amounts: Array  # by action and scenario

    @property
    def best(self) -> Prospect:
        return max(self.prospects, key=lambda prospect: prospect.expected)

    @property
    def rivals(self) -> list[Prospect]:
        """Other actions whose expected payoff cannot be told from the best's, by rounding or by the noise of draws."""
        top = self.amounts[self.prospects.index(self.best)]
        noises = 2 * (top - self.amounts).std(axis=1) / math.sqrt(len(top)) * self.scenarios.drawn
        return [
            each
            for each, noise in zip(self.prospects, noises, strict=True)
            if each is not self.best and self.best.expected - each.expected <= noise + 1e-9 * (each.high - each.low)
        ]

    def values(self) -> dict[Key, float]:
        found = {}
        for each in self.prospects:
            found[Key.of("expected_payoff", each.action)] = each.expected
            found[Key.of("p_best_action", each.action)] = each.p_best
            found[Key.of("p_loss", each.action)] = each.p_loss
        return found | {Key("value_of_perfect_information"): self.value_of_perfect_information}


def decide(payoffs: Sequence[Payoff], scenarios: Scenarios, interval: float) -> Decision:
    weights = scenarios.weights
    amounts = np.array([np.broadcast_to(payoff.at(scenarios.values), weights.shape) for payoff in payoffs])
    for payoff, row in zip(payoffs, amounts, strict=True):
        require_mean(payoff, row, scenarios)
    prospects = []
    for payoff, row, p_best in zip(payoffs, amounts, shares_of_best(amounts) @ weights, strict=True):
        order = np.argsort(row)
        places = np.searchsorted(np.cumsum(weights[order])[:-1], [(1 - interval) / 2, (1 + interval) / 2])
        low, high = row[order[places]].tolist()
        fixed = bool(row.min() == row.max())
        expected = low if fixed else _expected(payoff, row, scenarios)
        p_loss = float(low < 0 if fixed else min(weights @ (row < 0), 1))
        prospects.append(Prospect(payoff.action, expected, low, high, p_loss, min(float(p_best), 1.0), fixed))
    chosen = amounts[np.argmax([prospect.expected for prospect in prospects])]
    return Decision(prospects, float((amounts.max(axis=0) - chosen) @ weights), scenarios, amounts)


def _expected(payoff: Payoff, amounts: Array, scenarios: Scenarios) -> float:
    means = {name: scenarios.beliefs[name].mean if name in scenarios.beliefs else None for name in payoff.names}
    if payoff.linear and None not in means.values():
        return float(payoff.at({name: np.asarray(mean) for name, mean in means.items()}))
    return float(amounts @ scenarios.weights)
