"""The Worth finding out tab: what it would bring to know one input for sure before choosing."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from engine.analyses.estimate.outcome import ranked_bars
from engine.analyses.estimate.sentences import EstimateWording, spoken
from engine.beliefs.arrays import lazy
from engine.contract.finding import Page
from engine.estimators.sensitivity import partial_information_values
from engine.figures.figure import Figure
from engine.views.deciding import Deciding
from engine.views.tab_names import DECIDE

_MOST_BARS = 10
_FEWEST_LINES = 7  # so that a few bars are not drawn as thick as the page
_NEGLIGIBLE = 0.005  # of the worth of knowing everything


@dataclass(frozen=True, eq=False)
class InputWorth:
    wording: EstimateWording
    deciding: Deciding

    @lazy
    def values(self) -> dict[str, float]:
        """By input. There are none without a choice to make."""
        if len(self.deciding.recipe.actions) < 2:
            return {}
        decision = self.deciding.decision
        rows = [row for row in self.wording.outcome.worksheet.inputs_of(self.deciding.names) if not row.fixed]
        found = partial_information_values(decision.amounts, [row.slices for row in rows])
        most = decision.value_of_perfect_information
        return {row.name: min(value, most) for row, value in zip(rows, found, strict=True)}

    def page(self) -> Page:
        return self._in_money() if self.values else self._in_doubt()

    def advice(self) -> str:
        """Empty without a choice to make."""
        if not self.values:
            return ""
        lead = max(self.values, key=self.values.__getitem__)
        if self._negligible(self.values[lead]):
            return "No one input is worth finding out: you would choose the same anyway."
        name = spoken(self.wording.outcome.worksheet.rows[lead])
        return f"Find out about {name} first, and pay no more than {self._write(self.values[lead])} to do so."

    def _negligible(self, value: float) -> bool:
        return value <= _NEGLIGIBLE * self.deciding.decision.value_of_perfect_information

    def _write(self, value: float) -> str:
        return "next to nothing" if self._negligible(value) else self.deciding.unit.exact(value, 2)

    def _in_money(self) -> Page:
        most = self.deciding.decision.value_of_perfect_information
        unit = self.deciding.unit
        whole = f" Knowing everything would be worth {unit.exact(most, 2)}." if most else ""
        caption = f"The worth of knowing one input for sure before you choose.{whole}"
        return self._page(self.advice().removesuffix("."), self.values, self._write, caption)

    def _in_doubt(self) -> Page:
        wording = self.wording
        narrowing = {name: 1 - math.sqrt(1 - share) for name, share in wording.outcome.importance.items()}
        title = f"How much narrower the range of {spoken(wording.row)} would be if you knew"
        page = self._page(title, narrowing, "{:.0%}".format, "Each bar is for one input, known for sure.")
        hint = f"To see what that is worth in money, add two or more actions under {DECIDE}."
        return Page(page.figure, caption=page.caption, hint=hint)

    def _page(self, title: str, amounts: dict[str, float], write: Callable[[float], str], caption: str) -> Page:
        panel = ranked_bars(title, amounts, write, _MOST_BARS)
        lines = len(panel.y.categories)
        return Page(
            Figure([panel, None], f"{title}.", heights=(lines + 1, max(_FEWEST_LINES - lines, 0))), caption=caption
        )
