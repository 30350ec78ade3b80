"""How often does it happen? The share of trials that end in success."""

from engine.bases.one_parameter.tallies import Tallies
from engine.contract.assumptions import DISPERSION
from engine.contract.further import FURTHER_SETTINGS
from engine.contract.recipe import Recipe
from engine.contract.settings import Number
from engine.contract.topics import Topic
from engine.inputs.entries import AddRow, OneByOne, Row, Total, TotalsEntry
from engine.inputs.log import LogField, LogInput
from engine.inputs.observations import DATE, ObservationsInput
from engine.inputs.priors import PROPORTION
from engine.inputs.question import QuestionInput
from engine.observations.binomial import BINOMIAL
from engine.observations.kind import SUCCESS
from engine.observations.units import UNIT
from engine.wording.nouns import capitalised
from engine.wording.numbers import WHOLE

FUTURE = Number("future", "Further trials", default=100, unit=WHOLE, low=0, high=1e15, refits=False)
_QUESTION = QuestionInput("the rate", PROPORTION.unit, PROPORTION.support)


class Rate(Tallies):
    title = "Rate"
    question = "How often does it happen?"
    icon = "percent"
    topic = Topic.NUMBER
    known_as = "proportion, percentage, conversion rate, binomial test, poll, defect rate, pass rate, beta-binomial"
    roles = ("outcome", "successes", "trials", "date", "unit")
    priors = ("rate",)
    events = BINOMIAL
    settings = (SUCCESS, DISPERSION, FUTURE, _QUESTION.null, *_QUESTION.settings, *FURTHER_SETTINGS)

    def question_input(self, recipe: Recipe) -> QuestionInput:
        return _QUESTION

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        outcome, unit = BINOMIAL.nouns(recipe)
        steps = [
            AddRow(capitalised(outcome.one), "Y1+", {"successes": 1, "trials": 1}),
            AddRow(f"No {outcome.one}", "N0-", {"successes": 0, "trials": 1}),
        ]
        totals = [Total("successes", outcome.many, "out of"), Total("trials", unit.many, each=1)]
        log = [
            LogField(role, label, 0, int(role == "trials"), whole=True) for role, label, *_ in BINOMIAL.typed(recipe)
        ]
        return ObservationsInput(
            [TotalsEntry(totals, steps), OneByOne("successes", {"trials": 1}, _describe, steps=steps, yes_no=True)],
            BINOMIAL.layouts(recipe, after=[DATE, UNIT]),
            LogInput(log),
        )

    def future(self, recipe: Recipe) -> Number:
        return self.looking_ahead(recipe, FUTURE)


def _describe(row: Row) -> str:
    successes, trials = row.get("successes", ""), row.get("trials", "")
    single = {"1": "Yes", "0": "No"}.get(successes) if trials == "1" else None
    return single or f"{successes} of {trials}"


ANALYSIS = Rate()
