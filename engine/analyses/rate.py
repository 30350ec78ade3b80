"""How often does it happen? The share of trials that end in success."""

from functools import lru_cache

import numpy as np

from engine.analyses.contract.inputs import Word, WordsInput
from engine.analyses.contract.observations import Layout, ObservationsInput, OneByOne, Role, Row, Step, Total, Totals
from engine.analyses.contract.one_unknown import Observed, OneUnknown, Phrases
from engine.analyses.contract.priors import PROPORTION, PriorInput
from engine.analyses.contract.question import QuestionInput
from engine.analyses.contract.recipe import Recipe
from engine.analyses.contract.roles import Roles
from engine.analyses.contract.settings import Labels
from engine.errors import InputError, blaming
from engine.exact.likelihoods import BinomialLikelihood
from engine.figures.marks import Values
from engine.tables.table import Table
from engine.wording.nouns import Noun, capitalised, listed

SUCCESS = Labels("success", "Counts as success")
_OUTCOME, _UNIT = Word("outcome", "Outcome", "success"), Word("unit", "Out of each", "trial")


def _nouns(recipe: Recipe) -> tuple[Noun, Noun]:
    return recipe.noun(_OUTCOME.key, _OUTCOME.default), recipe.noun(_UNIT.key, _UNIT.default)


def _observed(successes: Values, trials: Values, skipped: int, note: str = "") -> Observed:
    likelihood = BinomialLikelihood.of(successes, trials)
    totals = Table.from_columns({"successes": [likelihood.successes], "trials": [likelihood.trials]})
    return Observed(likelihood, "successes ~ Binomial(trials, rate)", totals, len(trials), skipped, note)


@lru_cache(maxsize=8)
def _read_outcomes(roles: Roles, success: tuple[str, ...] | None) -> Observed:
    with blaming("columns.outcome"):
        outcomes = roles.column("outcome").yes_no(success)
    rows = roles.rows(outcomes.values)
    note = ""
    if success and outcomes.failures:
        yes, no = (listed([f'"{label}"' for label in labels]) for labels in (success, outcomes.failures))
        note = f"Counted: {yes}. Failures: {no}."
    return _observed(outcomes.values[rows.used], np.ones(len(rows.used)), rows.skipped, note)


@lru_cache(maxsize=8)
def _read_batches(roles: Roles) -> Observed:
    rows = roles.rows(roles.numbers("successes"), roles.numbers("trials"))
    successes, trials = roles.counts("successes", rows), roles.counts("trials", rows)
    if (excess := successes > trials).any():
        at, row = excess.argmax(), int(rows.used[excess.argmax()])
        raise InputError(
            f"{roles.place(row)} has {successes[at]:,.0f} successes but only {trials[at]:,.0f} trials. "
            "Check whether the two are swapped.",
            field="columns.successes",
            column=roles.column("successes").name,
            row=row,
        )
    return _observed(successes, trials, rows.skipped)


class Rate(OneUnknown):
    title = "Rate"
    question = "How often does it happen?"
    icon = "percent"
    model = "Binomial likelihood"
    roles = ("outcome", "successes", "trials")
    priors = ("rate",)
    question_input = QuestionInput("the rate", PROPORTION.unit, PROPORTION.support)
    settings = (SUCCESS, *question_input.settings)

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return PriorInput("rate", PROPORTION, _nouns(recipe)[1])

    def words_input(self, recipe: Recipe) -> WordsInput:
        return WordsInput([_OUTCOME, _UNIT])

    def observations_input(self, recipe: Recipe) -> ObservationsInput:
        outcome, unit = _nouns(recipe)
        steps = [
            Step(capitalised(outcome.one), "Y1+", {"successes": 1, "trials": 1}),
            Step(f"No {outcome.one}", "N0-", {"successes": 0, "trials": 1}),
        ]
        totals = [Total("successes", outcome.many, "out of"), Total("trials", unit.many, each=1)]
        outcomes = Role("outcome", "Outcome", ("yes_no", "text"), success_option=SUCCESS.key)
        batches = [Role("successes", capitalised(outcome.many)), Role("trials", capitalised(unit.many))]
        return ObservationsInput(
            [Totals(totals, steps), OneByOne("successes", {"trials": 1}, _describe, steps=steps, yes_no=True)],
            [Layout(f"One row for each {unit.one}", [outcomes]), Layout("One row for each batch", batches)],
        )

    def observe(self, recipe: Recipe) -> Observed:
        roles = Roles.of(recipe)
        if roles is None:
            return Observed(BinomialLikelihood(0, 0))
        if self.observations_input(recipe).layout(recipe).roles[0].key == "outcome":
            return _read_outcomes(roles, SUCCESS.read(recipe))
        return _read_batches(roles)

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        (outcome, unit), seen = _nouns(recipe), observed.likelihood
        assert isinstance(seen, BinomialLikelihood)
        data = f"{outcome.counted(seen.successes)} out of {unit.counted(seen.trials)}"
        return Phrases(f"{outcome.one} rate", (f"The {outcome.one} rate is", ""), data)


def _describe(row: Row) -> str:
    single = {"1": "Yes", "0": "No"}.get(row["successes"]) if row["trials"] == "1" else None
    return single or f"{row['successes']} of {row['trials']}"


ANALYSIS = Rate()
