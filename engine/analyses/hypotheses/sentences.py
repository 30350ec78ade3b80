"""Weighed hypotheses in words."""

import math
from functools import partial

import numpy as np

from engine.analyses.hypotheses.sources import SAME_SOURCE, lookalikes
from engine.analyses.hypotheses.table import Hypotheses
from engine.analyses.hypotheses.views import EVIDENCE_TIP, EvidenceWeights, chance_in
from engine.contract.finding import KeyFigure, Notice, Offer
from engine.contract.recipe import Recipe
from engine.wording.chances import exact_chance, large, quoted
from engine.wording.nouns import capitalised, listed


def evidence_words(problem: Hypotheses) -> str:
    """Such as "seeing “call” but not “smoke”"."""
    seen, absent = (
        listed([quoted(piece.name) for piece in problem.pieces if piece.state == state], 4)
        for state in ("seen", "absent")
    )
    if seen:
        return f"seeing {seen} but not {absent}" if absent else f"seeing {seen}"
    return absent and f"not seeing {absent}"


def headline(weighing: EvidenceWeights) -> str:
    first = weighing.steps[0]
    last = weighing.steps[-1]
    at = weighing.focus
    name = quoted(weighing.names[at])
    now = chance_in(last, at)
    before = chance_in(first, at)
    rose = last.log_probabilities[at] > first.log_probabilities[at]
    move = "" if now == before else f", {'up' if rose else 'down'} from {before}"
    if len(weighing.names) == 2:
        return f"The chance of {name} is {now}{move}."
    if len(leaders := weighing.leaders(last)) > 1:
        return f"{listed([quoted(weighing.names[each]) for each in leaders], 4)} are equally likely, at {now} each."
    return f"{name} is the most likely, at {now}{move}."


def detail(weighing: EvidenceWeights, data: str) -> str:
    if not data:
        return "This is your prior. Add evidence, or mark some as seen or absent, to update it."
    first = weighing.steps[0]
    last = weighing.steps[-1]
    names = weighing.names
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


def shared_sources(problem: Hypotheses) -> str:
    shared = [source for source in problem.sources if len(source.known) > 1]
    if len(shared) == 1:
        return f"The {len(shared[0].known)} reports that share a source count as one."
    return "Reports that share a source count as one." if shared else ""


def warnings(recipe: Recipe, problem: Hypotheses) -> list[Notice]:
    """A test that was repeated and a rumour that was repeated look the same in the table, so the user must say."""
    if not (names := lookalikes(problem.sources)):
        return []
    text = (
        f"{listed([quoted(name, 30) for name in names], 4)} look alike, and each counts in full. That is right for "
        "independent tests, but too sure if they repeat one report."
    )
    merged = [*SAME_SOURCE.typed(recipe), names]
    return [Notice(text, Offer("Count them once", partial(SAME_SOURCE.write, recipe, merged)))]


def key_figures(weighing: EvidenceWeights) -> list[KeyFigure]:
    first = weighing.steps[0]
    last = weighing.steps[-1]
    at = weighing.focus
    figures = [KeyFigure(f"Chance of {quoted(weighing.names[at], 24)}", chance_in(last, at))]
    if len(weighing.steps) == 1:
        return figures
    before, after = (float(step.log_probabilities[at]) - float(step.log_complements[at]) for step in (first, last))
    if math.isfinite(gain := after - before):
        tip = "The Bayes factor: how many times likelier the evidence is if this is true than if it is not."
        odds = f"{large(abs(gain))} to 1 {'for' if gain > 0 else 'against'}" if abs(gain) > 1e-12 else "Neutral"
        figures.append(KeyFigure("Weight of the evidence", odds, tip))
    return [*figures, KeyFigure("Chance of this evidence", exact_chance(last.log_evidence), EVIDENCE_TIP)]
