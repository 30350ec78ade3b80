"""A model with its draws: what the finding and all its views are made from."""

from dataclasses import dataclass
from functools import cached_property
from math import inf

from engine.analyses.custom.lead import by_interest
from engine.beliefs.sampled import Sampled
from engine.contract.posterior import Posterior, Quantity
from engine.figures.marks import Values
from engine.formulas.syntax import Definition, Statement, names_in
from engine.mcmc.snapshot import Snapshot
from engine.model.model import Model, Reported
from engine.views.summary import Summary
from engine.wording.numbers import PLAIN, WHOLE

_PROVISIONAL_DRAWS = 20_000  # until the run ends, so that a frame costs the same however long the chains are
_SAMPLE_DRAWS = (200, 2000)
_SAMPLE_VALUES = 1_000_000


@dataclass(frozen=True, eq=False)
class Estimated:
    model: Model
    run: Snapshot
    interval: float
    wanted: str = ""  # the user's choice of headline

    @cached_property
    def posterior(self) -> Posterior:
        every = 1 if self.run.final else -(-self.run.divergent.size // _PROVISIONAL_DRAWS)
        draws = dict(zip(self.run.names, self.run.values[..., ::every], strict=True))
        found = {}
        for reported in self.model.reported:
            whole = reported.node.whole
            low, high = reported.node.range
            support = (low, high) if low < high and not whole else (-inf, inf)
            for key, name in zip(reported.keys, reported.members, strict=True):
                found[key] = Quantity(name, Sampled(draws[name], whole, support), WHOLE if whole else PLAIN)
        return Posterior(found, run=self.run)

    @property
    def quantities(self) -> dict[str, Quantity]:
        return self.posterior.named

    def summary(self, name: str) -> Summary:
        return Summary(self.quantities[name], self.interval)

    @cached_property
    def varying(self) -> list[Reported]:
        """The lines that hold unknowns, the most interesting first."""
        return by_interest(self.model, self.statements)

    @cached_property
    def choices(self) -> set[str]:
        """What the headline can be about."""
        return {name for each in self.varying for name in (each.name, *each.members)}

    @cached_property
    def lead(self) -> str:
        """The quantity or the family that the headline is about."""
        return self.wanted if self.wanted in self.choices else self.varying[0].name

    @cached_property
    def in_order(self) -> list[str]:
        """Every quantity that is not constant: the lead, those that are one number each, and then the families'."""
        singles_first = sorted(self.varying, key=lambda each: each.labels is not None)
        lead = [self.lead] if self.lead in self.quantities else []
        return list(dict.fromkeys([*lead, *(name for each in singles_first for name in each.members)]))

    @cached_property
    def main_family(self) -> str | None:
        families = [each.name for each in self.varying if each.labels is not None]
        return self.lead if self.lead in families else next(iter(families), None)

    def is_label(self, column: str) -> bool:
        table = self.model.data.table
        return column in table.names and (column in self.indexes.values() or table.column(column).kind != "number")

    @cached_property
    def outcomes(self) -> set[str]:
        """The observed names, and all that they are defined from."""
        defined = {line.target.name: line.expression for line in self.statements if isinstance(line, Definition)}
        names = list(self.model.observed)
        for name in names:
            names += names_in(defined.pop(name)) if name in defined else []
        return set(names)

    def chance_of(self, name: str) -> float | None:
        """None unless the quantity is a yes or a no."""
        return float(self.run.draws(name).mean()) if name in self._yes_or_no else None

    @cached_property
    def _yes_or_no(self) -> set[str]:
        binary = (each for each in self.varying if each.node.whole and each.node.range == (0, 1))
        return {name for each in binary for name in each.members}

    @cached_property
    def sample(self) -> dict[str, Values]:
        """Enough draws for a picture of many quantities at once."""
        fewest, most = _SAMPLE_DRAWS
        return self.run.subset(min(max(_SAMPLE_VALUES // len(self.run.names), fewest), most))

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.model.statements

    @cached_property
    def indexes(self) -> dict[str, str]:
        """The column by which each indexed quantity is indexed."""
        return {each.name: each.index for each in self.model.reported if each.labels is not None}
