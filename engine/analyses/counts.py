"""How many should we expect? The rate at which events arrive."""

from engine.bases.one_parameter.tallies import Tallies
from engine.contract.assumptions import DISPERSION
from engine.contract.further import FURTHER_SETTINGS
from engine.contract.recipe import Recipe
from engine.contract.settings import Number
from engine.contract.topics import Topic
from engine.inputs.entries import AddRow, OneByOne, Row, Total, TotalsEntry
from engine.inputs.log import LogField, LogInput
from engine.inputs.observations import DATE, ObservationsInput
from engine.inputs.priors import EVENT_RATE
from engine.inputs.question import QuestionInput
from engine.observations.poisson import POISSON
from engine.observations.units import UNIT
from engine.wording.nouns import capitalised

FUTURE = Number("future", "Further exposure", default=1, low=0, refits=False)
_QUESTION = QuestionInput("the rate", EVENT_RATE.unit, EVENT_RATE.support)


class Counts(Tallies):
    title = "Counts"
    question = "How many should we expect?"
    icon = "tally-mark-5"
    topic = Topic.NUMBER
    known_as = "Poisson, events, incidents, arrivals, defects, tickets, demand, negative binomial"
    roles = ("count", "exposure", "date", "unit")
    priors = ("rate",)
    events = POISSON
    settings = (DISPERSION, FUTURE, _QUESTION.null, *_QUESTION.settings, *FURTHER_SETTINGS)

    def question_input(self, recipe: Recipe) -> QuestionInput:
        return _QUESTION

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        outcome, unit = POISSON.nouns(recipe)
        totals = [Total("count", outcome.many, "in"), Total("exposure", unit.many, whole=False, each=1)]
        steps = [
            AddRow(f"{capitalised(unit.one)} with {count}", str(count), {"count": count, "exposure": 1})
            for count in range(2)
        ]
        prompt = f"{capitalised(outcome.many)} in the next {unit.one}"
        count, exposure = POISSON.typed(recipe)
        return ObservationsInput(
            [TotalsEntry(totals, steps), OneByOne("count", {"exposure": 1}, _describe, prompt, steps, whole=True)],
            POISSON.layouts(recipe, after=[DATE, UNIT]),
            LogInput([LogField("count", count.label, whole=True), LogField("exposure", exposure.label, 1, 1)]),
        )

    def future(self, recipe: Recipe) -> Number:
        return self.looking_ahead(recipe, FUTURE)


def _describe(row: Row) -> str:
    count, exposure = row.get("count", ""), row.get("exposure", "1")
    return str(count) if exposure == "1" else f"{count} in {exposure}"


ANALYSIS = Counts()
