"""Which explanation is right? Bayes' rule over a list of hypotheses."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.analyses.hypotheses.inputs import TARGET, TESTED, EvidenceInput, hypothesis_grid
from engine.analyses.hypotheses.screening import CASE, screening_views
from engine.analyses.hypotheses.table import MARKED, ROLES, Hypotheses, read_hypotheses
from engine.analyses.hypotheses.views import EVIDENCE_TIP, Weighing, chance_in
from engine.contract.analysis import Analysis, Fit
from engine.contract.cards import Card
from engine.contract.finding import Finding, KeyFigure
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.decisions.scenarios import Outcomes
from engine.errors import blaming
from engine.exact.hypotheses import Step, weigh
from engine.formulas.keys import Key
from engine.inputs.entries import Layout, ObservationsInput, Role
from engine.inputs.fields import WordsInput
from engine.tables.table import Table
from engine.wording.chances import exact_chance, large, quoted
from engine.wording.nouns import capitalised, listed

_LAYOUT = Layout("One row for each hypothesis", [Role("hypothesis", "Hypothesis", ("text",)), Role("prior", "Prior")])
_FAINTEST = 1e-299  # a weight that is carried over must not become an outright zero


class HypothesesAnalysis(Analysis[Hypotheses, list[Step]]):
    title = "Hypotheses"
    question = "Which explanation is right?"
    icon = "scale-unbalanced"
    roles = ROLES
    settings = (*MARKED.values(), TESTED, TARGET)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        pictured = recipe.outline is not None and recipe.outline.rows == 2
        return [
            Card("Possible explanations", [ObservationsInput([hypothesis_grid(recipe)], [_LAYOUT])]),
            Card("Evidence", [EvidenceInput(), *([WordsInput([CASE])] if pictured else [])]),
        ]

    def check(self, recipe: Recipe) -> Hypotheses:
        return read_hypotheses(recipe)

    def fit(self, problem: Hypotheses) -> list[Step]:
        known = [(name, chances, state == "seen") for name, chances, state in problem.pieces if state != "unknown"]
        with blaming("table"):
            return weigh(problem.weights, known)

    def present(self, recipe: Recipe, problem: Hypotheses, fit: Fit[list[Step]]) -> Finding:
        weighing = Weighing(problem, fit.result)
        names, last, data = problem.names, weighing.steps[-1], _evidence_words(problem)
        posterior = dict(zip(names, last.probabilities.tolist(), strict=True))
        values = {Key("posterior", (name,)): chance for name, chance in posterior.items()}
        priors = [f"{quoted(names[at])} {chance_in(weighing.steps[0], at)}" for at in range(len(names))]
        return Finding(
            headline=_headline(weighing),
            detail=_detail(weighing, data),
            key_figures=_key_figures(weighing),
            views=weighing.views(screening_views(recipe, problem)),
            as_prior=partial(_carried_over, problem, last) if data else None,
            values=lambda: values | {Key("log_evidence"): last.log_evidence},
            posterior=Posterior(outcomes=Outcomes.of_hypotheses(posterior)),
            model="Bayes' rule over the listed hypotheses, with the pieces of evidence independent under each",
            priors=listed(priors, 10),
            data=data or "no evidence",
            method="enumeration",
            rows_used=len(problem.codes),
        )


def _evidence_words(problem: Hypotheses) -> str:
    """Such as "seeing “call” but not “smoke”"."""
    seen, absent = (
        listed([quoted(piece.name) for piece in problem.pieces if piece.state == state], 4)
        for state in ("seen", "absent")
    )
    if seen:
        return f"seeing {seen} but not {absent}" if absent else f"seeing {seen}"
    return absent and f"not seeing {absent}"


def _headline(weighing: Weighing) -> str:
    first, last, at = weighing.steps[0], weighing.steps[-1], weighing.focus
    name, now, before = quoted(weighing.names[at]), chance_in(last, at), chance_in(first, at)
    rose = last.log_probabilities[at] > first.log_probabilities[at]
    move = "" if now == before else f", {'up' if rose else 'down'} from {before}"
    if len(weighing.names) == 2:
        return f"The chance of {name} is {now}{move}."
    if len(leaders := weighing.leaders(last)) > 1:
        return f"{listed([quoted(weighing.names[each]) for each in leaders], 4)} are equally likely, at {now} each."
    return f"{name} is the most likely, at {now}{move}."


def _detail(weighing: Weighing, data: str) -> str:
    if not data:
        return "This is your prior. Add evidence, or mark some as seen or absent, to update it."
    first, last, names = weighing.steps[0], weighing.steps[-1], weighing.names
    if np.allclose(first.log_probabilities, last.log_probabilities, rtol=0, atol=1e-12):
        return f"{capitalised(data)} changes nothing: it is as likely under one hypothesis as under another."
    before, now = weighing.leaders(first), weighing.leaders(last)
    ruled_out = np.flatnonzero(np.isinf(last.log_probabilities) & np.isfinite(first.log_probabilities))
    if len(ruled_out):
        return f"{capitalised(data)} rules out {listed([quoted(names[at]) for at in ruled_out.tolist()], 4)}."
    if len(now) > 1:
        return f"After {data}, no single explanation leads."
    lead = "is still" if now == before else "has become"
    return f"After {data}, {quoted(names[now[0]])} {lead} the {'more' if len(names) == 2 else 'most'} likely."


def _key_figures(weighing: Weighing) -> list[KeyFigure]:
    first, last, at, names = weighing.steps[0], weighing.steps[-1], weighing.focus, weighing.names
    figures = [KeyFigure(f"Chance of {quoted(names[at], 24)}", chance_in(last, at))]
    if len(weighing.steps) == 1:
        return figures
    before, after = (float(step.log_probabilities[at]) - float(step.log_complements[at]) for step in (first, last))
    if math.isfinite(gain := after - before):
        tip = "The Bayes factor: how many times likelier the evidence is if this is true than if it is not."
        odds = f"{large(abs(gain))} to 1 {'for' if gain > 0 else 'against'}" if abs(gain) > 1e-12 else "Neutral"
        figures.append(KeyFigure("Weight of the evidence", odds, tip))
    return [*figures, KeyFigure("Chance of this evidence", exact_chance(last.log_evidence), EVIDENCE_TIP)]


def _carried_over(problem: Hypotheses, last: Step, fresh: Recipe) -> Recipe:
    """A new analysis that starts where this one ends, without the evidence that has been counted."""
    weights = np.where(np.isfinite(last.log_probabilities), np.maximum(last.probabilities, _FAINTEST), 0.0)
    waiting = {piece.name: piece.chances for piece in problem.pieces if piece.state == "unknown"}
    table = Table.from_columns({"hypothesis": [problem.names[at] for at in problem.codes], "prior": weights, **waiting})
    return MARKED["unknown"].write(replace(fresh, table=table), list(waiting) or None)


ANALYSIS = HypothesesAnalysis()
