"""A ranking in words. Only a group that stands out is said to differ from the rest."""

import numpy as np

from engine.analyses.ranking.standings import Standings, simulated_chance
from engine.contract.finding import KeyFigure
from engine.inputs.arms import spoken_group
from engine.wording.nouns import capitalised, listed

_MOST_NAMED = 3
_STANDING_OUT_TIP = "Those that are beyond the typical one at odds of 10 to 1, allowing for how many were ranked."


def _name(s: Standings, group: int) -> str:
    return spoken_group(s.groups.names[group], s.words.group.one)


def _names(s: Standings, groups: list[int]) -> str:
    return listed([_name(s, group) for group in groups], _MOST_NAMED)


def _leader(s: Standings) -> str:
    first = int(s.order[0])
    tied = int((s.ranks == 1).sum())
    score = s.write(first, s.scores[first])
    if s.quantile == 0.5:
        claim = f"is about {score}"
    elif (s.quantile > 0.5) != s.lowest:
        claim = f"could be as {'low' if s.lowest else 'high'} as {score}"
    else:
        sure = "very likely" if abs(s.quantile - 0.5) >= 0.4 - 1e-12 else "probably"
        claim = f"is {sure} at {'most' if s.lowest else 'least'} {score}"
    place = (
        f"ranks {s.first_words}" if tied == 1 else f"ties for {s.first_words} with {s.words.group.counted(tied - 1)}"
    )
    return capitalised(f"{_name(s, first)} {place}: its {s.words.rate} {claim}.")


def _rule(s: Standings) -> str:
    """The percentile in everyday words."""
    if s.quantile == 0.5:
        return "the best estimate of each"
    side = "low" if s.lowest else "high"
    if (s.quantile > 0.5) != s.lowest:
        return f"how {side} their {s.words.ranked.noun} could be"
    return "a cautious estimate"


def _surely(s: Standings, side: int) -> str:
    """Empty if no group stands out on that side."""
    groups = s.standing_out(side).tolist()
    if not groups:
        return ""
    where = f"surely {'above' if side > 0 else 'below'} the typical {s.words.group.one}"
    if side != s.leading_side or s.order[0] not in groups:
        return capitalised(f"{_names(s, groups)} {'is' if len(groups) == 1 else 'are'} {where}.")
    groups.remove(s.order[0])
    if not groups:
        return f"It is {where}."
    return f"It is {where}, and so {'is' if len(groups) == 1 else 'are'} {_names(s, groups)}."


def headline(s: Standings) -> str:
    one = s.words.group.one
    if not s.sides.any():
        return f"No {one} clearly stands out. {_leader(s)}"
    if surely := _surely(s, s.leading_side):
        return f"{_leader(s)} {surely}"
    return f"{_surely(s, -s.leading_side)} None is surely {'below' if s.lowest else 'above'} it."


def detail(s: Standings) -> str:
    first = int(s.order[0])
    raw_first = int(s.raw_ranks.argmin())
    parts = [f"The {s.words.group.counted(len(s.ranks))} are ranked by {_rule(s)}."]
    if s.few[first]:
        parts.append(f"{capitalised(_name(s, first))} has too little data to tell ({s.seen(first)}).")
    elif not s.sides.any():
        parts.append("The order could well be luck.")
    if s.raw_ranks[first] > 1:
        parts.append(f"On the raw figures, {_name(s, raw_first)} would be {s.first_words}, with {s.seen(raw_first)}.")
    if _surely(s, s.leading_side):
        parts.append(_surely(s, -s.leading_side))
    elif s.sides.any():  # the headline is about the other end
        parts.insert(1, _leader(s))
    return " ".join(filter(None, [*parts, s.groups.observed.note]))


def key_figures(s: Standings) -> list[KeyFigure]:
    """The leader's chance of a top place is left out unless it stands out, as among equals some group must lead."""
    first = int(s.order[0])
    many = s.words.group.many
    count = len(s.ranks)
    figures = [
        KeyFigure(
            f"{capitalised(many)} that stand out", f"{np.count_nonzero(s.sides):,} of {count:,}", _STANDING_OUT_TIP
        ),
        KeyFigure(f"All {many} together", s.overall, f"The raw {s.words.ranked.noun}.", "As seen"),
    ]
    if s.sides[first] == s.leading_side:
        tip = f"The chance that its true {s.words.ranked.noun}, which no one can see, earns that place."
        return [KeyFigure(f"Chance it is truly {s.top_words}", simulated_chance(s.top_chances[first]), tip), *figures]
    few = f"{int(s.few.sum()):,} of {count:,}"
    return [*figures, KeyFigure(f"{capitalised(many)} with too little data", few, s.words.ranked.few_tip)]
