"""The Sensitivity tab: the answer under other priors, and how strong a contrary prior must be to reverse it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from engine.beliefs.belief import Belief
from engine.checks.tipping import TippingPoint
from engine.contract.finding import Page, Picks
from engine.errors import InputError
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, MarkRole, Rule
from engine.figures.sheet import Heading, Sheet
from engine.views.forest import Forest, ForestRow, target_rules
from engine.views.summary import HDI_TIP, MEDIAN_TIP, Summary
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, chance


class Conclusion(NamedTuple):
    """What someone with another prior concludes. `prior` is in words, and `chance` is that of the user's claim."""

    prior: str
    posterior: Belief
    chance: float | None = None


def first_stressed(rows: Iterable[ForestRow]) -> list[ForestRow]:
    """The user's own answer, and in grey those that it is set against."""
    return [row._replace(role=MarkRole.PRIOR) if at else row for at, row in enumerate(rows)]


class PriorSensitivity(ABC):
    """What the user, a neutral, a sceptic and an optimist conclude. The last two lean against and towards the claim."""

    worth: Noun  # what the weight of a prior counts
    summary: Summary  # the answer under the user's own prior

    @property
    @abstractmethod
    def claim(self) -> str:
        """Completes "Chance …", such as "above 25%". It is empty if nothing is claimed."""

    @property
    @abstractmethod
    def targets(self) -> Sequence[float]: ...

    @abstractmethod
    def own(self) -> Conclusion: ...

    @abstractmethod
    def neutral(self) -> Conclusion: ...

    @abstractmethod
    def leaning(self, hopeful: bool) -> Conclusion:
        """The optimist's outlook, or else the sceptic's."""

    @abstractmethod
    def weight(self, hopeful: bool) -> float:
        """Of the prior behind that outlook."""

    @abstractmethod
    def chance(self, hopeful: bool, weight: float) -> float:
        """Of the claim, if that prior had another weight."""

    @abstractmethod
    def expects(self, hopeful: bool) -> str:
        """Completes "A sceptic who expects …"."""

    def page(self, _: Picks) -> Page:
        own = self.own()
        outlooks = {"Yours": own}
        others: dict[str, Callable[[], Conclusion]] = {
            "Neutral": self.neutral,
            "Sceptical": partial(self.leaning, False),
            "Optimistic": partial(self.leaning, True),
        }
        for name, outlook in others.items():
            with suppress(InputError):  # the data may be too few for a neutral prior
                outlooks[name] = outlook()
        quantity = self.summary.quantity
        summaries = [self.summary.of(each.posterior) for each in outlooks.values()]
        targets = target_rules(self.targets, quantity.unit)
        forest = Forest(quantity.label, quantity.unit, references=targets, tabulated=True)
        panels = [forest.panel(first_stressed(map(ForestRow.of, summaries, outlooks)))]
        caption = _agreement(outlooks.values(), summaries)
        if own.chance is not None:
            holds = own.chance > 0.5
            tipping = TippingPoint(partial(self.chance, not holds), holds, self.weight(not holds))
            caption += f" {self._tipping_words(tipping)}"
            if 0 < tipping.weight < math.inf:
                panels.append(self._tipping_panel(tipping))
        description = f"{quantity.label}: the estimate and {self.summary.interval_name} under each prior."
        hint = "" if self.claim else "Set a target under Your question to find the tipping point."
        figure = Figure(panels, description, (1,) * len(panels))
        return Page(figure, _sheet(outlooks, summaries, self.claim), caption, hint=hint)

    def _tipping_words(self, tipping: TippingPoint) -> str:
        who = f"{'A sceptic' if tipping.holds else 'An optimist'} who expects {self.expects(not tipping.holds)}"
        turned = f"“{self.claim}” {'less' if tipping.holds else 'more'} likely than not"
        if tipping.weight == math.inf:
            return f"{who} would not find {turned}, however sure they were."
        if tipping.weight == 0:
            return f"{who} would find {turned}, however unsure they were. The conclusion rests on your prior."
        return f"{who} would need a prior worth {self.worth.counted(tipping.weight, 2)} to find {turned}."

    def _tipping_panel(self, tipping: TippingPoint) -> Panel:
        powers, chances = tipping.curve()
        marks = [
            Rule("even", 0.5, False, role=MarkRole.FAINT),
            Curve("chance", powers, chances),
            Rule("tipping", math.log10(tipping.weight), role=MarkRole.GUIDE, label="Tipping point"),
        ]
        x = Axis(powers[0], powers[-1], f"Contrary prior, in {self.worth.many}", powers=True)
        return Panel(x, Axis(-0.03, 1.03, f"Chance {self.claim}", PERCENT), marks)


def _agreement(outlooks: Iterable[Conclusion], summaries: Sequence[Summary]) -> str:
    chances = [outlook.chance for outlook in outlooks if outlook.chance is not None]
    if chances:
        agree = min(chances) > 0.5 or max(chances) < 0.5
        return "These priors all lean to the same conclusion." if agree else "The conclusion depends on the prior."
    own = summaries[0]
    medians = [summary.median for summary in summaries]
    if max(medians) - min(medians) < own.spread / 4:
        return "The choice among these priors hardly matters."
    return f"These priors move the estimate from {own.write(min(medians))} to {own.write(max(medians))}."


def _sheet(outlooks: Mapping[str, Conclusion], summaries: Sequence[Summary], claim: str) -> Sheet:
    headings = [
        Heading("Outlook", numeric=False),
        Heading("Before the data", numeric=False),
        Heading("Estimate", MEDIAN_TIP),
        Heading(summaries[0].interval_name, HDI_TIP),
    ]
    if claim:
        headings.append(Heading(f"Chance {claim}"))
    rows = [
        [name, outlook.prior, summary.write(summary.median), summary.write_region(), chance(outlook.chance or 0.0)]
        for (name, outlook), summary in zip(outlooks.items(), summaries, strict=True)
    ]
    return Sheet(headings, [row[: len(headings)] for row in rows])
