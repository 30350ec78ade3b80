"""What a finding asserts."""

from typing import NamedTuple

from engine.formulas.keys import Key


class Claim(NamedTuple):
    """`Claim("best", ("B",))` is written `best[B]`. A headline is worded from its claims, and asserts nothing else."""

    kind: str
    labels: tuple[str, ...] = ()

    def __str__(self) -> str:
        return str(Key(self.kind, self.labels))


MISFIT = Claim("misfit")  # the data contradict the model, and no remedy mends it
