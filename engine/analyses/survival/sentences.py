"""A fitted survival model in words."""

from engine.analyses.survival.fit import Lifetimes
from engine.analyses.survival.inputs import SHAPE
from engine.contract.finding import Notice
from engine.wording.chances import quoted
from engine.wording.nouns import listed
from engine.wording.numbers import chance


def sentences(found: Lifetimes, grouped_by: str) -> tuple[str, str]:
    base = found.baseline
    shape = found.run.draws(SHAPE.key)
    time = quoted(found.column, 30)
    rising = float((shape > 1).mean())
    ageing = "It is not clear whether the risk of ending rises or falls with age."
    if abs(2 * rising - 1) >= found.interval:
        ageing = f"The risk of ending {'rises' if rising > 0.5 else 'falls'} with age."
    if not any(group.events.any() for group in found.groups):
        ageing = ""
    if not found.others:
        return f"Half last beyond {found.median(base).about} in {time}, {found.median(base).likely}.", ageing
    other = found.others[0]
    longer = float((found.run.draws(other.own("hazard_ratio")) < 1).mean())
    first, second = (other, base) if longer > 0.5 else (base, other)
    sure = max(longer, 1 - longer)
    names = (quoted(first.name, 30), quoted(second.name, 30))
    medians = f"the median of {time} is {found.median(first).about}, against {found.median(second).about}"
    if 2 * sure - 1 >= found.interval:
        headline = f"{names[0]} lasts longer than {names[1]}: {medians}."
    else:
        headline = f"{names[0]} may last longer than {names[1]}, but that is not settled: {medians}."
    among = f" Of all the groups, {quoted(other.name, 30)} differs most surely from {quoted(base.name, 30)}."
    if len(found.others) == 1:
        among = ""
    headline = f"By {quoted(grouped_by, 30)}, {headline}"
    return headline, f"The chance that it lasts longer is {chance(sure)}.{among} {ageing}"


def cautions(found: Lifetimes) -> list[Notice]:
    idle = [quoted(group.name or found.column) for group in found.groups if not group.events.any()]
    early = [
        quoted(group.name or found.column)
        for group in found.groups
        if found.run.final and group.events.any() and found.median(group).median > 1.5 * group.times.max()
    ]
    texts = {
        "No column says which rows have ended, so all count as ended.": found.recipe.columns.get("event") == "",
        f"Nothing has ended yet in {listed(idle)}. The data give only a lower limit there, and the rest comes from "
        "the prior. State a range for the median time that you believe, or wait for events.": idle,
        f"The median time of {listed(early)} lies well beyond the longest time observed. It rests on the Weibull "
        "shape carrying on.": early,
    }
    return [Notice(text) for text, names in texts.items() if names]
