"""Rows of events out of trials or exposure."""

from typing import NamedTuple

import numpy as np

from engine.analyses.contract.roles import Roles, Rows
from engine.errors import InputError, blaming
from engine.figures.marks import Values
from engine.wording.nouns import listed


class Events(NamedTuple):
    """`events` and `sizes` are those of the used rows. `note` says how the cells were read, if that needs saying."""

    rows: Rows
    events: Values
    sizes: Values
    note: str = ""


def read_outcomes(roles: Roles, role: str, success: tuple[str, ...] | None, *needed: Values) -> Events:
    """One yes or no a row. Here and below, a row is skipped where any of `needed` is NaN."""
    with blaming(f"columns.{role}"):
        outcomes = roles.column(role).yes_no(success)
    rows, note = roles.rows(outcomes.values, *needed), ""
    if success and outcomes.failures:
        yes, no = (listed([f'"{label}"' for label in labels]) for labels in (success, outcomes.failures))
        note = f"Counted: {yes}. Failures: {no}."
    return Events(rows, outcomes.values[rows.used], np.ones(len(rows.used)), note)


def read_batches(roles: Roles, *needed: Values, words: tuple[str, str] = ("successes", "trials")) -> Events:
    rows = roles.rows(roles.numbers("successes"), roles.numbers("trials"), *needed)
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
