"""Kinds hidden in one column of numbers: a mixture of normals, ordered by their centres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.analyses.clusters.fit import FittedMixture
from engine.analyses.clusters.priors import CENTER, SPREAD, WEIGHT, bounded_below, pseudo_count
from engine.analyses.clusters.views import components_page, count_page, histogram_preview, membership_page
from engine.bases.sampled.base import Guided, Written, method_card
from engine.bases.sampled.priors import Priors, normal_around, priors_card, wide
from engine.bases.sampled.script import Script, complete_rows, roles_of
from engine.beliefs.distribution import number_text
from engine.contract.cards import Card
from engine.contract.claims import Claim
from engine.contract.comparable import CHECK_SETTINGS
from engine.contract.finding import Finding, Notice, Offer, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, Number
from engine.errors import InputError
from engine.estimators.cluster_count import MOST_CLUSTERS, ClusterCount
from engine.figures.marks import Values
from engine.inputs.entries import Layout, ObservationsInput, Role
from engine.inputs.fields import SettingsInput
from engine.inputs.saving import SaveInput
from engine.mcmc.snapshot import Snapshot
from engine.tables.table import Table
from engine.views.summary import key_figure
from engine.wording.chances import quoted
from engine.wording.nouns import ROW, Noun, listed
from engine.wording.numbers import WHOLE
from engine.wording.printable import one_line

CLUSTERS = Number(
    "clusters",
    "Number of clusters",
    default=2,
    unit=WHOLE,
    low=1,
    high=MOST_CLUSTERS,
    tip='The tab "How many?" shows which numbers the data favour.',
)
_CLUSTER = Noun("cluster", "clusters")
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
    def claims(self) -> list[Claim]:
        return [] if self.count.clearly_against else [Claim("clusters", (str(self.clusters),))]


class Clusters(Guided[MixtureProblem]):
    title = "Clusters"
    question = "Are there hidden kinds in these numbers?"
    icon = "chart-bell-curve"
    roles = ("value",)
    priors = (CENTER.key, SPREAD.key, WEIGHT.key)
    settings = (CLUSTERS, *CHECK_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        return [
            Card("Observations", [ObservationsInput(layouts=[Layout("One value a row", [Role("value", "Value")])])]),
            Card("Model", [SettingsInput([CLUSTERS])]),
            priors_card(recipe, [CENTER, SPREAD, WEIGHT]),
            method_card(),
        ]

    def check(self, recipe: Recipe) -> MixtureProblem:
        roles, clusters = roles_of(recipe), int(CLUSTERS.read(recipe))
        column, rows = roles.column("value"), complete_rows(roles, roles.numbers("value"))
        values = roles.numbers("value")[rows.used]
        distinct = np.unique(values)
        _refuse_too_many(column.name, len(distinct), clusters)
        # Without a floor, a cluster could shrink onto a value that rounding has made many rows share.
        floor = float(np.quantile(np.diff(distinct), 0.1)) / 2
        priors, to, scatter = Priors(recipe, len(values)), one_line(column.name), float(values.std(ddof=1))
        center = priors.scaled(CENTER, to, scatter, partial(normal_around, values.mean()))
        spread = priors.scaled(SPREAD, to, scatter, lambda sd: f"HalfNormal({wide(sd)}, lower={number_text(floor, 2)})")
        count = ClusterCount(values, floor, clusters)
        if not (priors.states(CENTER.key) or priors.states(SPREAD.key)):
            _refuse_spare(column.name, count)
        each, numbers = pseudo_count(recipe), range(1, clusters + 1)
        script = Script(roles.table, rows, ("center", "spread", "weight", "part"))
        script.section(
            "Each centre lies above the last, so that clusters keep their numbers",
            (
                f"`center[{k}]` ~ {bounded_below(center, f'`center[{k - 1}]`') if k > 1 else center.text()}"
                for k in numbers
            ),
        )
        script.section("Spreads", (f"`spread[{k}]` ~ {spread.text()}" for k in numbers))
        script.section(
            f"Dirichlet({each:g}): each cluster takes a part of the share that is left", _shares(each, clusters)
        )
        parts = [f"`weight[{k}]` * " * (clusters > 1) + f"Normal(`center[{k}]`, `spread[{k}]`)" for k in numbers]
        observed = script.numbers(column, roles.numbers("value"), "as a number")
        script.section("How the data arose", [f"{observed} ~ {' + '.join(parts)}"])
        on = [(key, f"{key}[{k}]") for key in (CENTER.key, SPREAD.key) for k in numbers]
        return MixtureProblem(script.build(), rows, priors, on, roles.table, column.name, values, clusters, each, count)

    def describe(self, recipe: Recipe, problem: MixtureProblem, run: Snapshot) -> Finding:
        found = FittedMixture(problem.column, problem.values, problem.clusters, run, INTERVAL.read(recipe))
        save = SaveInput.of("memberships", partial(found.membership_table, problem.table, problem.rows), recipe, run)
        numbers = range(1, problem.clusters + 1)
        return Finding(
            *_sentences(found),
            [key_figure(found.summary("center", k)) for k in numbers[:4]],
            [
                View("Clusters", partial(components_page, found)),
                View("Membership", partial(membership_page, found, problem.table, problem.rows), [save]),
                View("How many?", lambda _: count_page(problem.count)),
            ],
            _count_notices(recipe, problem),
            claims=problem.claims,
            posterior=Posterior(found.quantities),
            preview=partial(histogram_preview, problem.column, problem.values),
            model=f"A mixture of {_CLUSTER.counted(problem.clusters)}, each normal, ordered by their centres",
            priors=f"Dirichlet({problem.pseudo_count:g}) on weight; ",
            data=f"{ROW.counted(len(problem.values))} of {problem.column}",
        )


def _refuse_too_many(name: str, distinct: int, clusters: int) -> None:
    if distinct < _VALUES_EACH * clusters:
        most = distinct // _VALUES_EACH
        remedy = f"Ask for at most {most}" if most else "Choose another column"
        raise InputError(
            f'"{name}" has {Noun("different value", "different values").counted(distinct)}, which is too few for '
            f"{_CLUSTER.counted(clusters)}. {remedy}, or add rows.",
            field=CLUSTERS.field if most else "columns.value",
        )


def _refuse_spare(name: str, count: ClusterCount) -> None:
    """Under vague priors, several clusters that the data do not need wander, and the chains take long or fail."""
    most = count.best + 1 + (len(count.values) < _FEW_ROWS)
    if count.asked > most and count.clearly_against:
        raise InputError(
            f'"{name}" seems to hold {_CLUSTER.counted(count.best)}, so its rows cannot tell {count.asked} apart. '
            f"Ask for at most {most}, or state what you know of their spread under Priors.",
            field=CLUSTERS.field,
        )


def _shares(each: float, clusters: int) -> list[str]:
    """Stick-breaking, which is exactly a Dirichlet."""
    lines, left = [], "1"
    for k in range(1, clusters):
        beta = f"Beta({number_text(each, None)}, {number_text(each * (clusters - k), 15)})"
        name = "`weight[1]`" if k == 1 else f"`part[{k}]`"
        lines += [f"{name} ~ {beta}", *[f"`weight[{k}]` = {left} * {name}"] * (k > 1)]
        left = f"(1 - {name})" if k == 1 else f"{left} * (1 - {name})"
    return [*lines, f"`weight[{clusters}]` = {left}"]


def _sentences(found: FittedMixture) -> tuple[str, str]:
    numbers, name = range(1, found.clusters + 1), quoted(found.column, 40)
    centres = [found.summary("center", k) for k in numbers]
    if found.clusters == 1:
        spread = found.summary("spread", 1)
        return f"As one cluster, {name} is centred on {centres[0].about}.", f"Its spread is {spread.about}."
    shares = [found.summary("weight", k) for k in numbers]
    places, sizes = (listed([each.roughly(each.median) for each in own], MOST_CLUSTERS) for own in (centres, shares))
    return (
        f"As {_CLUSTER.counted(found.clusters)}, {name} is centred on about {places}.",
        f"They hold about {sizes} of the rows. A cluster is a bell shape in the numbers, and need not be a real kind.",
    )


def _count_notices(recipe: Recipe, problem: MixtureProblem) -> list[Notice]:
    if problem.claims:
        return []
    best, name = problem.count.best, quoted(problem.column)
    if best < problem.clusters:
        text = f"{name} does not seem to hold {problem.clusters} clusters: {best} would do, and the rest are guesswork."
    else:
        text = f"{name} is described clearly better by {best} clusters than by {problem.clusters}."
    return [Notice(text, Offer(f"Use {_CLUSTER.counted(best)}", partial(CLUSTERS.write, recipe, best)))]


ANALYSIS = Clusters()
