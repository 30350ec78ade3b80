"""What to do about a change. Where there is none, the guide to the analysis speaks."""

from collections.abc import Sequence

from engine.bases.series.incidents import Episode

LASTING = "Find out what happened at that time. Plan on the figures since then, and not on the average of them all."


def advice(changes: Sequence[Episode]) -> str:
    if not changes:
        return ""
    if all(each.kind == "spell" for each in changes):
        return "Find out what happened at that time. It has passed, so leave it out when you plan."
    return LASTING
