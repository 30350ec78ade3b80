"""Writes the mixture in the model language."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.analyses.clusters.checks import DIFFERENT, VALUES_EACH, Lumps, lumps_of
from engine.analyses.clusters.inputs import CLUSTER, CLUSTERS
from engine.analyses.clusters.priors import CENTER, SPREAD, bounded, pseudo_count
from engine.bases.sampled.base import Written
from engine.bases.sampled.priors import Priors, normal_around, wide
from engine.bases.sampled.script import Script, plus, roles_of
from engine.beliefs.distribution import Distribution, number_text
from engine.contract.assumptions import Policy
from engine.contract.claims import Claim
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.estimators.cluster_count import MOST_CLUSTERS, ClusterCount
from engine.estimators.mixtures import DEGREES, GAMMA, LOGNORMAL, NORMAL, STUDENT, ShapedMixture
from engine.tables.column import Column
from engine.tables.table import Table
from engine.wording.printable import one_line

_FEW_ROWS = 100  # below which the guide to the number of clusters tends to miss one


@dataclass(frozen=True, eq=False)
class MixtureProblem(Written):
    table: Table
    column: Column
    lumps: Lumps
    clusters: int
    stated: bool
    pseudo_count: float
    count: ClusterCount

    @property
    def families(self) -> list[str]:
        return self.lumps.families(self.clusters)

    @property
    def claims(self) -> list[Claim]:
        return [Claim("clusters", (str(self.clusters),))] if self.clusters == self.lumps.count else []


def _refuse_too_many(name: str, distinct: int, clusters: int) -> None:
    if distinct < VALUES_EACH * clusters:
        raise InputError(
            f'"{name}" has {DIFFERENT.counted(distinct)}, which is too few for {CLUSTER.counted(clusters)}. '
            f"Ask for at most {distinct // VALUES_EACH}, or add rows.",
            field=CLUSTERS.field,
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


def _measured(text: str, shapes: ShapedMixture | None) -> str:
    """From the origin of a skewed lump."""
    if shapes is None or (shapes.sign > 0 and not shapes.origin):
        return text
    return f"({text}{plus(-shapes.origin)})" if shapes.sign > 0 else f"({number_text(shapes.origin, None)} - {text})"


def _part(family: str, center: str, spread: str) -> str:
    """A skewed cluster is written by its mean and its sd, so that its centre and its spread keep their meanings."""
    variance = f"log(1 + ({spread} / {center}) ^ 2)"
    return {
        NORMAL: f"Normal({center}, {spread})",
        STUDENT: f"StudentT({DEGREES:g}, {center}, {spread})",
        GAMMA: f"Gamma(({center} / {spread}) ^ 2, {center} / {spread} ^ 2)",
        LOGNORMAL: f"LogNormal(log({center}) - {variance} / 2, sqrt({variance}))",
    }[family]


def _centres(prior: Distribution, families: Sequence[str], shapes: ShapedMixture | None) -> list[str]:
    """That of a skewed first cluster lies on the same side of its origin as its values."""
    first = prior.text()
    if shapes and families[0] in (GAMMA, LOGNORMAL) and prior.proper:
        first = bounded(prior, number_text(shapes.origin, None), above=shapes.sign > 0)
    later = (bounded(prior, f"`center[{k}]`") for k in range(1, len(families)))
    return [f"`center[{k}]` ~ {text}" for k, text in enumerate([first, *later], 1)]


def _observed(script: Script, column: Column, families: Sequence[str], shapes: ShapedMixture | None) -> list[str]:
    numbered = enumerate(families, 1)
    parts = [_part(family, _measured(f"`center[{k}]`", shapes), f"`spread[{k}]`") for k, family in numbered]
    if len(parts) > 1:
        parts = [f"`weight[{k}]` * {part}" for k, part in enumerate(parts, 1)]
    value = script.numbers(column, column.workable_numbers(), "as a number")
    if (distance := _measured(value, shapes)) == value:
        return [f"{value} ~ {' + '.join(parts)}"]
    return [f"from_origin = {distance}", f"from_origin ~ {' + '.join(parts)}"]


def read_problem(recipe: Recipe) -> MixtureProblem:
    roles = roles_of(recipe)
    stated = CLUSTERS.stated(recipe)
    column = roles.column("value")
    lumps = lumps_of(roles, stated, Policy.of(recipe))
    values = lumps.values
    clusters = stated or (lumps.count if lumps.count <= MOST_CLUSTERS else 1)
    if clusters > lumps.count:
        _refuse_too_many(column.name, len(np.unique(values)), clusters)
    priors = Priors(recipe, len(values))
    to = one_line(column.name)
    scatter = float(values.std(ddof=1))
    floor = number_text(lumps.floor, 2)
    center = priors.scaled(CENTER, to, scatter, partial(normal_around, values.mean()))
    spread = priors.scaled(SPREAD, to, scatter, lambda sd: f"HalfNormal({wide(sd)}, lower={floor})")
    count = ClusterCount(values, lumps.floor, clusters)
    if clusters > lumps.count + 1 and not (priors.states(CENTER.key) or priors.states(SPREAD.key)):
        _refuse_spare(column.name, count)
    each = pseudo_count(recipe)
    numbers = range(1, clusters + 1)
    families = lumps.families(clusters)
    script = Script(roles.table, lumps.modelled, ("center", "spread", "weight", "part", "from_origin"))
    centres = _centres(center, families, lumps.shapes)
    script.section("Each centre lies above the last, so that clusters keep their numbers", centres)
    script.section("Spreads", (f"`spread[{k}]` ~ {spread.text()}" for k in numbers))
    script.section(f"Dirichlet({each:g}): each cluster takes a part of the share that is left", _shares(each, clusters))
    script.section("How the data arose", _observed(script, column, families, lumps.shapes))
    on = [(key, f"{key}[{k}]") for key in (CENTER.key, SPREAD.key) for k in numbers]
    return MixtureProblem(
        script.build(), lumps.rows, priors, on, roles.table, column, lumps, clusters, bool(stated), each, count
    )
