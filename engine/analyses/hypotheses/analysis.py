"""Which explanation is right? Bayes' rule over a list of hypotheses."""

from collections.abc import Sequence
from functools import partial

from engine.analyses.hypotheses.advice import advice
from engine.analyses.hypotheses.as_network import AS_NETWORK, MOST_ROWS, as_network
from engine.analyses.hypotheses.fit import carried_over, weighed
from engine.analyses.hypotheses.inputs import LAYOUT, TARGET, TESTED, EvidenceInput, hypothesis_grid
from engine.analyses.hypotheses.screening import CASE, screening_views
from engine.analyses.hypotheses.sentences import detail, evidence_words, headline, key_figures, shared_sources, warnings
from engine.analyses.hypotheses.sources import SAME_SOURCE
from engine.analyses.hypotheses.table import MARKED, ROLES, Hypotheses, read_hypotheses
from engine.analyses.hypotheses.views import EvidenceWeights, chance_in
from engine.contract.analysis import Analysis, Fit
from engine.contract.cards import Card
from engine.contract.finding import Finding, Offer
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.topics import Topic
from engine.decisions.scenarios import Outcomes
from engine.exact.hypotheses import EvidenceStep
from engine.formulas.keys import Key
from engine.inputs.fields import WordsInput
from engine.inputs.observations import ObservationsInput
from engine.wording.chances import quoted
from engine.wording.nouns import listed


class HypothesesAnalysis(Analysis[Hypotheses, list[EvidenceStep]]):
    title = "Hypotheses"
    question = "Which explanation is right?"
    icon = "scale-unbalanced"
    topic = Topic.REASONING
    known_as = "Bayes' rule, Bayes' theorem, diagnosis, false positive, base rate, likelihood ratio"
    roles = ROLES
    settings = (*MARKED.values(), SAME_SOURCE, TESTED, TARGET)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        pictured = recipe.outline is not None and recipe.outline.rows == 2
        return [
            Card("Possible explanations", [ObservationsInput([hypothesis_grid(recipe)], [LAYOUT])]),
            Card("Evidence", [EvidenceInput(), *([WordsInput([CASE])] if pictured else [])]),
        ]

    def check(self, recipe: Recipe) -> Hypotheses:
        return read_hypotheses(recipe)

    def fit(self, problem: Hypotheses) -> list[EvidenceStep]:
        return weighed(problem)

    def present(self, recipe: Recipe, problem: Hypotheses, fit: Fit[list[EvidenceStep]]) -> Finding:
        weighing = EvidenceWeights(problem, fit.result)
        names = problem.names
        last = weighing.steps[-1]
        data = evidence_words(problem)
        posterior = dict(zip(names, last.probabilities.tolist(), strict=True))
        values = {Key("posterior", (name,)): chance for name, chance in posterior.items()}
        priors = [f"{quoted(names[at])} {chance_in(weighing.steps[0], at)}" for at in range(len(names))]
        as_nodes = Offer(AS_NETWORK, partial(as_network, recipe, problem))
        return Finding(
            headline=headline(weighing),
            detail=f"{detail(weighing, data)} {shared_sources(problem)}".strip(),
            key_figures=key_figures(weighing),
            views=weighing.views(screening_views(recipe, problem)),
            warnings=warnings(recipe, problem),
            offers=[as_nodes] if len(problem.codes) <= MOST_ROWS else [],
            advice=advice(weighing),
            as_prior=partial(carried_over, problem, last) if data else None,
            values=lambda: values | {Key("log_evidence"): last.log_evidence},
            posterior=Posterior(outcomes=Outcomes.of_hypotheses(posterior)),
            model="Bayes' rule over the listed hypotheses, with the sources of evidence independent under each",
            priors=listed(priors, 10),
            data=data or "no evidence",
            method="enumeration",
            rows_used=len(problem.codes),
        )


ANALYSIS = HypothesesAnalysis()
