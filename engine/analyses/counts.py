"""How many should we expect? The rate at which events arrive."""

from functools import lru_cache

from engine.bases.one_parameter.base import ParameterProblem, Phrases
from engine.bases.one_parameter.tallies import Tallies, dispersion_note, model_columns
from engine.contract.further import FURTHER_SETTINGS
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Number
from engine.exact.likelihoods import PoissonLikelihood
from engine.exact.overdispersion.likelihoods import Overdispersed, counts_likelihood
from engine.exact.predictive import Exposure, Sampling
from engine.figures.marks import Values
from engine.inputs.entries import (
    DATE,
    AddRow,
    Layout,
    ObservationsInput,
    OneByOne,
    Role,
    Row,
    Total,
    Totals,
)
from engine.inputs.fields import Word, WordsInput
from engine.inputs.log import LogField, LogInput
from engine.inputs.priors import EVENT_RATE, PriorInput
from engine.inputs.question import QuestionInput
from engine.observations.dispersion import DISPERSION
from engine.observations.events import read_counts
from engine.observations.observed import Observed
from engine.wording.nouns import Noun, capitalised

FUTURE = Number("future", "Further exposure", default=1, low=0, refits=False)
_QUESTION = QuestionInput("the rate", EVENT_RATE.unit, EVENT_RATE.support)
_OUTCOME, _UNIT = Word("outcome", "Event", "event"), Word("unit", "Counted per", "period")


def _nouns(recipe: Recipe) -> tuple[Noun, Noun]:
    return recipe.noun(_OUTCOME.key, _OUTCOME.default), recipe.noun(_UNIT.key, _UNIT.default)


@lru_cache(maxsize=2)
def _read_counts(roles: Roles, widen: bool) -> Observed:
    rows, counts, exposures, _ = read_counts(roles, "count")
    return Observed(PoissonLikelihood.of, roles, rows, counts, exposures, counts_likelihood if widen else None)


class Counts(Tallies):
    title = "Counts"
    question = "How many should we expect?"
    icon = "tally-mark-5"
    roles = ("count", "exposure", "date")
    priors = ("rate",)
    settings = (DISPERSION, FUTURE, _QUESTION.null, *_QUESTION.settings, *FURTHER_SETTINGS)

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return PriorInput("rate", EVENT_RATE, _nouns(recipe)[1])

    def question_input(self, recipe: Recipe) -> QuestionInput:
        return _QUESTION

    def nouns(self, recipe: Recipe) -> tuple[Noun, Noun]:
        return _nouns(recipe)

    def words_input(self, recipe: Recipe) -> WordsInput:
        return WordsInput([_OUTCOME, _UNIT])

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        outcome, unit = _nouns(recipe)
        totals = [Total("count", outcome.many, "in"), Total("exposure", unit.many, whole=False, each=1)]
        steps = [
            AddRow(f"{capitalised(unit.one)} with {count}", str(count), {"count": count, "exposure": 1})
            for count in range(2)
        ]
        prompt = f"{capitalised(outcome.many)} in the next {unit.one}"
        roles = [Role("count", capitalised(outcome.many)), Role("exposure", capitalised(unit.many), optional=True)]
        return ObservationsInput(
            [Totals(totals, steps), OneByOne("count", {"exposure": 1}, _describe, prompt, steps, whole=True)],
            [Layout("One row for each count", [*roles, DATE])],
            LogInput([LogField("count", roles[0].label, whole=True), LogField("exposure", roles[1].label, 1, 1)]),
        )

    def future(self, recipe: Recipe) -> Number:
        return self.looking_ahead(recipe, FUTURE)

    def observe(self, recipe: Recipe) -> Observed:
        roles = Roles.of(recipe)
        return (
            Observed(PoissonLikelihood.of) if roles is None else _read_counts(roles, DISPERSION.read(recipe) == "auto")
        )

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        (outcome, unit), (events, exposure) = _nouns(recipe), observed.totals
        data, note = f"{outcome.counted(events)} in {unit.counted(exposure, 9)}", dispersion_note(observed)
        per, model = f"{outcome.many} per {unit.one}", f"{'Negative binomial' if note else 'Poisson'} likelihood"
        return Phrases(per, ("The average is", f" {per}"), data, model, note)

    def plain_sampling(self, size: float) -> Sampling:
        return Exposure(size)

    def observed_lines(self, problem: ParameterProblem) -> tuple[list[str], dict[str, Values]]:
        observed, columns = problem.observed, model_columns(problem.observed, "count", "exposure")
        if not isinstance(observed.likelihood, Overdispersed):
            return ["count ~ Poisson(rate * exposure)"], columns
        return [
            f"log_shape ~ {observed.likelihood.log_agreement.text(4)}",
            "shape = exp(log_shape)  # how closely the rows' own rates agree",
            "count ~ NegativeBinomial(rate * exposure, shape)",
        ], columns


def _describe(row: Row) -> str:
    count, exposure = row.get("count", ""), row.get("exposure", "1")
    return str(count) if exposure == "1" else f"{count} in {exposure}"


ANALYSIS = Counts()
