"""Rows of events out of trials or exposure."""

from typing import NamedTuple

import numpy as np

from engine.contract.roles import Roles, Rows
from engine.errors import InputError, blaming
from engine.figures.marks import Values
from engine.tables.labels import spells_yes_no
from engine.wording.nouns import listed

_OR_BATCHES = 'If each row counts several trials, choose columns for "successes" and "trials" instead.'


class Events(NamedTuple):
    """`events` and `sizes` are those of the used rows. `note` says how the cells were read, if that needs saying."""

    rows: Rows
    events: Values
    sizes: Values
    note: str = ""


def read_outcomes(roles: Roles, role: str, success: tuple[str, ...] | None, *needed: Values) -> Events:
    """One yes or no a row. Here and below, a row is skipped where any of `needed` is NaN."""
    if roles.names.get("trials") and roles.has(role):
        raise InputError(f'"{role}" is one yes or no a row, so it takes no "trials". {_OR_BATCHES}', field="columns")
    try:
        with blaming(f"columns.{role}"):
            outcomes = roles.column(role).yes_no(success)
    except InputError as error:
        if not roles.has(role) or roles.column(role).kind == "number":
            error.message += f" {_OR_BATCHES}"
            error.args = (error.message,)
        raise
    rows, note, counted = roles.rows(outcomes.values, *needed), "", success or outcomes.successes
    if counted and outcomes.failures and (success or not spells_yes_no([*counted, *outcomes.failures])):
        yes, no = (listed([f'"{label}"' for label in labels]) for labels in (counted, outcomes.failures))
        note = f"Counted: {yes}. Failures: {no}."
    return Events(rows, outcomes.values[rows.used], np.ones(len(rows.used)), note)


def read_batches(roles: Roles, *needed: Values, words: tuple[str, str] = ("successes", "trials")) -> Events:
    rows = roles.rows(roles.numbers("successes"), roles.numbers("trials"), *needed)
    if (name := roles.column("trials").name) == roles.column("successes").name:
        message = f'"{name}" is chosen for both the {words[0]} and the {words[1]}. Choose another column for one.'
        raise InputError(message, field="columns.trials")
    successes, trials = roles.counts("successes", rows), roles.counts("trials", rows)
    if (excess := successes > trials).any():
        at, row = excess.argmax(), int(rows.used[excess.argmax()])
        raise InputError(
            f"{roles.place(row)} has {successes[at]:,.0f} {words[0]} but only {trials[at]:,.0f} {words[1]}. "
            "Check whether the two are swapped.",
            field="columns.successes",
            column=roles.column("successes").name,
            row=row,
        )
    return Events(rows, successes, trials)


def read_counts(roles: Roles, role: str, *needed: Values) -> Events:
    exposures = roles.numbers("exposure") if roles.has("exposure") else np.ones(roles.table.rows)
    rows = roles.rows(roles.numbers(role), exposures, *needed)
    counts, exposures = roles.counts(role, rows), exposures[rows.used]
    wrong = (exposures < 0) | ((exposures == 0) & (counts > 0))
    roles.refuse("exposure", rows, wrong, "Events need time or space to happen in. Enter a value above 0.")
    return Events(rows, counts, exposures)
