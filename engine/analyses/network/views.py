"""The tabs of a network."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.analyses.network.diagnosis import Diagnosis
from engine.analyses.network.inputs import NETWORK, CanvasInput
from engine.analyses.network.next_check import Lookup
from engine.analyses.network.picture import diagram_of
from engine.analyses.network.sentences import conflict_words, percent, size_words, worth_of
from engine.analyses.network.weighing import alone
from engine.contract.finding import Page, Picks, View
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Mark, MarkRole, Rule, Segments
from engine.figures.sheet import Heading, Sheet
from engine.views.forest import Forest, ForestRow
from engine.views.paging import page_of
from engine.wording.chances import shortened
from engine.wording.names import named
from engine.wording.nouns import listed
from engine.wording.numbers import PERCENT, PLAIN

HINT = "Click a state that you have seen."
_MOST_BARS = 10
_LONGEST_NAME = 36


def views(found: Diagnosis) -> list[View]:
    canvas = CanvasInput(found.shown, found.beliefs.compiled)
    return [
        View(NETWORK, partial(_network, found), [canvas]),
        View("Causes" if found.answer.of_causes else "States", partial(_suspects, found)),
        *([View("Evidence", partial(_evidence, found))] if found.beliefs.seen else []),
        View("What to check", partial(_what_to_check, found), advice=partial(_next_step, found)),
    ]


def _network(found: Diagnosis, _: Picks) -> Page:
    ticks = found.beliefs.observed and found.beliefs.before
    caption = "Bars show each chance now, and ticks where it began." if ticks else "Bars show the chance of each state."
    figure = diagram_of(found.recipe, found.shown).figure(f"A network of {size_words(found.beliefs.compiled)}.")
    return Page(figure, caption=caption, hint=HINT, printed_only=True)


def _rows(names: Sequence[str]) -> Axis:
    spare = max(4 - len(names), 0) / 2
    return Axis(len(names) - 0.4 + spare, -0.6 - spare, categories=[shortened(name, _LONGEST_NAME) for name in names])


def _suspects(found: Diagnosis, picks: Picks) -> Page:
    answer = found.answer
    ranked = sorted(answer.suspects, key=lambda each: -each.now)
    places, controls = page_of(len(ranked), picks, _MOST_BARS)
    shown = [ranked[at] for at in places]
    rows = np.arange(len(shown), dtype=float)
    now, before = np.array([(each.now, each.before) for each in shown]).T
    marks: list[Mark] = [Bars("now", rows, now, 0.5, horizontal=True)]
    numbers = [percent(each.now) for each in shown]
    if ticks := bool(found.beliefs.observed and found.beliefs.before):
        marks.append(Segments("before", before, rows - 0.36, before, rows + 0.36, role=MarkRole.GUIDE))
        numbers = [f"{percent(each.now)}, from {percent(each.before)}" for each in shown]
    node = found.node(answer.lead.node)
    names = [each.label if answer.of_causes else node.states[each.state] for each in shown]
    panel = Panel(Axis(0, 1, "Chance", PERCENT), _rows(names), marks, numbers=numbers)
    what = "each cause" if answer.of_causes else f"each state of {named(node.name)}"
    description = f"The chance of {what}{', with a tick where it began' if ticks else ''}."
    several = " More than one may be at work, so they need not add up to 100%." if answer.of_causes else ""
    return Page(Figure([panel], description), caption=description + several, controls=controls)


def _evidence(found: Diagnosis, picks: Picks) -> Page:
    lead = found.answer.lead
    weighed = sorted(found.weights, key=lambda each: -round(abs(lead.now - each.without), 9))
    places, controls = page_of(len(weighed), picks, _MOST_BARS)
    shown = [weighed[at] for at in places]
    moves = np.array([100 * (lead.now - each.without) for each in shown])
    rows = np.arange(len(shown), dtype=float)
    marks = [
        Bars("for", rows, moves.clip(min=0), 0.5, horizontal=True),
        Bars("against", rows, moves.clip(max=0), 0.5, horizontal=True, role=MarkRole.DATA),
        Rule("none", 0.0, role=MarkRole.FAINT),
    ]
    name = named(lead.label, _LONGEST_NAME)
    across = Axis.around(min(moves.min(), 0), max(moves.max(), 0), f"Points added to the chance of {name}", PLAIN)
    panel = Panel(across, _rows([f"{each.piece.node}: {each.piece.state}" for each in shown]), marks)
    headings = [
        Heading("Evidence", numeric=False),
        Heading("Without it", "The chance with all the other evidence, but not this."),
        Heading("With it alone", "The chance with this piece, and no other."),
        Heading("How usual", "The chance of seeing this piece, with nothing else known."),
        Heading("Given the rest", "The chance of seeing this piece, given the others. Far lower means a conflict."),
    ]
    by_itself = alone(found.beliefs, lead)
    cells = [
        [
            f"{each.piece.node}: {each.piece.state}",
            *map(percent, (each.without, by_itself[each.piece.node])),
            *(percent(min(math.exp(log), 1)) for log in (each.log_chance, each.log_chance_given_rest)),
        ]
        for each in shown
    ]
    caption = f"With all the evidence, {name} is at {percent(lead.now)}. Each bar is what one piece adds to the rest."
    caption += f" {conflict_words(found.conflicting)}" if found.conflicting else ""
    figure = Figure([panel], f"How far each piece of evidence moves the chance of {name}.")
    return Page(figure, Sheet(headings, cells), caption, controls)


def _what_to_check(found: Diagnosis, picks: Picks) -> Page:
    check = found.next_check
    lead = found.answer.lead
    name = named(lead.label, _LONGEST_NAME)
    if not check.lookups:
        return Page(caption=f"Nothing that is left to check would say more about {name}.")
    places, controls = page_of(len(check.lookups), picks, _MOST_BARS)
    shown = [check.lookups[at] for at in places]
    rows = []
    for each in shown:
        after = [chance for _, chance, _ in each.results]
        low, high = min(after), max(after)
        numbers = f"{percent(low)} to {percent(high)}"
        rows.append(ForestRow(found.node(each.node).name, lead.now, [(low, high)], numbers))
    panel = Forest(f"Chance of {name}, by what you find", PERCENT, tabulated=True).panel(rows)
    headings = [
        Heading("Check", numeric=False),
        *([Heading("Worth", "How much more the decision pays on average if you check this first.")] * check.priced),
        Heading("Doubt cleared", "Its mutual information with the answer, as a share of the doubt that is left."),
        Heading("Then choose" if check.priced else "Chance then", numeric=False),
    ]
    cells = [
        [row.name, *([worth_of(found, each)] if check.priced else []), percent(each.told), _results(each)]
        for row, each in zip(rows, shown, strict=True)
    ]
    figure = Figure([panel], f"How far each check could move the chance of {name} from where it is now.")
    return Page(figure, Sheet(headings, cells), _advice(found), controls)


def _results(lookup: Lookup) -> str:
    if lookup.worth is None:
        return listed([f"{percent(after)} if {state}" for state, after, _ in lookup.results], 4)
    by_action: dict[str, list[str]] = {}
    for state, _, action in lookup.results:
        by_action.setdefault(action, []).append(state)
    if not lookup.worth:
        return "The same either way"
    return "; ".join(f"{action} if {' or '.join(states[:4])}" for action, states in by_action.items())


def _advice(found: Diagnosis) -> str:
    if (best := found.next_check.best) is None:
        return "No one check could change which action is best, so none is worth paying for."
    hint = " Add actions under Decide to see what that is worth." if best.worth is None else ""
    return _next_step(found) + hint


def _next_step(found: Diagnosis) -> str:
    if (best := found.next_check.best) is None:
        return ""
    name = named(found.node(best.node).name)
    if best.worth is not None:
        return f"Check {name} next if that costs less than {worth_of(found, best)}."
    return f"Check {name} next: it is expected to tell you most."
