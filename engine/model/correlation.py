"""`r ~ Correlated(a, b, …)`: Normal families whose z-scores are jointly normal, under an LKJ prior.

The correlations come from independent partial correlations on a C-vine (Lewandowski, Kurowicka and Joe 2009). Each
family is then Normal given those named before it, so the sampler treats it as it does any hierarchy.
"""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.errors import InputError, suggestion
from engine.formulas.syntax import Call, Distributed, Expression, Index, Name, NumberLiteral, Statement
from engine.model.data import on_line
from engine.model.distributions import Single
from engine.model.functions import sqrt, square
from engine.model.graph import ONE, ZERO, Node, constant, gather, join
from engine.model.signatures import CORRELATED, USAGES

MAX_FAMILIES = 12
_USAGE = f"Write r ~ {USAGES[CORRELATED]}, where a and b are lines such as a[group] ~ Normal(0, sd_a)."


class Correlation(NamedTuple):
    name: str
    families: tuple[str, ...]
    shape: Expression

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.families)), 2))

    @property
    def labels(self) -> tuple[str, ...] | None:
        """Two families have one correlation, which needs no label."""
        labels = tuple(f"{self.families[j]},{self.families[i]}" for j, i in self.pairs)
        return labels if len(labels) > 1 else None

    def before(self, family: str) -> tuple[str, ...]:
        return self.families[: self.families.index(family)]

    def prior(self, shape: Node) -> Single:
        """Of the partial correlations."""
        excess = np.array([(len(self.families) - 2 - j) / 2 for j, _ in self.pairs])
        return Single(CORRELATED, (shape + constant(excess),))

    def root(self, partials: Node) -> list[list[Node]]:
        """The rows of the Cholesky factor of the correlations."""
        rows: list[list[Node]] = [[] for _ in self.families]
        unexplained = [ONE for _ in self.families]
        for place, (_, i) in enumerate(self.pairs):
            partial = gather(partials, np.array([place]))
            rows[i].append(partial * unexplained[i])
            unexplained[i] *= sqrt(1 - square(partial))
        return [[*row, rest] for row, rest in zip(rows, unexplained, strict=True)]

    def correlations(self, partials: Node) -> Node:
        root = self.root(partials)
        node = join([_dot(root[j], root[i]) for j, i in self.pairs])
        node.range = -1.0, 1.0
        return node

    def conditional(self, family: str, prior: Single, partials: Node, innovations: Mapping[str, Node]) -> Single:
        """`innovations` has the z-score of each earlier family under its own conditional prior."""
        mean, sd = prior.parameters
        *weights, rest = self.root(partials)[self.families.index(family)]
        explained = _dot(weights, [innovations[name] for name in self.before(family)])
        return Single("Normal", (mean + sd * explained, sd * rest))


def _dot(a: Iterable[Node], b: Iterable[Node]) -> Node:
    return sum((x * y for x, y in zip(a, b, strict=False)), ZERO)


def read_correlations(makers: Mapping[str, Statement]) -> dict[str, Correlation]:
    """Each under its own name, and under those of its families."""
    found: dict[str, Correlation] = {}
    for name, statement in makers.items():
        match statement:
            case Distributed(target, Call(function) as call) if function == CORRELATED:
                with on_line(statement.line):
                    if isinstance(target, Index):
                        raise InputError(f"A correlation holds for all the labels at once, so it has no [ ]. {_USAGE}")
                    found[name] = _read(name, call, makers)
                    for family in found[name].families:
                        if family in found:
                            raise InputError(f'"{family}" is named twice in Correlated. Name each once, on one line.')
                        found[family] = found[name]
    return found


def _read(name: str, call: Call, makers: Mapping[str, Statement]) -> Correlation:
    keywords = dict(call.keywords)
    shape = keywords.pop("shape", NumberLiteral(2))
    families = tuple(part.name for part in call.arguments if isinstance(part, Name | Index))
    if keywords or not 2 <= len(families) == len(call.arguments):
        raise InputError(f"Correlated takes the names of two or more unknowns. {_USAGE}")
    if len(families) > MAX_FAMILIES:
        raise InputError(f"Correlated can join {MAX_FAMILIES} unknowns. Leave some of them out.")
    if len({_index_of(family, makers) for family in families}) > 1:
        raise InputError("Correlated joins unknowns that have the same column in [ ], and these differ. Use one.")
    return Correlation(name, families, shape)


def _index_of(family: str, makers: Mapping[str, Statement]) -> str:
    match makers.get(family):
        case None:
            raise InputError(f'No line says what "{family}" is. {suggestion(family, sorted(makers))}'.strip())
        case Distributed(Index(_, column), Call("Normal", _, keywords)) if dict(keywords).keys() <= {"mean", "sd"}:
            return column
    raise InputError(f'"{family}" must be Normal, with no bounds and with a value for each label. {_USAGE}')
