"""What explains all this? A Bayesian network, worked out exactly."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import partial

from engine.analyses.network.compiling import compiled, digest
from engine.analyses.network.diagnosis import Diagnosis
from engine.analyses.network.editing import learnable, with_columns_as_nodes, with_learning
from engine.analyses.network.evidence import EVIDENCE, SET, read_evidence
from engine.analyses.network.fit import Case, NodeBeliefs, updated
from engine.analyses.network.inputs import (
    NETWORK,
    CanvasInput,
    ChancesInput,
    NetworkQuestionInput,
    PiecesInput,
    table_words,
)
from engine.analyses.network.question import NAMING
from engine.analyses.network.sentences import checks, detail, headline, key_figures, notices, prior_words, size_words
from engine.analyses.network.views import views
from engine.contract.analysis import Analysis, Fit
from engine.contract.cards import Card
from engine.contract.finding import Finding, Notice, Offer, Page, View
from engine.contract.recipe import Recipe
from engine.contract.topics import Topic
from engine.errors import InputError
from engine.inputs.observations import ObservationsInput
from engine.wording.chances import quoted
from engine.wording.nouns import listed

_FIRST_STEP = "Add a node for each cause and each symptom, then drag arrows from cause to effect."


class NetworkAnalysis(Analysis[Case, NodeBeliefs]):
    title = "Belief network"
    question = "What explains all this?"
    icon = "graph-outline"
    topic = Topic.REASONING
    known_as = "Bayesian network, Bayes net, DAG, root cause, diagnosis, fault tree, graphical model"
    settings = (EVIDENCE, SET, *NAMING)
    canvas = CanvasInput()

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        return [
            Card("Evidence", [PiecesInput()]),
            Card("Chances", [ChancesInput(recipe.nodes)]),
            Card("Your question", [NetworkQuestionInput()]),
            Card("Learn from a table", [ObservationsInput()], table_words),
        ]

    def fit_depends_on(self, recipe: Recipe) -> Hashable:
        return digest(recipe.nodes)

    def check(self, recipe: Recipe) -> Case:
        network = compiled(recipe)
        return Case(network, read_evidence(recipe, network.graph))

    def fit(self, problem: Case) -> NodeBeliefs:
        return updated(problem)

    def present(self, recipe: Recipe, problem: Case, fit: Fit[NodeBeliefs]) -> Finding:
        network = problem.compiled
        if not network.graph:
            canvas = View(NETWORK, lambda _: Page(caption="Double-click the canvas to add a node."), [CanvasInput()])
            return Finding(
                "The network is empty.",
                _FIRST_STEP,
                views=[canvas],
                warnings=_idle_table(recipe),
                method="junction tree",
            )
        found = Diagnosis(recipe, fit.result)
        return Finding(
            headline=headline(found),
            detail=detail(found),
            key_figures=key_figures(found),
            views=views(found),
            warnings=[*notices(found), *_idle_table(recipe)],
            checks=checks(found),
            posterior=found.posterior,
            values=found.values,
            model=f"a Bayesian network of {size_words(network)}",
            priors=prior_words(network),
            data=listed([each.piece.words for each in problem.observed], 8) or "no evidence",
            method="junction tree",
            rows_used=network.rows_used,
            rows_skipped=network.rows_skipped,
            why_skipped="in which no node has a state",
        )


def _idle_table(recipe: Recipe) -> list[Notice]:
    """Offers to put a table to work that nothing is learned from yet."""
    if names := learnable(recipe):
        text = (
            f"The table could give the chances of {listed([quoted(name) for name in names], 3)}, which are still even."
        )
        return [Notice(text, Offer("Learn them", partial(with_learning, recipe)))]
    if not recipe.nodes:
        with suppress(InputError):
            drawn = with_columns_as_nodes(recipe)
            return [Notice("The table’s columns can be the nodes.", Offer("Add them", lambda: drawn))]
    return []


ANALYSIS = NetworkAnalysis()
