"""The same hypotheses and evidence as a belief network, in which clues can then depend on each other."""

from itertools import count
from typing import Any

import numpy as np

from engine.analyses.hypotheses.sources import SharedSource
from engine.analyses.hypotheses.table import Hypotheses
from engine.contract.recipe import Recipe
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.inputs.actions import with_quantities_renamed
from engine.wording.numbers import significant

AS_NETWORK = "Open as network"
MOST_ROWS = 200  # as many as a node can have states
_STATES = {"seen": "Seen", "absent": "Absent"}


def as_network(recipe: Recipe, problem: Hypotheses) -> Recipe:
    """Evidence whose chances are still missing is left behind."""
    nodes: dict[str, Any] = {}
    evidence: dict[str, Any] = {}
    taken = {report.name for source in problem.sources for report in source.reports}

    def free(stem: str) -> str:
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        return next(name for name in names if name not in taken and name not in nodes)

    top = cause = free("Hypothesis")
    prior = [significant(weight, 15) for weight in problem.weights / problem.weights.sum()]
    nodes[top] = {"states": list(problem.names), "chances": prior}
    if len(problem.codes) > len(problem.names):  # rows of one name are ways in which that hypothesis can be true
        cause = free("Row")
        ways = [f"{problem.names[code]}, row {row + 1}" for code, row in zip(problem.codes, problem.rows, strict=True)]
        nodes[cause] = {"states": ways, "chances": prior}
        copies = np.eye(len(problem.names))[problem.codes].tolist()
        nodes[top] = {"states": list(problem.names), "parents": [cause], "chances": copies}
    for source in problem.sources:
        if np.isnan(source.chances).any():
            continue
        name = source.reports[0].name if len(source.reports) == 1 else free("Source")
        nodes[name] = _clue(cause, source.chances)
        if len(source.reports) > 1:
            nodes |= {report.name: _clue(name, np.array([1.0, 0.0])) for report in source.reports}
        evidence |= _evidence(name, source)
    events = {name: str(Key.of(top, name)) for name in problem.names}
    options = {"find": top, **({"evidence": evidence} if evidence else {})}
    actions = with_quantities_renamed(recipe.actions, events)
    name = f"{recipe.name or 'Hypotheses'}, as a network"
    return Recipe("network", name, options=options, actions=actions, inputs=recipe.inputs, nodes=nodes)


def _clue(parent: str, chances: Values) -> dict[str, Any]:
    rows = [[significant(chance, 15), ""] for chance in chances]
    return {"states": list(_STATES.values()), "parents": [parent], "chances": rows}


def _evidence(name: str, source: SharedSource) -> dict[str, Any]:
    if source.known and 0 < source.share_seen < 1:
        return {name: {"state": _STATES["seen"], "sure": source.share_seen}}
    return {report.name: _STATES[report.state] for report in source.known}
