"""How many should we expect? The rate at which events arrive."""

from functools import lru_cache

import numpy as np

from engine.analyses.contract.inputs import Word, WordsInput
from engine.analyses.contract.observations import Layout, ObservationsInput, OneByOne, Role, Row, Step, Total, Totals
from engine.analyses.contract.one_unknown import Observed, OneUnknown, Phrases
from engine.analyses.contract.priors import EVENT_RATE, PriorInput
from engine.analyses.contract.question import QuestionInput
from engine.analyses.contract.recipe import Recipe
from engine.analyses.contract.roles import Roles
from engine.analyses.contract.settings import Choice
from engine.exact.likelihoods import PoissonLikelihood
from engine.tables.table import Table
from engine.wording.nouns import Noun, capitalised

DISPERSION = Choice("dispersion", "Extra variation", {"none": "None"})
_OUTCOME, _UNIT = Word("outcome", "Event", "event"), Word("unit", "Counted per", "period")


def _nouns(recipe: Recipe) -> tuple[Noun, Noun]:
    return recipe.noun(_OUTCOME.key, _OUTCOME.default), recipe.noun(_UNIT.key, _UNIT.default)


@lru_cache(maxsize=8)
def _read_counts(roles: Roles) -> Observed:
    exposures = roles.numbers("exposure") if roles.has("exposure") else np.ones(roles.table.rows)
    rows = roles.rows(roles.numbers("count"), exposures)
    counts, exposures = roles.counts("count", rows), exposures[rows.used]
    wrong = (exposures < 0) | ((exposures == 0) & (counts > 0))
    roles.refuse("exposure", rows, wrong, "Events need time or space to happen in. Enter a value above 0.")
    likelihood = PoissonLikelihood.of(counts, exposures)
    totals = Table.from_columns({"count": [likelihood.events], "exposure": [likelihood.exposure]})
    return Observed(likelihood, "count ~ Poisson(rate * exposure)", totals, len(counts), rows.skipped)


class Counts(OneUnknown):
    title = "Counts"
    question = "How many should we expect?"
    icon = "tally-mark-5"
    model = "Poisson likelihood"
    roles = ("count", "exposure")
    priors = ("rate",)
    question_input = QuestionInput("the rate", EVENT_RATE.unit, EVENT_RATE.support)
    settings = (DISPERSION, *question_input.settings)

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return PriorInput("rate", EVENT_RATE, _nouns(recipe)[1])

    def words_input(self, recipe: Recipe) -> WordsInput:
        return WordsInput([_OUTCOME, _UNIT])

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        outcome, unit = _nouns(recipe)
        totals = [Total("count", outcome.many, "in"), Total("exposure", unit.many, whole=False, each=1)]
        steps = [
            Step(f"{capitalised(unit.one)} with {count}", str(count), {"count": count, "exposure": 1})
            for count in range(2)
        ]
        prompt = f"{capitalised(outcome.many)} in the next {unit.one}"
        roles = [Role("count", capitalised(outcome.many)), Role("exposure", capitalised(unit.many), optional=True)]
        return ObservationsInput(
            [Totals(totals, steps), OneByOne("count", {"exposure": 1}, _describe, prompt, steps, whole=True)],
            [Layout("One row for each count", roles)],
        )

    def observe(self, recipe: Recipe) -> Observed:
        roles = Roles.of(recipe)
        return Observed(PoissonLikelihood(0, 0)) if roles is None else _read_counts(roles)

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        (outcome, unit), seen = _nouns(recipe), observed.likelihood
        assert isinstance(seen, PoissonLikelihood)
        data = f"{outcome.counted(seen.events)} in {unit.counted(seen.exposure, 9)}"
        return Phrases(f"{outcome.many} per {unit.one}", ("The average is", f" {outcome.many} per {unit.one}"), data)


def _describe(row: Row) -> str:
    exposure = row.get("exposure", "1")
    return str(row["count"]) if exposure == "1" else f"{row['count']} in {exposure}"


ANALYSIS = Counts()
