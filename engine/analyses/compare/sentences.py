"""A comparison in words: what to do, why, and what to beware of."""

import numpy as np

from engine.analyses.compare.fit import Compared, in_points
from engine.analyses.compare.inputs import ANY_SPLIT, EQUAL_SPLIT, SPLIT
from engine.analyses.compare.revenue import has_few_purchases
from engine.contract.finding import KeyFigure, Notice, Offer
from engine.decisions.verdict import fits_split
from engine.inputs.scaled import outgrown_notices
from engine.views.summary import Summary
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import PERCENT, chance, plain

BEST_TIP = "The chance that this group's true value is better than that of every other."
LOSS_TIP = "How far this group falls short of the best one on average, counting 0 where it is itself the best."
ROPE_TIP = "The chance that the difference from the baseline lies in the range that you call too small to matter."
_EFFECT_TIPS = {
    "lift": "How much higher or lower it is than the baseline, as a share of the baseline.",
    "difference": "This group's value less the baseline's.",
}


def headline(found: Compared) -> str:
    advice, groups = found.verdict
    race = found.race
    names = listed([found.names[place] for place in groups])
    odds = chance(race.p_best[groups[0]])
    odds = f"{'an' if odds.startswith(('8', '11', '18')) else 'a'} {odds} chance of being best"
    if found.unseen:
        return "There are no observations yet. Enter each group's results to compare them."
    if found.claims:
        return f"Choose {names}: it has {odds}."
    if advice == "negligible":
        return f"Call it a tie between {names}: the difference is probably too small to matter."
    if advice == "tie":
        return f"Call it a tie between {names}: {'either' if len(groups) == 2 else 'each'} is safe to choose."
    lead = race.p_best[groups[0]] - np.delete(race.p_best, groups[0]).max()
    if abs(lead) < 0.01:
        return "Keep collecting: no group is ahead yet."
    return f"Keep collecting: {names} is {'ahead' if lead > 0 else 'the least risky'} so far, with {odds}."


def write_effect(found: Compared, effect: str, summary: Summary) -> str:
    """The estimate with its interval, such as "+12% (−3% to 29%)"."""
    median = summary.median if abs(summary.median) > summary.spread / 1000 else 0.0
    middle = f"{'+' if median > 0 else ''}{summary.roughly(median)}"
    region = " or ".join(" to ".join(map(summary.roughly, part)) for part in summary.region)
    return f"{middle} ({region})" if effect == "lift" else f"{in_points(middle)} ({region.replace('%', '')})"


def detail(found: Compared) -> str:
    if found.unseen:
        return "What you see is your prior."
    advice, groups = found.verdict
    limit = in_points(found.kind.unit.exact(found.tolerance))
    name = found.names[groups[0]]
    loss = found.race.expected_loss[groups[0]]
    reasons = {
        "choose": f"The expected loss with {name} is within your tolerance of {limit}.",
        "tie": f"The expected loss with each is within your tolerance of {limit}.",
        "negligible": f"The chance of that is {chance(found.p_rope(found.challenger) or 0)}.",
        "collect": f"The expected loss with {name} is still above your tolerance of {limit}.",
    }
    limitless = advice == "collect" and not np.isfinite(loss)
    reason = "Some group has too few values to put a limit on the loss." if limitless else reasons[advice]
    return " ".join(filter(None, [reason, found.problem.groups[0].observed.note]))


def key_figures(found: Compared) -> list[KeyFigure]:
    leader = found.race.order[0]
    summary = found.summary(found.effect, found.challenger)
    name = found.names[leader]
    effect = write_effect(found, found.effect, summary)
    return [
        KeyFigure(f"Chance {name} is best", capitalised(chance(found.race.p_best[leader])), BEST_TIP),
        KeyFigure(f"Expected loss with {name}", capitalised(found.loss(leader)), LOSS_TIP),
        KeyFigure(
            summary.quantity.label, effect, f"{_EFFECT_TIPS[found.effect]} In brackets is its {summary.interval_name}."
        ),
    ]


def warnings(found: Compared) -> list[Notice]:
    outgrown = outgrown_notices(found.recipe, found.problem.defaults)
    return [*_uneven(found), *(outgrown or _borrowing(found))]


def _uneven(found: Compared) -> list[Notice]:
    recipe = found.recipe
    sizes = [found.kind.size(group) for group in found.problem.groups]
    shares = SPLIT.shares(recipe, found.names, EQUAL_SPLIT if found.kind.randomised else ANY_SPLIT)
    if shares is None or fits_split(sizes, shares):
        return []
    worst = int(np.argmax(np.abs(np.array(sizes) / sum(sizes) - np.array(shares) / sum(shares))))
    got, meant = (PERCENT.exact(each[worst] / sum(each), 3) for each in (sizes, shares))
    text = (
        f"The group sizes do not fit the intended split: {found.names[worst]} has {got} of all, not {meant}. "
        "In an experiment that points to a fault in assigning or counting, which can bias the result."
    )
    return [Notice(text, Offer("The sizes were not planned", lambda: SPLIT.write(recipe, ANY_SPLIT)))]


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
