"""The More data tab: is it worth collecting more, and how much?"""

from dataclasses import dataclass, replace

import numpy as np

from engine.beliefs.arrays import Array, lazy
from engine.contract.finding import Page, Picks, View
from engine.contract.further import COST, FURTHER, Further
from engine.contract.posterior import Quantity
from engine.decisions.more_data import FURTHEST, Plan, Preposterior, outlook
from engine.decisions.payoffs import Payoff
from engine.errors import InputError
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, MarkRole, Points, Rule
from engine.inputs.fields import SettingsInput
from engine.views.deciding import Deciding
from engine.views.tab_names import DECIDE, MORE_DATA
from engine.wording.amounts import in_points
from engine.wording.chances import quoted
from engine.wording.nouns import listed
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, chance, plain, significant

_GOOD_CHANCE = 0.8


@dataclass(frozen=True, eq=False)
class MoreData:
    deciding: Deciding
    further: Further

    def view(self) -> View:
        noun = self.further.noun
        cost = replace(COST, label=f"Cost of one more {noun.one}")
        further = replace(FURTHER, label=f"Look ahead to this many more {noun.many}")
        return View(MORE_DATA, self._page, [SettingsInput([cost, further])], advice=self._advice)

    def _advice(self) -> str:
        """Only where the actions and the cost of an observation are both known."""
        recipe = self.deciding.recipe
        return self._worth() if recipe.actions and COST.read(recipe) else ""

    @lazy
    def _plan(self) -> Plan:
        plan, deciding = self.further.plan, self.deciding
        return deciding.figures.planned(plan, deciding.names) if deciding.recipe.inputs else plan

    @lazy
    def _foreign(self) -> list[str]:
        """Quantities in the payoffs that more data are not followed through to."""
        known = self._plan.quantities([np.ones(1)] * len(self._plan.sources))
        return [name for payoff in self.deciding.payoffs for name in payoff.names if name not in known]

    @lazy
    def _payoffs(self) -> list[Payoff]:
        if len(self.deciding.payoffs) < 2 or self._foreign:
            return []
        self.deciding.values()  # refuses a payoff with no finite mean
        return self.deciding.payoffs

    @lazy
    def _outlook(self) -> Preposterior:
        weights = [source.weight for source in self._plan.sources]
        limit = max(significant(FURTHEST * min(weights), 2), 1.0)
        usual = min(significant(10 * np.mean(weights), 1), limit)
        furthest = FURTHER.read(self.deciding.recipe) or usual
        if furthest > limit:
            raise InputError(
                f"With so little known yet, Priorwise can look at most {self.further.noun.counted(limit)} ahead. "
                "Enter a smaller number, or give a narrower prior.",
                field=FURTHER.field,
            )
        furthest = max(round(furthest), 1) if self._plan.sources[0].whole else furthest
        return outlook(self._plan, self._payoffs, furthest, self.deciding.finding.interval)

    @property
    def _watched(self) -> Quantity:
        return self.deciding.finding.posterior.named[self._plan.watched]

    @property
    def _net(self) -> Array | None:
        found = self._outlook
        each = COST.read(self.deciding.recipe) * len(self._plan.sources)
        return None if found.gain is None else found.gain - each * found.sizes

    def _more(self, size: float, digits: int = 2) -> str:
        noun = self.further.noun
        number, _, name = noun.counted(size, digits).partition(" ")
        return f"{number} more {name}" + (" in each group" if len(self._plan.sources) > 1 else "")

    def _page(self, _: Picks) -> Page:
        found = self._outlook
        net = self._net
        level = PERCENT.exact(self.deciding.finding.interval)
        widths = Axis(0, found.width.max() * 1.08, unit=self._watched.unit)
        panels = [self._panel(f"Width of the {level} interval", found.width, widths)]
        if found.p_decided is not None:
            panels.append(self._panel("Chance of a decision", found.p_decided, Axis(-0.03, 1.03, unit=PERCENT)))
        if net is not None:
            top = [int(net.argmax())]
            marks = [Rule("even", 0.0, False, role=MarkRole.FAINT), Points("best", found.sizes[top], net[top], 10)]
            panels.append(self._panel("Expected gain less cost", net, Axis.around(net.min(), net.max()), *marks))
        description = f"What further {self.further.noun.many} are expected to bring."
        caption = " ".join(filter(None, [self._worth(), self._narrowing(), self._settling()]))
        return Page(Figure(panels, description, (1,) * len(panels)), caption=caption, hint=self._hint())

    def _panel(self, title: str, values: Array, y: Axis, *marks: Mark) -> Panel:
        sizes = self._outlook.sizes
        several = len(self._plan.sources) > 1
        unit = WHOLE if self._plan.sources[0].whole else PLAIN
        x = Axis(0, sizes[-1] * 1.04, f"More {self.further.noun.many}" + (" a group" if several else ""), unit)

        def read(size: float, _: float) -> str:
            value = float(np.interp(size, sizes, values))
            written = chance(value) if values is self._outlook.p_decided else y.unit.exact(value, 2)
            return f"{self._more(max(size, 0))}\n{title}: {written}"

        return Panel(x, y, [*marks, Curve("expected", sizes, values)], title, read)

    def _hint(self) -> str:
        if self._foreign:
            return f"To price more data, write the payoffs under {DECIDE} without {listed(self._foreign)}."
        if self._net is None:
            return f"To see what more data are worth in money, add two or more actions under {DECIDE}."
        return "" if COST.read(self.deciding.recipe) else "Enter a cost to find the best number."

    def _worth(self) -> str:
        net = self._net
        sizes = self._outlook.sizes
        if net is None:
            return ""
        top = int(net.argmax())
        if net[top] <= 1e-9 * np.abs(self.deciding.decision.amounts).mean():
            if COST.read(self.deciding.recipe):
                return "More data are not worth it: they would cost more than they are expected to gain."
            return "More data are not worth it: they are very unlikely to change your choice."
        gain = f"is expected to gain {plain(net[top], 2)}"
        if not COST.read(self.deciding.recipe):
            return f"Collecting {self._more(sizes[top])} {gain}, before costs."
        edge = " Still more may be better." if top == len(sizes) - 1 else ""
        return f"More data are worth it: collecting about {self._more(sizes[top])} {gain} after costs.{edge}"

    def _narrowing(self) -> str:
        found = self._outlook
        label, _, unit = self._watched
        now, then = (in_points(unit.exact(width, 2)) for width in found.width[[0, -1]])
        more = self._more(found.sizes[-1], 6)
        return f"With {more}, the range for {quoted(label)} should narrow from a width of {now} to {then}."

    def _settling(self) -> str:
        found = self._outlook
        if found.p_decided is None:
            return ""
        level = PERCENT.exact(self.deciding.finding.interval)
        rule = f"one action is {level} sure to be best" if self._payoffs else self.further.settled
        if found.p_decided[0] == 1:
            return f"A decision is already reached: {rule}."
        if found.p_decided.max() < _GOOD_CHANCE:
            return f"The chance that {rule} is then {chance(found.p_decided[-1])}."
        size = np.interp(_GOOD_CHANCE, np.maximum.accumulate(found.p_decided), found.sizes)
        return f"About {self._more(size)} give an {_GOOD_CHANCE:.0%} chance that {rule}."
