"""A network's finding in words."""

import math
from collections.abc import Sequence

from engine.analyses.network.chances import subject
from engine.analyses.network.compiling import Compiled
from engine.analyses.network.diagnosis import Diagnosis
from engine.analyses.network.evidence import EvidencePiece
from engine.analyses.network.graph import parents_of
from engine.analyses.network.next_check import Lookup
from engine.analyses.network.question import Suspect
from engine.contract.assumptions import Check, Departure, Seen
from engine.contract.finding import KeyFigure, Notice
from engine.wording.chances import large, shortened
from engine.wording.names import named
from engine.wording.nouns import ROW, Noun, capitalised, listed
from engine.wording.numbers import brief_chance, chance

CONFLICT = Departure("conflict", "Do the pieces of evidence conflict?", of_data=False)
_NODE = Noun("node", "nodes")
_ARROW = Noun("arrow", "arrows")
_IN_A_TILE = 18  # letters of a name


def percent(probability: float) -> str:
    return chance(probability, certain=True)


def brief(probability: float) -> str:
    return brief_chance(probability, certain=True)


def _move(suspect: Suspect) -> str:
    """Empty if it reads the same as before."""
    if percent(suspect.now) == percent(suspect.before):
        return ""
    return f"{'up' if suspect.now > suspect.before else 'down'} from {percent(suspect.before)}"


def _with_move(suspect: Suspect) -> str:
    return ", ".join(filter(None, [percent(suspect.now), _move(suspect)]))


def headline(found: Diagnosis) -> str:
    return capitalised(_conclusion(found))


def _conclusion(found: Diagnosis) -> str:
    answer = found.answer
    lead = answer.lead
    if not answer.of_causes:
        return _state_of_node(found)
    if not found.beliefs.observed:
        return f"Before any evidence, {named(lead.label)} has a chance of {percent(lead.now)}."
    if not lead.supported:
        others = "other " if any(not found.node(each.node).parents for each in found.beliefs.observed) else ""
        return f"The evidence points to none of the {others}causes."
    if len(tied := answer.tied) > 1:
        return f"{listed([named(each.label) for each in tied], 4)} are equally likely, at {percent(lead.now)} each."
    if answer.lead_is_likeliest:
        return f"{named(lead.label)} is the likeliest cause, at {percent(lead.now)}."
    return f"The evidence points most to {named(lead.label)}, at {percent(lead.now)}."


def _state_of_node(found: Diagnosis) -> str:
    lead = found.answer.lead
    node = found.node(lead.node)
    if len(node.states) == 2 and node.absent is not None:
        plain = lead.label == node.name
        what = f"of {named(node.name)}" if plain else f"that {named(node.name)} is {named(node.states[lead.state])}"
        return f"The chance {what} is {_with_move(lead)}."
    if len(tied := found.answer.tied) > 1:
        states = listed([named(node.states[each.state]) for each in tied], 4)
        return f"For {named(node.name)}, {states} are equally likely, at {percent(lead.now)} each."
    return f"{named(node.name)} is most likely {named(node.states[lead.state])}, at {_with_move(lead)}."


def detail(found: Diagnosis) -> str:
    idle = _idle_arrows(found.beliefs.compiled)
    if not found.beliefs.observed:
        return idle or "Nothing has been seen yet, so these are the usual chances."
    parts = [idle, _set_against_seen(found), _rival(found), _strongest(found)]
    return " ".join([capitalised(part) for part in parts if part][:2]) or "Each bar now allows for all the evidence."


def _idle_arrows(compiled: Compiled) -> str:
    if not compiled.idle_arrows:
        return ""
    cause, effect = (named(name, _IN_A_TILE) for name in compiled.idle_arrows[0])
    return f"The arrow from {cause} changes nothing yet: fill in the chances of {effect}."


def _rival(found: Diagnosis) -> str:
    answer = found.answer
    rivals = answer.suspects[len(answer.tied) :]
    if not answer.of_causes or not answer.lead.supported or not rivals:
        return ""
    rival = max(rivals, key=lambda each: each.now)
    if rival.now > answer.lead.now:
        return f"{named(rival.label)} is likelier, at {percent(rival.now)}, but was already {percent(rival.before)}."
    if rival.now < 0.05:
        return f"No other cause is above {percent(rival.now)}." if rival.now > 0.001 else "No other cause comes near."
    return f"{named(rival.label)} is also {'likely' if rival.now > 0.5 else 'possible'}, at {percent(rival.now)}."


def _strongest(found: Diagnosis) -> str:
    lead = found.answer.lead
    if not found.at_once or not found.weights:
        return ""
    most = max(found.weights, key=lambda each: round(abs(lead.now - each.without), 9))
    if percent(most.without) == percent(lead.now):
        if _move(lead):
            return "No one piece of evidence decides it."
        return f"The evidence makes little difference to {named(lead.label)}."
    if len(found.weights) == 1:
        return f"That is after seeing that {most.piece.words}."
    if most.piece.node == found.node(lead.node).name:
        return f"Without the report of {named(most.piece.node)}, that would be at {percent(most.without)}."
    name = named(lead.label) if found.answer.of_causes else "it"
    return f"Without {named(most.piece.node)}, {name} would be at {percent(most.without)}."


def _set_against_seen(found: Diagnosis) -> str:
    beliefs = found.beliefs
    lead = found.answer.lead
    if not beliefs.forced:
        return ""
    supposed = f"This supposes that {listed([each.piece.words for each in beliefs.forced], 3)}."
    if (seen := beliefs.if_only_seen(lead.node)) is None:
        return supposed
    if percent(seen[lead.state]) == percent(lead.now):
        return f"{supposed} Only seeing that would say the same."
    return f"{supposed} Only seeing that would put {named(lead.label)} at {percent(seen[lead.state])}."


def key_figures(found: Diagnosis) -> list[KeyFigure]:
    """There are always three, so that the canvas stays where it is."""
    lead = found.answer.lead
    name = named(lead.label, _IN_A_TILE)
    moved = f"{capitalised(_move(lead))} at first" if _move(lead) else "As it was at first"
    first = KeyFigure(f"Chance of {name}", brief(lead.now), range=moved if found.beliefs.observed else "No evidence")
    best = found.best_check
    if best is None:
        return [first, _no_check(found), _evidence_figure(found)]
    moves_lead = len({brief(after) for _, after, _ in best.results}) > 1
    return [first, _check_figure(found, best), _after_figure(best) if moves_lead else _evidence_figure(found)]


def worth_of(found: Diagnosis, lookup: Lookup) -> str:
    about = "about " if found.next_check.worth.drawn and lookup.worth else ""
    return about + found.next_check.stakes.deciding.unit.exact(lookup.worth or 0.0, 2 if about else 3)


def _check_figure(found: Diagnosis, best: Lookup) -> KeyFigure:
    name = shortened(found.node(best.node).name, _IN_A_TILE)
    if best.worth is not None:
        tip = "The expected value of information: how much more your decision pays on average if you check this first."
        return KeyFigure("Best to check next", name, tip, f"Worth up to {worth_of(found, best)}")
    tip = "Of what can be checked, it has the most mutual information with the answer."
    return KeyFigure("Best to check next", name, tip, f"Clears up {percent(best.told)} of the doubt")


def _no_check(found: Diagnosis) -> KeyFigure:
    if not found.at_once:
        return KeyFigure("Best to check next", "See its tab", range="That takes a moment here")
    why = "No check could change the choice" if found.next_check.lookups else "No check would tell you more"
    return KeyFigure("Best to check next", "Nothing", range=why)


def _after_figure(best: Lookup) -> KeyFigure:
    low, *_, high = sorted(best.results, key=lambda result: result[1])
    joint = "or" if len(best.results) == 2 else "to"
    ends = ", ".join(f"{brief(after)} if {shortened(state, 12)}" for state, after, _ in (low, high))
    tip = "What the first figure would become."
    return KeyFigure("After that check", f"{brief(low[1])} {joint} {brief(high[1])}", tip, ends)


def _evidence_figure(found: Diagnosis) -> KeyFigure:
    log_evidence = found.beliefs.log_evidence
    if log_evidence > math.log(0.01):
        value = percent(min(math.exp(log_evidence), 1))
    else:
        value = f"1 in {large(-log_evidence)}" if log_evidence > math.log(1e-6) else "Under 1 in a million"
    tip = "P(data): how likely all that was seen was beforehand."
    return KeyFigure("Chance of this evidence", value if found.beliefs.seen else "–", tip, "Before it was seen")


def checks(found: Diagnosis) -> list[Check]:
    """A conflict is a warning and not a misfit: the case may be a rare one, and the answer then stands."""
    if found.conflicts:
        return []
    if not found.at_once or len(found.beliefs.seen) < 2:
        says = "Under Evidence, each piece is set against the rest." if found.beliefs.seen[1:] else "That takes two."
        return [Check(CONFLICT, Seen.NO, says, "", "", cleared="every table adds up to 100%")]
    says = "Together they are not much rarer than they would be if they had nothing to do with each other."
    return [Check(CONFLICT, Seen.NO, says, "", "", cleared="every table adds up, and the evidence agrees")]


def conflict_words(conflicting: Sequence[EvidencePiece]) -> str:
    if not conflicting:
        return "The evidence conflicts: its pieces seldom go together. The Evidence tab shows which fit least."
    pieces = listed([piece.words for piece in conflicting], 3)
    rare = "that is hard to square with the rest" if len(conflicting) == 1 else "they seldom go together"
    return f"The evidence conflicts: {pieces}, and {rare}. One may be mistaken, or the network may lack a cause."


def notices(found: Diagnosis) -> list[Notice]:
    texts = [conflict_words(found.conflicting if found.at_once else [])] if found.conflicts else []
    return [Notice(text) for text in (*texts, *_learning_notes(found.beliefs.compiled))]


def _learning_notes(compiled: Compiled) -> list[str]:
    if (learned := compiled.learned) is None:
        return []
    notes = []
    if learned.gaps_skipped:
        notes.append(
            f"{ROW.counted(learned.gaps)} have gaps, which are too many to fill in a network of this size. "
            "Each node's chances come from the rows that have it and all its causes."
        )
    empty = [(node, rows & (learned.support[node] == 0)) for node, rows in compiled.unstated.items()]
    if count := sum(int(rows.sum()) for _, rows in empty):
        node, rows = next((compiled.nodes[node], rows) for node, rows in empty if rows.any())
        first = subject(node, parents_of(compiled.graph, node), int(rows.argmax()))
        more = f", nor {count - 1:,} more like them" if count > 1 else ""
        notes.append(
            f"No complete row shows {first}{more}. They are little more than a guess, so type them if you can."
        )
    return notes


def size_words(compiled: Compiled) -> str:
    arrows = sum(len(node.parents) for node in compiled.nodes)
    return f"{_NODE.counted(len(compiled.nodes))} and {_ARROW.counted(arrows)}"


def prior_words(compiled: Compiled) -> str:
    if compiled.learned is None:
        return "the chances as stated"
    names = listed([named(compiled.nodes[node].name) for node in compiled.unstated])
    gaps = ", with missing cells filled by EM" if compiled.learned.gaps and not compiled.learned.gaps_skipped else ""
    return f"the chances of {names} were learned from {ROW.counted(compiled.rows_used)} and one pseudo-count{gaps}"
