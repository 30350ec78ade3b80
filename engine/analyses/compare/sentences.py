"""A comparison in words: what to do, why, and what to beware of."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.analyses.compare import direction
from engine.analyses.compare.fit import Compared
from engine.analyses.compare.groups import unit_counts
from engine.analyses.compare.inputs import HIGHER_IS_BETTER, TOLERANCE
from engine.analyses.compare.revenue import has_few_purchases
from engine.contract.finding import KeyFigure, Notice, Offer
from engine.decisions.verdict import fits_split
from engine.inputs.arms import ANY_SPLIT, EQUAL_SPLIT, SPLIT
from engine.inputs.scaled import outgrown_notices
from engine.observations.departures.uneven_split import uneven_split_notice
from engine.views.summary import Summary
from engine.wording.amounts import amount, in_points, priced
from engine.wording.names import LONGEST_IN_A_TILE
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import chance, plain

LUCK = "Chance the lead is luck"
ROPE_TIP = "The chance that the difference from the baseline lies in the range that you call too small to matter."
_LUCK_TIP = (
    "The chance that the leader is no different from its closest rival, if that was as likely as not beforehand. "
    "A winner is named once the odds against it are 10 to 1."
)
_LEVEL_PEGGING = 0.01  # how near to a half the chance of being ahead is, when no one is
_MOST_NAMED = 4
_EFFECT_TIPS = {
    "lift": "The lift: how much higher or lower it is than the baseline, as a share of the baseline.",
    "difference": "This group's value less the baseline's.",
}


def best_tip(found: Compared) -> str:
    return f"The chance that this group's true value is the {found.degrees.best}, if the groups differ at all."


def loss_tip(found: Compared) -> str:
    best = found.degrees.best
    return f"How far this group falls short of the {best} one on average, counting 0 where it is itself the {best}."


def _ahead(found: Compared) -> str:
    """Such as "the higher crash rate"."""
    side = "high" if found.higher_is_better else "low"
    return f"the {side}{'er' if len(found.names) == 2 else 'est'} {found.kind.what(found.recipe)}"


def _risk(found: Compared, place: int) -> str:
    slight = found.race.expected_loss[place] <= max(found.tolerance / 100, found.least_loss)
    return f"choosing {found.spoken(place)} risks {'next to nothing' if slight else f'about {found.loss(place)}'}"


def headline(found: Compared) -> str:
    if found.unseen:
        return "There are no observations yet. Enter each group's results to compare them."
    advice, groups = found.verdict
    what = found.kind.what(found.recipe)
    names = [found.spoken(place) for place in found.shown if place in groups]
    if found.claims and not found.directed:
        return f"{_opening(found, groups[0])} really has {_ahead(found)}."
    if found.claims:
        return f"Choose {names[0]}: it really has {_ahead(found)}."
    if advice == "negligible":
        return f"Either will do: any difference in {what} between {listed(names)} is too small to matter."
    if advice == "either" and not found.directed:
        return f"No clear difference in {what} between {listed(names, _MOST_NAMED)}, and any that there is looks small."
    if advice == "either":
        which = "Either" if len(found.names) == 2 else _any_of(names)
        return f"No clear winner on {what}. {which} will do: {_risk(found, found.lead.leader)}."
    if abs(found.lead.chance - 0.5) < _LEVEL_PEGGING:
        return f"Too early to tell: no group is ahead on {what} yet."
    return f"Too early to tell: {names[0]} has {_ahead(found)} so far, but that could be luck."


def _opening(found: Compared, place: int) -> str:
    """A name that starts a sentence. The user's own spelling is kept."""
    spoken = found.spoken(place)
    return spoken if spoken[0] == found.names[place][0] else capitalised(spoken)


def _any_of(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} or {names[-1]}" if len(names) <= _MOST_NAMED else f"Any of {len(names)} groups"


def _effect_and_region(effect: str, summary: Summary) -> tuple[str, str]:
    median = summary.median if abs(summary.median) > summary.spread / 1000 else 0.0
    middle = f"{'+' if median > 0 else ''}{summary.roughly(median)}"
    region = " or ".join(" to ".join(map(summary.roughly, part)) for part in summary.region)
    return (middle, region) if effect == "lift" else (in_points(middle), region.replace("%", ""))


def write_effect(effect: str, summary: Summary) -> str:
    """The estimate with its interval, such as "+12% (−3% to 29%)"."""
    middle, region = _effect_and_region(effect, summary)
    return f"{middle} ({region})"


def detail(found: Compared) -> str:
    if found.unseen:
        return "What you see is your prior."
    reasons = {"better": _why_better, "either": _why_either, "negligible": _why_negligible, "early": _why_early}
    sentences = [reasons[found.verdict.advice](found)]
    if not found.directed and found.verdict.advice != "negligible":
        first, second = (each.lower() for each in found.kind.directions)
        sentences.append(f"Which to prefer depends on whether {first} or {second} is better.")
    return " ".join(filter(None, [*sentences, found.problem.groups[0].observed.note]))


def _tolerance(found: Compared) -> str:
    whose, digits = ("the default", 2) if TOLERANCE.read(found.recipe) is None else ("your", 12)
    size = in_points(found.kind.unit.exact(found.tolerance, digits))
    return f"{whose} tolerance of {amount(size, found.measured_in)}"


def _why_better(found: Compared) -> str:
    rival = found.spoken(found.lead.rival)
    if found.race.expected_loss[found.lead.rival] <= found.tolerance:
        return f"The gap is real but small: {rival} is within {_tolerance(found)}."
    gap = "Its lead over" if found.directed else "The gap to"
    return f"{gap} {rival} is unlikely to be luck, however often you have looked."


def _why_either(found: Compared) -> str:
    if not found.directed:
        return f"Each is expected to fall short of the highest by less than {_tolerance(found)}."
    return f"The expected loss with each is within {_tolerance(found)}."


def _why_negligible(found: Compared) -> str:
    return f"The chance of that is {chance(found.p_rope(found.challenger) or 0)}."


def _why_early(found: Compared) -> str:
    leader = found.lead.leader
    loss = found.race.expected_loss[leader]
    if not np.isfinite(loss):
        return "Some group has too few values to put a limit on the loss."
    within = "within" if loss <= found.tolerance else "more than"
    risk = f"If you must pick now, {_risk(found, leader)}, which is {within} {_tolerance(found)}."
    advice = risk if found.directed else ""
    return f"{_standing(found)} {advice}".strip()


def _standing(found: Compared) -> str:
    """Of a leader that is no winner yet."""
    rival = found.spoken(found.lead.rival)
    ahead = "ahead of" if found.directed else "above"
    if found.lead.rival != found.baseline and found.beats_baseline:
        return f"It is clearly {ahead} {found.spoken(found.baseline)}, but not clearly {ahead} {rival}."
    if found.lead.chance > (1 + found.interval) / 2:
        return f"It is probably {ahead} {rival}, but gaps of this size often fade."
    level = abs(found.lead.chance - 0.5) < _LEVEL_PEGGING
    return "" if level or len(found.names) == 2 else f"Next comes {rival}."


def key_figures(found: Compared) -> list[KeyFigure]:
    leader = found.race.order[0]
    summary = found.summary(found.effect, found.challenger)
    effect, region = (priced(each, found.measured_in) for each in _effect_and_region(found.effect, summary))
    label = " vs ".join(found.spoken(place, LONGEST_IN_A_TILE) for place in (found.challenger, found.baseline))
    best = f"Chance {found.spoken(leader, LONGEST_IN_A_TILE)} is {found.degrees.best}"
    lead = f"Over {found.spoken(found.lead.rival, LONGEST_IN_A_TILE)}"
    luck = [] if found.unseen else [KeyFigure(LUCK, capitalised(chance(found.luck)), _LUCK_TIP, lead)]
    return [
        KeyFigure(best, capitalised(chance(found.race.p_best[leader])), best_tip(found), "If they differ at all"),
        *luck,
        KeyFigure(label, effect, f"{_EFFECT_TIPS[found.effect]} {summary.interval_tip}", summary.labelled(region)),
    ]


def offers(found: Compared) -> list[Offer]:
    """Both directions while neither is known, and the other one where it was read from the outcome's name."""
    if found.unseen or direction.is_stated(found.recipe):
        return []
    both = [
        Offer(f"{word} is better", partial(HIGHER_IS_BETTER.write, found.recipe, higher))
        for word, higher in zip(found.kind.directions, (True, False), strict=True)
    ]
    return both[1:] if found.directed else both


def warnings(found: Compared) -> list[Notice]:
    outgrown = outgrown_notices(found.recipe, found.problem.defaults)
    return [*_uneven(found), *(outgrown or _borrowing(found))]


def _uneven(found: Compared) -> list[Notice]:
    recipe = found.recipe
    sizes = [found.kind.size(group) for group in found.problem.groups]
    shares = SPLIT.shares(recipe, found.names, EQUAL_SPLIT if found.kind.randomised else ANY_SPLIT)
    if shares is None or fits_split(sizes, shares):
        return []
    sizes = unit_counts(found.problem.split) or sizes  # it is users who are shared out, however often they come back
    if fits_split(sizes, shares):
        return []
    return [uneven_split_notice(recipe, found.names, sizes, shares)]


def _borrowing(found: Compared) -> list[Notice]:
    """Tells where the default prior, not the data, decides the size of a purchase."""
    thin = [group for group in found.problem.groups if group.default and has_few_purchases(group)]
    if not thin:
        return []
    text = (
        f"There are too few purchases in {listed([group.name for group in thin])} to show their size, so it leans on "
        f"the default prior, of about {plain(thin[0].parts[1].prior.mean or 0, 3)}."
    )
    return [Notice(text)]
