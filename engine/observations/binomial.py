"""Successes out of trials: one yes or no a row, or a batch a row."""

from dataclasses import dataclass

import numpy as np

from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import InputError, blaming
from engine.exact.conjugate.components import BETAS
from engine.exact.likelihoods import BinomialLikelihood, Likelihood
from engine.exact.predictive import Trials
from engine.inputs.column_words import counted_in, marked_in
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn
from engine.inputs.observations import Layout, likeliest_layout
from engine.inputs.priors import PROPORTION
from engine.inputs.role import YES_OR_NO, Role
from engine.observations.events import EventObservations
from engine.observations.kind import SUCCESS
from engine.observations.observed import Observed
from engine.tables.labels import FEW_LABELS, spells_yes_no
from engine.tables.row_caches import row_cache
from engine.wording.chances import quoted
from engine.wording.nouns import ROW, Noun, capitalised, listed
from engine.wording.numbers import WHOLE

_OR_BATCHES = 'If each row counts several trials, choose columns for "successes" and "trials" instead.'


@dataclass(frozen=True)
class BinomialObservations(EventObservations):
    """`role` is that of a column with one yes or no a row."""

    role: str = "outcome"

    scale = PROPORTION
    family = BETAS
    words = (Word("outcome", "Outcome", "success"), Word("unit", "Out of each", "trial"))
    columns = ("successes", "trials")
    joint = "out of"
    agreement = "concentration"
    distributions = ("Binomial", "Beta-binomial")

    def column_nouns(self, recipe: Recipe) -> tuple[Noun | None, Noun | None]:
        if self.role not in recipe.columns and (batches := self._batch_nouns(recipe)) != (None, None):
            return batches
        outcome = marked_in(recipe, self.role, SUCCESS.key)
        return outcome, ROW if outcome else None

    def _batch_nouns(self, recipe: Recipe) -> tuple[Noun | None, Noun | None]:
        return counted_in(recipe, "successes"), counted_in(recipe, "trials")

    def typed(self, recipe: Recipe) -> list[GridColumn]:
        headings = (capitalised(noun.many) for noun in self.field_nouns(recipe))
        return [GridColumn(role, heading, WHOLE) for role, heading in zip(self.columns, headings, strict=True)]

    def own_layouts(self, recipe: Recipe) -> list[Layout]:
        outcomes = Role(self.role, "Outcome", ("yes_no", "text"), success_option=SUCCESS.key, own_hint=YES_OR_NO)
        return [
            Layout(f"One row for each {self.field_nouns(recipe)[1].one}", [outcomes]),
            Layout("One row for each batch", [Role(column.role, column.label) for column in self.typed(recipe)]),
        ]

    def observe(self, recipe: Recipe) -> Observed:
        if (roles := Roles.of(recipe)) is None:
            return Observed(BinomialLikelihood.of)
        if likeliest_layout(self.own_layouts(recipe), recipe).roles[0].key == self.role:
            return _read_outcomes(roles, self.role, SUCCESS.read(recipe))
        observed = _read_batches(roles)
        if observed is None:  # the user's words come in only now, so that typing them never reads the rows again
            raise self._excess(recipe, roles)
        return observed

    def _excess(self, recipe: Recipe, roles: Roles) -> InputError:
        outcome, unit = self.nouns(recipe)
        name = roles.column("successes").name
        if name == roles.column("trials").name:
            message = f'"{name}" is chosen for both the {outcome.many} and the {unit.many}. Choose another for one.'
            return InputError(message, field="columns.trials")
        successes, trials = roles.numbers("successes"), roles.numbers("trials")
        used = roles.rows(successes, trials).used
        row = int(used[(successes[used] > trials[used]).argmax()])
        return InputError(
            f"{roles.place(row)} has {successes[row]:,.0f} {outcome.many} but only {trials[row]:,.0f} {unit.many}. "
            "Check whether the two are swapped.",
            field="columns.successes",
            column=name,
            row=row,
        )

    def label(self, recipe: Recipe) -> str:
        return f"{self.nouns(recipe)[0].one} rate"

    def _estimate_words(self, recipe: Recipe) -> tuple[str, str]:
        return f"The {self.label(recipe)} is", ""

    def likelihood(self, events: float, size: float) -> BinomialLikelihood:
        return BinomialLikelihood(events, size)

    def sampling(self, size: float) -> Trials:
        return Trials(size)

    def inflated_sampling(self, size: float, rate: float, inflation: float) -> Trials:
        return Trials(size, (max((size - 1) / (inflation - 1) - 1, 1),), (1.0,))

    def totals_of(self, likelihood: Likelihood) -> tuple[float, float]:
        assert isinstance(likelihood, BinomialLikelihood)
        return likelihood.successes, likelihood.trials

    def model_line(self, rate: str, agreement: str = "") -> str:
        if agreement:
            return f"successes ~ BetaBinomial(trials, {rate} * {agreement}, (1 - {rate}) * {agreement})"
        return f"successes ~ Binomial(trials, {rate})"


BINOMIAL = BinomialObservations()


@row_cache(maxsize=4)
def _read_outcomes(roles: Roles, role: str, success: tuple[str, ...] | None) -> Observed:
    if roles.names.get("trials") and roles.has(role):
        raise InputError(f'"{role}" is one yes or no a row, so it takes no "trials". {_OR_BATCHES}', field="columns")
    column = roles.column(role)
    if not success and column.kind == "number" and len(column.labels().names) > FEW_LABELS:
        message = f'"{column.name}" holds many different numbers, not a yes or no for each row. {_OR_BATCHES}'
        raise InputError(message, field=f"columns.{role}", column=column.name)
    with blaming(f"columns.{role}"):
        outcomes = column.yes_no(success)
    rows = roles.rows(outcomes.values)
    counted = success or outcomes.successes
    note = ""
    if counted and outcomes.failures and (success or not spells_yes_no([*counted, *outcomes.failures])):
        yes, no = (listed([quoted(label) for label in labels]) for labels in (counted, outcomes.failures))
        note = f"It counts {yes}, as against {no}."
    return Observed(BinomialLikelihood.of, roles, rows, outcomes.values[rows.used], np.ones(len(rows.used)), note=note)


@row_cache(maxsize=4)
def _read_batches(roles: Roles) -> Observed | None:
    """None if the successes cannot be a part of the trials."""
    rows = roles.rows(roles.numbers("successes"), roles.numbers("trials"))
    successes, trials = roles.counts("successes", rows), roles.counts("trials", rows)
    if roles.column("trials").name == roles.column("successes").name or (successes > trials).any():
        return None
    return Observed(BinomialLikelihood.of, roles, rows, successes, trials)
