"""The Decide tab: the user's actions, weighed over the beliefs of any finding."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from engine.beliefs.arrays import lazy
from engine.contract.cards import Glance
from engine.contract.finding import Finding, Page, Picks, View
from engine.contract.recipe import Recipe
from engine.contract.settings import SEED
from engine.decisions import scenarios
from engine.decisions.choice import Decision, Prospect, decide
from engine.decisions.payoffs import Payoff
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Rule
from engine.figures.sheet import Heading, Sheet
from engine.formulas.keys import Key, by_name
from engine.inputs.actions import ActionsInput, read_payoffs
from engine.inputs.worksheet.editing import WorksheetInput, label_of
from engine.views.density import plot_range
from engine.views.tab_names import DECIDE
from engine.wording.chances import quoted
from engine.wording.nouns import listed, lower_first
from engine.wording.numbers import PERCENT, PLAIN, Unit, brief_chance, chance

if TYPE_CHECKING:
    from engine.inputs.worksheet.figures import Figures

_DRAWS = 50_000
_MOST_DRAWN = 5_000_000  # over all the quantities that payoffs name
_MOST_OFFERED = 400
_MOST_STACKED = 2  # more actions leave no room for the chart above the table
_INVITATION = (
    "What could you do, and what would it pay? Add your actions to see which one pays most on average, "
    "how likely it is to lose, and what it would be worth to know for sure."
)


@dataclass(frozen=True, eq=False)
class Deciding:
    """Nothing is worked out until it is asked for, so a wrong payoff spoils only what depends on it."""

    recipe: Recipe
    finding: Finding

    @lazy
    def figures(self) -> "Figures":
        from engine.inputs.worksheet.figures import Figures  # not needed for the first plot

        return Figures(self.recipe, self.finding.posterior)

    @lazy
    def payoffs(self) -> list[Payoff]:
        payoffs = read_payoffs(self.recipe, {**self.finding.posterior.keys, **self.recipe.inputs})
        return self.figures.filled_in(payoffs) if self.recipe.inputs else payoffs

    @lazy
    def names(self) -> list[str]:
        """What the payoffs depend on."""
        return list(dict.fromkeys(name for payoff in self.payoffs for name in payoff.names))

    @lazy
    def unit(self) -> Unit:
        """Payoffs are in the currency of the figures that they name, if those have one."""
        rows = self.figures.worksheet.rows if self.recipe.inputs else {}
        currencies = (rows[name].unit.currency for name in self.names if name in rows)
        return Unit(currency=next(filter(None, currencies), ""))

    @lazy
    def decision(self) -> Decision:
        return decide(self.payoffs, self._scenarios(), self.finding.interval)

    def _scenarios(self) -> scenarios.Scenarios:
        posterior = self.finding.posterior
        if not self.recipe.inputs.keys().isdisjoint(self.names):
            return self.figures.scenarios(self.names)
        named = {name: posterior.keys[name] for name in self.names}
        if not named:
            return scenarios.certain()
        if posterior.outcomes and all(key in posterior.events for key in named.values()):
            return posterior.outcomes.scenarios(named)
        if posterior.run is not None:
            exact = {name: posterior.exact[key] for name, key in named.items() if key in posterior.exact}
        else:
            exact = {name: posterior.marginals[key].belief for name, key in named.items() if key in posterior.marginals}
            if len(named) == 1:
                return scenarios.of_belief(*exact.popitem())
        shape = 1, min(_DRAWS, _MOST_DRAWN // len(named))
        draws = posterior.draws(list(named.values()), shape, int(SEED.read(self.recipe)))
        return scenarios.of_draws({name: draws[key] for name, key in named.items()}, exact)

    def values(self) -> dict[Key, float]:
        return self.decision.values() if self.recipe.actions else {}

    def view(self) -> View:
        posterior = self.finding.posterior
        words = {key: quantity.label for key, quantity in islice(posterior.marginals.items(), _MOST_OFFERED)}
        words |= {key: f"1 if {event.words}" for key, event in islice(posterior.events.items(), _MOST_OFFERED)}
        named = by_name(words)
        figures = None if posterior.aligned else WorksheetInput("payoffs", quantities=tuple(named))
        named |= {name: label_of(name) for name in self.recipe.inputs if name not in named}
        inputs = [ActionsInput(named, self.finding.first_actions, figures, self._glances)]
        return View(DECIDE, self._page, inputs, for_reports=bool(self.recipe.actions), advice=self._advice)

    def _advice(self) -> str:
        """For a reader who has not seen the actions, and who cannot add any."""
        if len(self.recipe.actions) < 2 or _pays_nothing(self.decision):
            return ""
        choice = _choice(self.decision, self.unit).strip()
        lead = choice if self.decision.rivals else lower_first(choice)
        return f"If you decide now, on the stated payoffs, {lead}"

    def _glances(self) -> Mapping[str, Glance]:
        return self.figures.glances() if self.recipe.inputs else {}

    def _page(self, picks: Picks) -> Page:
        if self.recipe.inputs:
            _ = self.figures.worksheet  # a wrong one is refused even before a payoff names it
        if not self.recipe.actions:
            return Page(caption=_INVITATION)
        decision = self.decision
        interval = self.finding.interval
        panels = [_ranges(decision, interval, self.unit)]
        description = f"The expected payoff of each action, with its {PERCENT.exact(interval)} range."
        if len(self.names) == 1 and (name := self.names[0]) in self.finding.posterior.named:
            panels.append(self._lines(name))
            description = f"What each action pays, and how that depends on: {panels[-1].x.label}."
        if beside := len(self.payoffs) > _MOST_STACKED:
            panels = panels[-1:]
        figure = Figure(panels, description, (1,) * len(panels))
        return Page(
            figure, _sheet(decision, interval, self.unit, brief=beside), advice(decision, self.unit), beside=beside
        )

    def _lines(self, name: str) -> Panel:
        """Each payoff against the one quantity that they depend on, with its likely values shaded."""
        label, belief, unit = self.finding.posterior.named[name]
        low, high = plot_range([belief])
        x = np.linspace(max(low, belief.support[0]), min(high, belief.support[1]), 202)[1:-1]
        x = np.unique(x.round()) if belief.discrete else x
        lines = np.array([np.broadcast_to(payoff.at({name: x}), x.shape) for payoff in self.payoffs])
        shown = lines[np.isfinite(lines)]
        y = Axis.around(shown.min(), shown.max(), "Payoff", self.unit, margin=0.1)
        likely = np.array(belief.eti(self.finding.interval))
        level = PERCENT.exact(self.finding.interval)
        marks: list[Mark] = [
            Band("likely", likely, np.full(2, y.low), np.full(2, y.high), role=MarkRole.PRIOR, label=f"{level} likely")
        ]
        for k, (payoff, line) in enumerate(zip(self.payoffs, lines, strict=True)):
            usable = np.isfinite(line)
            marks.append(
                Curve(f"payoff {k}", x[usable], line[usable], role=MarkRole.SERIES, series=k, label=payoff.action)
            )
        return Panel(Axis(low, high, label, unit), y, marks)


def _write(prospect: Prospect, value: float, unit: Unit) -> str:
    """To about three digits of the payoff's own size."""
    return (
        unit.exact(value, 6)
        if prospect.fixed
        else unit.estimate(value, (prospect.high - prospect.low) / 4 or abs(value))
    )


def _pays_nothing(decision: Decision) -> bool:
    return all(each.fixed and not each.expected for each in decision.prospects)


def _choice(decision: Decision, unit: Unit) -> str:
    """It ends in a space."""
    best = decision.best
    rivals = decision.rivals
    expected = _write(best, best.expected, unit)
    risk = f"It has a {chance(best.p_loss)} chance of a loss. " if best.p_loss > 0 and not best.fixed else ""
    if len(decision.prospects) == 1:
        return f"{quoted(best.action)} is expected to pay {expected}. {risk}"
    if rivals:
        names = listed([quoted(each.action) for each in (best, *rivals)])
        return f"{names} are expected to pay about the same, {expected}. "
    return f"Choose {quoted(best.action)}: it has the highest expected payoff, {expected}. {risk}"


def advice(decision: Decision, unit: Unit = PLAIN) -> str:
    if _pays_nothing(decision):
        return "No action pays anything yet. Enter what each would gain and cost."
    start = _choice(decision, unit)
    worth = decision.value_of_perfect_information
    if len(decision.prospects) == 1:
        return f"{start}Add another action to weigh it against."
    if worth <= 1e-6 * float(np.ptp(decision.amounts @ decision.scenarios.weights)):
        return f"{start}Knowing for sure would add next to nothing."
    return f"{start}Knowing for sure would be worth {unit.exact(worth, 2)} (the value of perfect information)."


def _sheet(decision: Decision, interval: float, unit: Unit, *, brief: bool) -> Sheet:
    headings = (
        Heading("Action", numeric=False),
        Heading(
            "Expected" if brief else "Expected payoff", "The average payoff over everything that you believe possible."
        ),
        Heading(f"{PERCENT.exact(interval)} range", "The payoff is as likely to fall below this range as above it."),
        Heading("Loses" if brief else "Chance of a loss", "The chance that the payoff is below 0."),
        Heading(
            "Is best" if brief else "Chance of being best",
            "The chance that no other action would have paid more. Ties are shared.",
        ),
    )
    write = brief_chance if brief else chance
    listed_all = not decision.scenarios.drawn and not decision.scenarios.beliefs
    rows = [
        [
            each.action,
            _write(each, each.expected, unit),
            "certain" if each.fixed else f"{_write(each, each.low, unit)} to {_write(each, each.high, unit)}",
            write(each.p_loss, certain=each.fixed or listed_all),
            write(each.p_best, certain=listed_all or len(decision.prospects) == 1),
        ]
        for each in decision.prospects
    ]
    return Sheet(headings, rows)


def _ranges(decision: Decision, interval: float, unit: Unit) -> Panel:
    from engine.views.forest import Forest, ForestRow  # not needed for the first plot

    rows = [
        ForestRow.between(each.action, each.low, each.expected, each.high, unit)._replace(
            role=MarkRole.SERIES, series=k
        )
        for k, each in enumerate(decision.prospects)
    ]
    even = Rule("even", 0.0, role=MarkRole.FAINT)
    return Forest(f"Payoff, with {PERCENT.exact(interval)} range", unit, references=[even], tabulated=True).panel(rows)
