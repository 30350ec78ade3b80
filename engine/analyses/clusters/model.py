"""Writes the mixture in the model language."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.analyses.clusters.inputs import CLUSTER, CLUSTERS
from engine.analyses.clusters.priors import CENTER, SPREAD, bounded_below, pseudo_count
from engine.bases.sampled.base import Written
from engine.bases.sampled.priors import Priors, normal_around, wide
from engine.bases.sampled.script import Script, complete_rows, roles_of
from engine.beliefs.distribution import number_text
from engine.contract.claims import Claim
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.estimators.cluster_count import ClusterCount
from engine.figures.marks import Values
from engine.tables.table import Table
from engine.wording.nouns import Noun
from engine.wording.printable import one_line

_FEW_ROWS = 100  # below which the guide to the number of clusters tends to miss one
_VALUES_EACH = 3  # different values that a cluster needs, to have a centre and a spread


@dataclass(frozen=True, eq=False)
class MixtureProblem(Written):
    table: Table
    column: str
    values: Values
    clusters: int
    pseudo_count: float
    count: ClusterCount

    @property
    def heading(self) -> str:
        return self.table.column(self.column).heading

    @property
    def claims(self) -> list[Claim]:
        return [] if self.count.clearly_against else [Claim("clusters", (str(self.clusters),))]


def _refuse_too_many(name: str, distinct: int, clusters: int) -> None:
    if distinct < _VALUES_EACH * clusters:
        most = distinct // _VALUES_EACH
        remedy = f"Ask for at most {most}" if most else "Choose another column"
        raise InputError(
            f'"{name}" has {Noun("different value", "different values").counted(distinct)}, which is too few for '
            f"{CLUSTER.counted(clusters)}. {remedy}, or add rows.",
            field=CLUSTERS.field if most else "columns.value",
        )


def _refuse_spare(name: str, count: ClusterCount) -> None:
    """Under vague priors, several clusters that the data do not need wander, and the chains take long or fail."""
    most = count.best + 1 + (len(count.values) < _FEW_ROWS)
    if count.asked > most and count.clearly_against:
        raise InputError(
            f'"{name}" seems to hold {CLUSTER.counted(count.best)}, so its rows cannot tell {count.asked} apart. '
            f"Ask for at most {most}, or state what you know of their spread under Priors.",
            field=CLUSTERS.field,
        )


def _shares(each: float, clusters: int) -> list[str]:
    """Stick-breaking, which is exactly a Dirichlet."""
    lines = []
    left = "1"
    for k in range(1, clusters):
        beta = f"Beta({number_text(each, None)}, {number_text(each * (clusters - k), 15)})"
        name = "`weight[1]`" if k == 1 else f"`part[{k}]`"
        lines.append(f"{name} ~ {beta}")
        if k > 1:
            lines.append(f"`weight[{k}]` = {left} * {name}")
        left = f"(1 - {name})" if k == 1 else f"{left} * (1 - {name})"
    return [*lines, f"`weight[{clusters}]` = {left}"]


def read_problem(recipe: Recipe) -> MixtureProblem:
    roles = roles_of(recipe)
    clusters = int(CLUSTERS.read(recipe))
    column = roles.column("value")
    rows = complete_rows(roles, roles.numbers("value"))
    values = roles.numbers("value")[rows.used]
    distinct = np.unique(values)
    _refuse_too_many(column.name, len(distinct), clusters)
    # Without a floor, a cluster could shrink onto a value that rounding has made many rows share.
    floor = float(np.quantile(np.diff(distinct), 0.1)) / 2
    priors = Priors(recipe, len(values))
    to = one_line(column.name)
    scatter = float(values.std(ddof=1))
    center = priors.scaled(CENTER, to, scatter, partial(normal_around, values.mean()))
    spread = priors.scaled(SPREAD, to, scatter, lambda sd: f"HalfNormal({wide(sd)}, lower={number_text(floor, 2)})")
    count = ClusterCount(values, floor, clusters)
    if not (priors.states(CENTER.key) or priors.states(SPREAD.key)):
        _refuse_spare(column.name, count)
    each = pseudo_count(recipe)
    numbers = range(1, clusters + 1)
    script = Script(roles.table, rows, ("center", "spread", "weight", "part"))
    script.section(
        "Each centre lies above the last, so that clusters keep their numbers",
        (f"`center[{k}]` ~ {bounded_below(center, f'`center[{k - 1}]`') if k > 1 else center.text()}" for k in numbers),
    )
    script.section("Spreads", (f"`spread[{k}]` ~ {spread.text()}" for k in numbers))
    script.section(f"Dirichlet({each:g}): each cluster takes a part of the share that is left", _shares(each, clusters))
    parts = [f"Normal(`center[{k}]`, `spread[{k}]`)" for k in numbers]
    if clusters > 1:
        parts = [f"`weight[{k}]` * {part}" for k, part in enumerate(parts, 1)]
    observed = script.numbers(column, roles.numbers("value"), "as a number")
    script.section("How the data arose", [f"{observed} ~ {' + '.join(parts)}"])
    on = [(key, f"{key}[{k}]") for key in (CENTER.key, SPREAD.key) for k in numbers]
    return MixtureProblem(script.build(), rows, priors, on, roles.table, column.name, values, clusters, each, count)
