"""How often does it happen? The share of trials that end in success."""

from functools import lru_cache

from engine.bases.one_parameter.base import ParameterProblem, Phrases
from engine.bases.one_parameter.tallies import Tallies, dispersion_note, model_columns
from engine.contract.further import FURTHER_SETTINGS
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Labels, Number
from engine.errors import InputError
from engine.exact.likelihoods import BinomialLikelihood
from engine.exact.overdispersion.likelihoods import Overdispersed, rate_likelihood
from engine.exact.predictive import Sampling, Trials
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
from engine.inputs.priors import PROPORTION, PriorInput
from engine.inputs.question import QuestionInput
from engine.observations.dispersion import DISPERSION
from engine.observations.events import read_batches, read_outcomes
from engine.observations.observed import Observed
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import WHOLE

SUCCESS = Labels("success", "Counts as success")
FUTURE = Number("future", "Further trials", default=100, unit=WHOLE, low=0, high=1e15, refits=False)
_QUESTION = QuestionInput("the rate", PROPORTION.unit, PROPORTION.support)
_OUTCOME, _UNIT = Word("outcome", "Outcome", "success"), Word("unit", "Out of each", "trial")


def _nouns(recipe: Recipe) -> tuple[Noun, Noun]:
    return recipe.noun(_OUTCOME.key, _OUTCOME.default), recipe.noun(_UNIT.key, _UNIT.default)


@lru_cache(maxsize=2)
def _read_outcomes(roles: Roles, success: tuple[str, ...] | None) -> Observed:
    rows, outcomes, ones, note = read_outcomes(roles, "outcome", success)
    return Observed(BinomialLikelihood.of, roles, rows, outcomes, ones, note=note)


@lru_cache(maxsize=2)
def _read_batches(roles: Roles, widen: bool) -> Observed:
    rows, successes, trials, _ = read_batches(roles)
    return Observed(BinomialLikelihood.of, roles, rows, successes, trials, rate_likelihood if widen else None)


class Rate(Tallies):
    title = "Rate"
    question = "How often does it happen?"
    icon = "percent"
    roles = ("outcome", "successes", "trials", "date")
    priors = ("rate",)
    settings = (SUCCESS, DISPERSION, FUTURE, _QUESTION.null, *_QUESTION.settings, *FURTHER_SETTINGS)

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return PriorInput("rate", PROPORTION, _nouns(recipe)[1])

    def question_input(self, recipe: Recipe) -> QuestionInput:
        return _QUESTION

    def nouns(self, recipe: Recipe) -> tuple[Noun, Noun]:
        return _nouns(recipe)

    def words_input(self, recipe: Recipe) -> WordsInput:
        return WordsInput([_OUTCOME, _UNIT])

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        outcome, unit = _nouns(recipe)
        steps = [
            AddRow(capitalised(outcome.one), "Y1+", {"successes": 1, "trials": 1}),
            AddRow(f"No {outcome.one}", "N0-", {"successes": 0, "trials": 1}),
        ]
        totals = [Total("successes", outcome.many, "out of"), Total("trials", unit.many, each=1)]
        outcomes = Role("outcome", "Outcome", ("yes_no", "text"), success_option=SUCCESS.key)
        batches = [Role("successes", capitalised(outcome.many)), Role("trials", capitalised(unit.many))]
        return ObservationsInput(
            [Totals(totals, steps), OneByOne("successes", {"trials": 1}, _describe, steps=steps, yes_no=True)],
            [
                Layout(f"One row for each {unit.one}", [outcomes, DATE]),
                Layout("One row for each batch", [*batches, DATE]),
            ],
            LogInput([LogField(role.key, role.label, 0, int(role.key == "trials"), whole=True) for role in batches]),
        )

    def future(self, recipe: Recipe) -> Number:
        return self.looking_ahead(recipe, FUTURE)

    def observe(self, recipe: Recipe) -> Observed:
        roles = Roles.of(recipe)
        if roles is None:
            return Observed(BinomialLikelihood.of)
        if self.observations_input(recipe).layout(recipe).roles[0].key == "outcome":
            return _read_outcomes(roles, SUCCESS.read(recipe))
        try:
            return _read_batches(roles, DISPERSION.read(recipe) == "auto")
        except InputError:  # the user's words come in only now, so that typing them never reads the rows again
            outcome, unit = _nouns(recipe)
            read_batches(roles, words=(outcome.many, unit.many))
            raise

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        (outcome, unit), (successes, trials) = _nouns(recipe), observed.totals
        data, note = f"{outcome.counted(successes)} out of {unit.counted(trials)}", dispersion_note(observed)
        model = f"{'Beta-binomial' if note else 'Binomial'} likelihood"
        return Phrases(f"{outcome.one} rate", (f"The {outcome.one} rate is", ""), data, model, note)

    def plain_sampling(self, size: float) -> Sampling:
        return Trials(size)

    def observed_lines(self, problem: ParameterProblem) -> tuple[list[str], dict[str, Values]]:
        observed, columns = problem.observed, model_columns(problem.observed, "successes", "trials")
        if not isinstance(observed.likelihood, Overdispersed):
            return ["successes ~ Binomial(trials, rate)"], columns
        return [
            f"log_concentration ~ {observed.likelihood.log_agreement.text(4)}",
            "concentration = exp(log_concentration)  # how closely the rows' own rates agree",
            "successes ~ BetaBinomial(trials, rate * concentration, (1 - rate) * concentration)",
        ], columns


def _describe(row: Row) -> str:
    successes, trials = row.get("successes", ""), row.get("trials", "")
    single = {"1": "Yes", "0": "No"}.get(successes) if trials == "1" else None
    return single or f"{successes} of {trials}"


ANALYSIS = Rate()
