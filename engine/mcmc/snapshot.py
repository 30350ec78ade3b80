"""A run as it stood at one moment."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.beliefs.arrays import Array
from engine.mcmc.diagnostics import Diagnostics, diagnose, worst_of
from engine.mcmc.settings import Settings

State = Literal["compiling", "warming", "sampling", "paused", "stopping", "stopped", "done"]

# Until the end, diagnostics are estimated from so many of the latest draws, and `worst` from so many quantities.
_RECENT_DRAWS = 2000
_WATCHED = 8


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Its arrays are read-only views of the chains' own, so making one copies nothing."""

    state: State
    progress: float
    settings: Settings
    method: str
    names: tuple[str, ...]
    discrete: frozenset[str]
    target: int
    values: Array  # by (quantity, chain, draw)
    warmup_values: Array
    divergent: Array
    sampling_cpu: float = 0.0
    table: Array | None = None  # the full diagnostics, a row for each quantity
    problems: tuple[str, ...] = ()
    indexed: frozenset[str] = frozenset()  # the members of families; needed only while the run goes on
    _provisional: dict[int, Array] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        for name in ("values", "warmup_values", "divergent"):
            view = getattr(self, name).view()
            view.flags.writeable = False
            object.__setattr__(self, name, view)

    @property
    def final(self) -> bool:
        return self.state in ("stopped", "done")

    @property
    def converged(self) -> bool:
        return self.final and not self.problems

    @property
    def count(self) -> int:
        return int(self.values.shape[-1])

    @cached_property
    def divergences(self) -> int:
        return int(np.count_nonzero(self.divergent))

    @cached_property
    def constant(self) -> frozenset[str]:
        """The quantities that have had one value throughout, the warm-up included, unless that is all of them."""
        parts = [part for part in (self.warmup_values, self.values) if part.size]
        if not parts:
            return frozenset()
        first = parts[0][:, 0, 0]
        suspects = np.flatnonzero(first == parts[-1][:, -1, -1])
        still = [self.names[at] for at in suspects if all((part[at] == first[at]).all() for part in parts)]
        return frozenset(still if len(still) < len(self.names) else ())

    @property
    def singles_first(self) -> list[str]:
        """Of those that are not constant."""
        return sorted((name for name in self.names if name not in self.constant), key=self.indexed.__contains__)

    def draws(self, name: str) -> Array:
        return self.values[self._places[name]]

    def warmup(self, name: str) -> Array:
        return self.warmup_values[self._places[name]]

    def subset(self, most: int) -> dict[str, Array]:
        """At most so many draws of every quantity, taken evenly from all chains."""
        picks = np.linspace(0, self.divergent.size - 1, min(most, self.divergent.size)).astype(int)
        chains, draws = np.divmod(picks, max(self.count, 1))
        return dict(zip(self.names, self.values[:, chains, draws], strict=True))

    def diagnostics(self, name: str) -> Diagnostics:
        place = self._places[name]
        return Diagnostics.of(self._estimated([place])[0] if self.table is None else self.table[place])

    @cached_property
    def worst(self) -> Diagnostics:
        if self.table is not None:
            return Diagnostics.of(worst_of(self.table))
        # The spreads of hierarchies mix more slowly than their members.
        watched = [self._places[name] for name in self.singles_first[:_WATCHED]]
        return Diagnostics.of(worst_of(self._estimated(watched)))

    def head(self, count: int) -> "Snapshot":
        if count >= self.count:
            return self
        values, divergent = self.values[..., : max(count, 0)], self.divergent[:, : max(count, 0)]
        progress = values.shape[-1] / self.count
        return replace(
            self, state="sampling", progress=progress, values=values, divergent=divergent, table=None, problems=()
        )

    def thinned(self, most: int) -> "Snapshot":
        """Every second draw of each chain, or every fourth and so on, until at most so many are left in all."""
        every = 1
        while self.divergent.size > every * most:
            every *= 2
        if every == 1:
            return self
        return replace(self, values=self.values[..., ::every].copy(), divergent=self.divergent[:, ::every], table=None)

    def to_arrays(self) -> tuple[dict[str, Any], dict[str, Array]]:
        facts = {name: getattr(self, name) for name in ("state", "progress", "method", "target", "sampling_cpu")}
        lists = {"names": list(self.names), "discrete": sorted(self.discrete), "problems": list(self.problems)}
        arrays = {"values": self.values, "warmup_values": self.warmup_values, "divergent": self.divergent}
        table = {} if self.table is None else {"table": self.table}
        return facts | lists | {"settings": asdict(self.settings)}, arrays | table

    @classmethod
    def from_arrays(cls, facts: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Snapshot":
        """Raises ValueError if the parts do not belong together."""
        try:
            shaped = {"settings": Settings(**facts["settings"]), "names": tuple(facts["names"])}
            shaped |= {"discrete": frozenset(facts["discrete"]), "problems": tuple(facts["problems"])}
            snapshot = cls(**{**facts, **shaped, **arrays})
        except (KeyError, TypeError) as error:
            raise ValueError("The saved draws are incomplete.") from error
        shape = (len(snapshot.names), snapshot.settings.chains)
        sound = snapshot.values.shape[:-1] == snapshot.warmup_values.shape[:-1] == shape
        sound &= snapshot.divergent.shape == snapshot.values.shape[1:] and snapshot.values.dtype == float
        if not sound or (snapshot.table is not None and snapshot.table.shape != (shape[0], 4)):
            raise ValueError("The saved draws do not match their description.")
        return snapshot

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def _estimated(self, places: list[int]) -> Array:
        if missing := [place for place in places if place not in self._provisional]:
            growth = max(1.0, self.count / _RECENT_DRAWS)
            table = diagnose(self.values[missing, :, -_RECENT_DRAWS:]) * [1.0, growth, growth, growth**-0.5]
            self._provisional.update(zip(missing, table, strict=True))
        return np.array([self._provisional[place] for place in places])
