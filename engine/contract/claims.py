"""What a finding asserts, and the departures from the plain model that it allowed for."""

from typing import NamedTuple

from engine.formulas.keys import Key

OVERDISPERSION = "overdispersion"  # rows vary more than chance alone explains


class Claim(NamedTuple):
    """`Claim("best", ("B",))` is written `best[B]`. A headline is worded from its claims, and asserts nothing else."""

    kind: str
    labels: tuple[str, ...] = ()

    def __str__(self) -> str:
        return str(Key(self.kind, self.labels))
