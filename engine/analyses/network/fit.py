"""Every node's chances, before and after the evidence."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.analyses.network.compiling import Compiled
from engine.analyses.network.evidence import EVIDENCE, CheckedEvidence
from engine.analyses.network.graph import NodeError
from engine.beliefs.arrays import Array, lazy
from engine.exact.networks.inference import Inference, Marginals
from engine.exact.networks.network import Likelihoods
from engine.exact.networks.planning import MOST_MEGABYTES, TooDenseError
from engine.wording.chances import quoted
from engine.wording.nouns import listed

_QUICK_CELLS = 10_000_000
_MOST_NAMED = 12


class Case(NamedTuple):
    """A network, and what is known of the case at hand."""

    compiled: Compiled
    observed: Sequence[CheckedEvidence]


@contextmanager
def refusing_dense(compiled: Compiled) -> Iterator[None]:
    try:
        yield
    except TooDenseError as error:
        shown = len(compiled.nodes)
        tangle = {each for node in error.nodes for each in (compiled.whole.parents[node] if node >= shown else [node])}
        names = [compiled.nodes[node].name for node in sorted(tangle) if node < shown]
        raise NodeError(
            f"This network is too dense to work out exactly in {MOST_MEGABYTES} MB of memory. The tangle is among "
            f"{listed(list(map(quoted, names)), _MOST_NAMED)}. Remove arrows between these, or give them fewer states.",
            *names,
        ) from None


@dataclass(frozen=True, eq=False)
class NodeBeliefs:
    """`inference` is of the network with whatever was set. `before` is with nothing seen or set, if that can be had."""

    compiled: Compiled
    observed: Sequence[CheckedEvidence]
    inference: Inference
    evidence: Likelihoods
    now: Marginals
    before: Marginals | None

    @property
    def log_evidence(self) -> float:
        return float(self.now.log_evidence[0]) if self.evidence else 0.0

    @property
    def quick(self) -> bool:
        """Whether a few more passes for each piece of evidence would hardly be noticed."""
        if self.before is None:
            return False
        return max(self.now.cells, self.before.cells) * (len(self.seen) + 8) <= _QUICK_CELLS

    @lazy
    def seen(self) -> list[CheckedEvidence]:
        return [each for each in self.observed if each.piece.how != "set"]

    @lazy
    def forced(self) -> list[CheckedEvidence]:
        return [each for each in self.observed if each.piece.how == "set"]

    def chances(self, node: int) -> Array:
        return self.now.of(node)[:, 0]

    def earlier(self, node: int) -> Array:
        return (self.before or self.now).of(node)[:, 0]

    def also(self, node: int, states: Array) -> Array:
        """The node's likelihood, if it were also known to be in one of the states that are marked 1."""
        return self.evidence.get(node, 1.0) * states

    def under(self, cases: Sequence[Likelihoods], wanted: Collection[int] | None) -> Marginals:
        """With some of the evidence replaced in each case."""
        with refusing_dense(self.compiled):
            return self.inference.marginals(self.evidence, cases, wanted)

    def if_only_seen(self, node: int) -> Array | None:
        """Its chances had all that was set been seen instead. None if that cannot occur, or cannot be worked out."""
        with suppress(TooDenseError):
            evidence = {each.node: each.likelihood for each in self.observed}
            found = self.compiled.inference.marginals(evidence, wanted=[node])
            return found.of(node)[:, 0] if np.isfinite(found.log_evidence[0]) else None
        return None


def updated(case: Case) -> NodeBeliefs:
    compiled, observed = case
    forced = {each.node: each.state for each in observed if each.piece.how == "set"}
    inference = Inference(compiled.whole.intervened(forced)) if forced else compiled.inference
    evidence = {each.node: each.likelihood for each in observed if each.node not in forced}
    with refusing_dense(compiled):
        now = inference.marginals(evidence) if evidence else inference.prior
    if now.log_evidence[0] == -np.inf:
        raise _impossible(observed, inference, evidence)
    return NodeBeliefs(compiled, observed, inference, evidence, now, compiled.before)


def _impossible(observed: Sequence[CheckedEvidence], inference: Inference, evidence: Likelihoods) -> NodeError:
    clash = inference.clash(evidence)
    behind = inference.network.ancestry(clash)
    pieces = [each.piece for each in observed if each.node in (behind if each.piece.how == "set" else clash)]
    remedy = "Take one back" if len(pieces) > 1 else "Take it back"
    return NodeError(
        f"By this network it cannot happen that {listed([piece.words for piece in pieces], _MOST_NAMED)}. "
        f"{remedy}, or soften a chance of 0% or 100% that rules it out.",
        *(piece.node for piece in pieces),
        field=EVIDENCE.field,
    )
