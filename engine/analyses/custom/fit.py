"""A model with its draws: what the finding and all its views are made from."""

from dataclasses import dataclass
from functools import cached_property
from math import inf

from engine.beliefs.sampled import Sampled
from engine.contract.posterior import Posterior, Quantity
from engine.figures.marks import Values
from engine.formulas.syntax import Index, Statement
from engine.mcmc.snapshot import Snapshot
from engine.model.model import Model
from engine.model.parser import parse_model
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
    def singles(self) -> list[str]:
        """The quantities that are one number each, less those that are fixed by the data."""
        return [each.name for each in self.model.reported if each.labels is None and not each.node.constant]

    @cached_property
    def main_family(self) -> str | None:
        """The last indexed line that holds unknowns, which is the one that its author worked towards."""
        indexed = (each for each in reversed(self.model.reported) if each.labels is not None)
        return next((each.name for each in indexed if not each.node.constant), None)

    @cached_property
    def sample(self) -> dict[str, Values]:
        """Enough draws for a picture of many quantities at once."""
        fewest, most = _SAMPLE_DRAWS
        return self.run.subset(min(max(_SAMPLE_VALUES // len(self.run.names), fewest), most))

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return parse_model(self.model.text)

    @cached_property
    def indexes(self) -> dict[str, str]:
        """The column by which each indexed quantity is indexed."""
        return {line.target.name: line.target.column for line in self.statements if isinstance(line.target, Index)}
