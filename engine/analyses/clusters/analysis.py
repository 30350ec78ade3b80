"""Kinds hidden in one column of numbers: a mixture with a part for each lump, ordered by their centres."""

from collections.abc import Sequence
from functools import partial

from engine.analyses.clusters.fit import FittedMixture
from engine.analyses.clusters.inputs import CLUSTERS
from engine.analyses.clusters.model import MixtureProblem, read_problem
from engine.analyses.clusters.pictures import histogram_preview
from engine.analyses.clusters.priors import CENTER, SPREAD, WEIGHT
from engine.analyses.clusters.sentences import count_notices, count_offers, model_words, sentences
from engine.analyses.clusters.views import components_page, count_page, membership_page
from engine.bases.sampled.base import Guided, method_card
from engine.bases.sampled.priors import priors_card
from engine.contract.cards import Card
from engine.contract.comparable import CHECK_SETTINGS
from engine.contract.finding import Finding, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.contract.topics import Topic
from engine.inputs.fields import SettingsInput
from engine.inputs.observations import Layout, ObservationsInput
from engine.inputs.role import Role
from engine.inputs.saving import SaveInput
from engine.mcmc.snapshot import Snapshot
from engine.views.summary import key_figure
from engine.wording.nouns import ROW


class Clusters(Guided[MixtureProblem]):
    title = "Clusters"
    question = "Are there hidden kinds in these numbers?"
    icon = "chart-bell-curve"
    topic = Topic.RELATION
    known_as = "clustering, segmentation, mixture model, k-means, latent class, bimodal"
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
        return read_problem(recipe)

    def describe(self, recipe: Recipe, problem: MixtureProblem, run: Snapshot) -> Finding:
        found = FittedMixture(problem, run, INTERVAL.read(recipe))
        save = SaveInput.of("memberships", found.membership_table, recipe, run)
        numbers = range(1, problem.clusters + 1)
        return Finding(
            *sentences(found),
            [key_figure(found.summary("center", k)) for k in numbers[:4]],
            [
                View("Clusters", partial(components_page, found)),
                View("Membership", partial(membership_page, found), [save]),
                View("How many?", partial(count_page, problem)),
            ],
            count_notices(recipe, problem),
            count_offers(recipe, problem),
            claims=problem.claims,
            checks=problem.lumps.checks,
            posterior=Posterior(found.quantities),
            preview=partial(histogram_preview, problem.column.heading, found.values),
            model=model_words(problem),
            priors=f"Dirichlet({problem.pseudo_count:g}) on weight; ",
            data=f"{ROW.counted(len(problem.rows.used))} of {problem.column.name}",
        )


ANALYSIS = Clusters()
