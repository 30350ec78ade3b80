"""What to do about each variant of an experiment."""

from collections.abc import Sequence

from engine.analyses.experiment.fit import Readout, SegmentDifference
from engine.analyses.experiment.sentences import who
from engine.wording.nouns import listed

_MOST_NAMED = 4


def _worst_hit(found: Readout, arms: Sequence[int]) -> list[SegmentDifference]:
    """The segments in which these arms do clear harm, unlike in the rest."""
    hit = []
    for each in found.differences:
        effect = found.effect_in(each.metric, each.variation, each.variation.odd_one)
        harms = each.metric.is_judged and effect.excludes_zero and not each.metric.welcomes(effect.estimate)
        if each.arm in arms and harms:
            hit.append(each)
    return hit


def advice(found: Readout) -> str:
    def names(arms: Sequence[int]) -> str:
        return listed([found.spoken(arm) for arm in arms], _MOST_NAMED)

    winners, harmful, unclear, flat = (found.advised(each) for each in ("ship", "stop", "wait", "flat"))
    steps = []
    if winners:
        steps.append(f"Roll out {names(winners[:1])}, and keep watching the same metrics.")
    if harmful:
        steps.append(f"Stop showing {names(harmful)}, and find the cause of the harm before you try again.")
        steps += [f"Look first at {who(found, each)}." for each in _worst_hit(found, harmful)[:1]]
    if unclear and not winners:
        steps.append(f"To settle {names(unclear)}, keep the experiment running, if the answer is worth the wait.")
    if flat and not winners:
        steps.append(f"End the test of {names(flat)}, and decide on other grounds, such as cost.")
    return " ".join(steps)
