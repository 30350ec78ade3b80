"""The priors on slopes: those that can be stated, and the lines that give each slope its own."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from engine.bases.glm.predictors import Term
from engine.bases.sampled.priors import Priors, Slot, normal_around
from engine.contract.recipe import Recipe


class SlopePriors(NamedTuple):
    """`changed` is what a slope changes, such as "the log odds"."""

    changed: str

    def _slot(self, source: str) -> Slot:
        tip = f"The change in {self.changed} for 1 more, or for each label against the first."
        return Slot(f"slope[{source}]", f"Slope of {source}", tip) if source else Slot("slope", "Every slope", tip)

    def slots(self, recipe: Recipe, sources: Iterable[str]) -> list[Slot]:
        """A slope with no prior of its own shows the one for every slope, if there is that."""
        every = self._slot("")
        each = [self._slot(source)._replace(fixed=every.typed(recipe)) for source in sources]
        return [every, *each] if every.key in recipe.priors else each

    def written(
        self, priors: Priors, terms: Sequence[Term], subject: str, spread_of: Callable[[Term], float]
    ) -> tuple[list[str], list[tuple[str, str]]]:
        """The lines, and the key of the prior on each slope. The terms of one source share the widest default."""
        alike: dict[str, list[Term]] = {}
        for term in terms:
            alike.setdefault(term.source, []).append(term)
        lines = []
        on = []
        for source, own in alike.items():
            spread = max(map(spread_of, own))
            to = f"{subject}, by {':'.join(factor.predictor.as_read for factor in own[0].factors)}"
            for term in own:
                choices = [self._slot(name) for name in (term.name, source, "")]
                slot = next((slot for slot in choices if priors.states(slot.key)), choices[1])
                if slot.key not in priors.used:
                    priors.scaled(slot, to, spread, partial(normal_around, 0))
                on.append((slot.key, term.slope))
                lines.append(priors.line(slot.key, term.slope))
        return lines, on
