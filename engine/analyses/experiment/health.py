"""Whether the experiment itself was sound: its checks, its warnings and the Health tab."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from engine.analyses.experiment.enrolment import CHANGING_SPLIT
from engine.analyses.experiment.fit import Readout
from engine.analyses.experiment.inputs import ADJUST_FOR, SEGMENTS
from engine.analyses.experiment.measuring import LARGEST, Measured
from engine.analyses.experiment.metrics import Metric
from engine.analyses.experiment.sentences import saving_words
from engine.contract.assumptions import OUTLIERS, PAIRS, UNEVEN_SPLIT, Check, Seen
from engine.contract.finding import Notice, Offer, Page, Picks
from engine.contract.recipe import Recipe
from engine.contract.roles import names_in
from engine.decisions.verdict import fits_split
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, MarkRole, Points
from engine.figures.sheet import Heading, RowLook, Sheet, Tone
from engine.inputs.arms import SPLIT
from engine.observations.departures.uneven_split import uneven_split_notice, worst_share
from engine.tables.derived import first_rows
from engine.tables.notation import folded
from engine.views.forest import MOST_ROWS, Forest, ForestRow
from engine.wording.chances import quoted
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import PERCENT, WHOLE

_DOMINANT = 0.25  # of a metric, held by the largest few units
_LOPSIDED = 0.28  # the smallest share, below which a split such as 95/5 is likelier to be meant than to be a fault
_VERDICTS: dict[Tone, str] = {"good": "Fine", "unsure": "Take care", "bad": "Failed", "neutral": "Not checked"}

Line = tuple[str, str, Tone]  # of the Health tab: what was checked, what was found, and how that stands


def checks(found: Readout) -> list[Check]:
    return [*_split_checks(found), *_crossing_checks(found), *found.enrolment.checks, _outliers_check(found)]


def _split_checks(found: Readout) -> Iterator[Check]:
    if found.shares is None:
        return
    sizes = found.enrolment.assigned
    says = "Each variant's share is within chance of what was intended."
    if found.split_fails:
        says = f"The split is off: {worst_share(found.names, sizes, found.shares)}."
    cleared = f"the split is {'even' if len(set(found.shares)) == 1 else 'as intended'}"
    seen = Seen.YES if found.split_fails else Seen.NO
    picture = partial(_split_picture, found.names, sizes, found.shares)
    yield Check(UNEVEN_SPLIT, seen, says, "a failed split", "", picture, cleared=cleared)


def _split_picture(names: Sequence[str], sizes: Sequence[float], shares: Sequence[float]) -> Figure:
    intended = (np.array(shares) / sum(shares))[:MOST_ROWS]
    reach = special.ndtri(0.9995) * np.sqrt(intended * (1 - intended) / sum(sizes))
    rows = [
        ForestRow.between(name, share - own, share, share + own, PERCENT)._replace(role=MarkRole.PRIOR, hollow=True)
        for name, share, own in zip(names, intended, reach, strict=False)
    ]
    seen = np.array(sizes[:MOST_ROWS]) / sum(sizes)
    dots = Points("seen", seen, np.arange(len(rows), dtype=float), 8, role=MarkRole.DATA)
    panel = Forest("", PERCENT, tabulated=True).panel(rows, [dots], seen.tolist())
    return Figure([panel], "A full dot is the share seen. Chance would all but always leave it on its line.")


def _crossing_words(found: Readout) -> str:
    crossed = found.enrolment.crossed
    share = PERCENT.exact(crossed / (crossed + sum(found.enrolment.assigned)), 2)
    return f"{found.enrolment.noun.counted(crossed)} ({share}) saw more than one variant"


def _crossing_checks(found: Readout) -> Iterator[Check]:
    """A few such units are left out, and counted with the rows."""
    if found.too_many_crossed:
        yield Check(PAIRS, Seen.YES, f"{_crossing_words(found)}.", f"{found.enrolment.noun.many} in two variants", "")


def _wild_rows(found: Readout, measured: Measured) -> str:
    """Such as "user u17" or "rows 4 and 90"."""
    enrolment = found.enrolment
    table = enrolment.roles.table
    first = measured.once("wild rows", lambda: first_rows(enrolment.groups.codes, enrolment.groups.size)[measured.wild])
    rows = enrolment.rows[first].tolist()
    names = [table.column(enrolment.unit).cell(row) if enrolment.unit else str(table.row_number(row)) for row in rows]
    return f"{enrolment.noun.many if rows[1:] else enrolment.noun.one} {listed(names, 4)}"


def _outliers_check(found: Readout) -> Check:
    noun = found.enrolment.noun
    wild = [metric for metric in found.metrics if len(found.measured(metric).wild)]
    parts = [f"{_wild_rows(found, found.measured(metric))} in {metric.words}" for metric in wild]
    says = f"No {noun.one} stands alone, far from the others, in any metric."
    if wild:
        says = f"Far from all the others: {'; '.join(parts)}. Check for a robot, a test account or a typing error."
    brief = f"wild values in {listed([metric.words for metric in wild], 3)}" if wild else "wild values"
    remedy = f"{noun.many} too far out for a normal, lognormal or power-law tail were left out of that metric"
    shown = next(iter([*wild, *(each for each in found.metrics if not found.measured(each).shape.yes_no)]), None)
    picture = partial(_largest_picture, found, shown)
    check = Check(OUTLIERS, Seen.YES if wild else Seen.NO, says, brief, remedy, picture)
    return replace(check, allowed=found.problem.design.policy.allows(check))


def _largest_picture(found: Readout, metric: Metric | None) -> Figure | None:
    if metric is None or not len(sizes := found.measured(metric).largest):
        return None
    bars = Bars("largest", np.arange(1.0, len(sizes) + 1), sizes, role=MarkRole.DATA)
    panel = Panel(Axis(0.4, len(sizes) + 0.6, unit=WHOLE), Axis(0, sizes[0] * 1.1), [bars])
    return Figure([panel], f"The largest {found.enrolment.noun.many} in {metric.words}.")


def withholding(found: Readout) -> tuple[str, str]:
    """The headline and its detail, in place of advice."""
    many = found.enrolment.noun.many
    if found.too_many_crossed:
        return (
            f"No advice: {_crossing_words(found)}.",
            f"Those that are left are no fair sample. If {many} were meant to see several, use Compare groups.",
        )
    if found.split_fails:
        return (
            f"No advice: the {many} were not split as intended.",
            "Find out why before trusting any lift below. Whatever upset the split could also have caused the lift.",
        )
    return "No advice: the variants did not run at the same time.", "Any change over time would pass for theirs."


def warnings(found: Readout) -> list[Notice]:
    return [*_split_notices(found), *_trait_notices(found), *_metric_notices(found)]


def _split_notices(found: Readout) -> Iterator[Notice]:
    if not found.split_fails or found.shares is None:
        return
    sizes = found.enrolment.assigned
    notice = uneven_split_notice(found.recipe, found.names, sizes, found.shares)
    step = 5 if min(sizes) < _LOPSIDED * sum(sizes) else 10
    rounded = [step * round(100 / step * size / sum(sizes)) for size in sizes]
    if min(rounded) > 0 and sum(rounded) == 100 and fits_split(sizes, rounded):
        split = "/".join(map(str, rounded))
        notice = notice._replace(offer=Offer(f"It was meant to be {split}", partial(SPLIT.write, found.recipe, split)))
    yield notice


def _without(recipe: Recipe, role: str, column: str) -> Recipe:
    kept = [name for name in names_in(recipe.columns.get(role)) if folded(name) != folded(column)]
    return recipe.with_value("columns", role, kept)


def _trait_notices(found: Readout) -> Iterator[Notice]:
    doubt = "Either the variants changed it, or they were not assigned at random."
    for adjuster in found.problem.design.adjusters:
        if adjuster.fault:
            text = f"{quoted(adjuster.column)} {adjuster.fault}, so it was not adjusted for."
            offer = Offer("Leave it out", partial(_without, found.recipe, ADJUST_FOR.key, adjuster.column))
            yield Notice(f"{text} {doubt}" if adjuster.uneven else text, offer)
    for segments in found.problem.segments:
        name = quoted(segments.column)
        offer = Offer("Leave it out", partial(_without, found.recipe, SEGMENTS.key, segments.column))
        if segments.fault:
            yield Notice(f"{name} {segments.fault}, so it was not used for segments.", offer)
        elif segments.uneven:
            yield Notice(
                f"The mix of {name} differs between the variants, so its segments prove nothing. {doubt}", offer
            )


def _dominated(measured: Measured) -> bool:
    return (measured.top_share or 0) > _DOMINANT


def _metric_notices(found: Readout) -> Iterator[Notice]:
    many = found.enrolment.noun.many
    if uneven := [metric.words for metric in found.metrics if found.measured(metric).missing_unevenly]:
        yield Notice(
            f"In some variants more {many} have no value for {listed(uneven, 3)}, so those that have one may not be "
            "alike. If a blank means none, write 0."
        )
    if dominated := [metric.words for metric in found.metrics if _dominated(found.measured(metric))]:
        yield Notice(
            f"Just {LARGEST} {many} hold over a quarter of {listed(dominated, 3)}, so a few more like them could "
            "change the result."
        )


def _split_lines(found: Readout) -> Iterator[Line]:
    enrolment = found.enrolment
    shares = found.shares
    for arm in (found.control, *found.others):
        size = enrolment.assigned[arm]
        text = f"{enrolment.noun.counted(size)}, or {PERCENT.exact(size / sum(enrolment.assigned), 3)}"
        if shares is None:
            yield found.names[arm], text, "neutral"
        else:
            intended = PERCENT.exact(shares[arm] / sum(shares), 3)
            yield found.names[arm], f"{text}, of an intended {intended}", "bad" if found.split_fails else "good"
    if enrolment.crossed:
        yield "In two variants", f"{_crossing_words(found)}: left out", "bad" if found.too_many_crossed else "unsure"
    elif enrolment.unit:
        yield "In two variants", f"Each {enrolment.noun.one} saw only one", "good"
    for check in enrolment.checks:
        if check.departure is CHANGING_SPLIT:
            changed = "The split changed, which is allowed for" if check.allowed else "The split changed"
            tone: Tone = "good" if check.seen is Seen.NO else "unsure" if check.allowed else "bad"
            yield "Over time", "The split held steady" if check.seen is Seen.NO else changed, tone


def _trait_lines(found: Readout) -> Iterator[Line]:
    saving = saving_words(found)
    for column, _, fault, _ in found.problem.design.adjusters:
        text = f"Alike in all variants. Adjusting {saving or f'adds little for {found.primary.words}'}"
        yield capitalised(found.words(column)), capitalised(fault or text), "unsure" if fault else "good"
    for segments in found.problem.segments:
        fault = "its mix differs between the variants" if segments.uneven else segments.fault
        text = capitalised(fault or "the same mix in all variants")
        yield capitalised(found.words(segments.column)), text, "unsure" if fault else "good"


def _metric_lines(found: Readout) -> Iterator[Line]:
    noun = found.enrolment.noun
    for metric in found.metrics:
        measured = found.measured(metric)
        parts = []
        if len(measured.wild):
            fate = "left out" if len(measured.set_aside) else "kept"
            parts.append(f"{_wild_rows(found, measured)} {fate}, far from the rest")
        if measured.top_share is not None:
            parts.append(f"the largest {LARGEST} {noun.many} hold {PERCENT.exact(measured.top_share, 2)}")
        if missing := int(measured.missing.sum()):
            where = ", more in some variants" if measured.missing_unevenly else ""
            parts.append(f"no value for {noun.counted(missing)}{where}")
        if measured.blanks_are_zeros:
            parts.append("blanks count as 0")
        doubtful = len(measured.wild) or _dominated(measured) or measured.missing_unevenly
        text = capitalised("; ".join(parts) or f"every {noun.one} has a value, and none stands out")
        yield capitalised(metric.words), text, "unsure" if doubtful else "good"


def health_page(found: Readout, _: Picks) -> Page:
    sections = {"The split": _split_lines, "Known beforehand": _trait_lines, "Metrics": _metric_lines}
    rows: list[Sequence[str]] = []
    looks = []
    for title, lines in sections.items():
        if own := list(lines(found)):
            rows += [[title, "", ""], *([name, text, _VERDICTS[tone]] for name, text, tone in own)]
            looks += [RowLook(section=True), *(RowLook(tone) for _, _, tone in own)]
    headings = [Heading(text, numeric=False) for text in ("Check", "What was found", "Verdict")]
    return Page(sheet=Sheet(headings, rows, looks=looks, toned=[2]))
