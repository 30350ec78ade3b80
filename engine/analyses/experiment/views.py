"""The Scorecard and Segments tabs: a table of changes that draws each one's range, and a forest plot for print."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.analyses.experiment.effects import Effect, level_words
from engine.analyses.experiment.fit import Readout, Score
from engine.analyses.experiment.metrics import GUARDRAIL, PRIMARY, SECONDARY, Metric
from engine.analyses.experiment.sentences import leading_difference
from engine.analyses.experiment.traits import Segmentation
from engine.contract.finding import Page, Pick, Picks
from engine.figures.figure import Figure
from engine.figures.marks import MarkRole
from engine.figures.sheet import Heading, Intervals, RowLook, Sheet, Tone
from engine.views.forest import Forest, ForestRow
from engine.views.paging import one_of
from engine.wording.nouns import capitalised
from engine.wording.numbers import LIFT, PERCENT

_SECTIONS = {PRIMARY: "Primary", SECONDARY: "Secondary", GUARDRAIL: "Guardrails"}
_ROLES: dict[Tone, MarkRole] = {
    "good": MarkRole.POSTERIOR,
    "bad": MarkRole.ALERT,
    "unsure": MarkRole.PRIOR,
    "neutral": MarkRole.PRIOR,
}
# Round lifts, the best first. The window shows as many as fit.
_TICKS = (
    0,
    1,
    -0.5,
    3,
    -0.75,
    9,
    -0.9,
    0.5,
    -0.25,
    0.25,
    -0.1,
    0.1,
    0.05,
    -0.05,
    0.02,
    -0.02,
    0.01,
    -0.01,
    0.002,
    -0.002,
)
_WIDEST = np.log(12)  # a ratio beyond this, either way, runs off the plot
_MOST_PRINTED = 24  # rows
_VERDICT_TIP = (
    "A gain or harm is named once the odds against luck are 10 to 1, allowing for how many were tried. "
    "That holds however often you look."
)


class ResultRow(NamedTuple):
    """One row: a block is a metric or a segment, with a line for each arm. `note` is about the whole block."""

    section: str
    block: str
    note: str
    arm: str
    effect: Effect
    tone: Tone
    verdict: str

    @property
    def may_be_luck(self) -> bool:
        return self.tone not in ("good", "bad") and self.verdict not in ("Higher", "Lower")


def _change(metric: Metric, estimate: float) -> tuple[Tone, str]:
    """The verdict on a change that is real."""
    if not metric.is_judged:
        return "neutral", "Higher" if estimate > 0 else "Lower"
    return ("good", "Gain") if metric.welcomes(estimate) else ("bad", "Harm")


def _verdict(found: Readout, score: Score) -> tuple[Tone, str]:
    result = score.result
    if found.withheld:
        return "neutral", "Withheld"
    if result.harm and result.waived and result.no_harm_that_matters:
        return "unsure", "Tolerable"
    if result.gain or result.harm:
        return _change(score.metric, score.effect.estimate)
    if result.no_gain_that_matters and result.no_harm_that_matters:
        return "neutral", "Too small"
    return "unsure", "May be luck" if score.effect.excludes_zero else "Not clear"


def scorecard_page(found: Readout, _: Picks) -> Page:
    lines = []
    for metric, scores in found.scores.items():
        measured = found.measured(metric)
        (base,) = level_words(measured, measured.levels, found.control)
        block = _SECTIONS[metric.role], capitalised(metric.words), base
        lines += [
            ResultRow(*block, found.names[arm], each.effect, *_verdict(found, each)) for arm, each in scores.items()
        ]
    caption = f"Each line is the {PERCENT.exact(found.interval)} range of the change. A hollow dot may be luck."
    if not all(line.effect.relative for line in lines):
        caption += " Where the control is near 0, a difference stands in for the lift."
    return _page(found, "Metric", "each metric", lines, caption)


def metric_pick(found: Readout, picks: Picks, usual: Metric) -> tuple[Metric, list[Pick]]:
    titled = {capitalised(metric.words): metric for metric in found.metrics}
    pick = one_of("metric", "Metric", list(titled), picks, capitalised(usual.words))
    return titled[pick.value], [pick] if len(titled) > 1 else []


def segments_page(found: Readout, picks: Picks) -> Page:
    if not found.segments:
        return Page(caption="Does it work better for some than for others? Choose Segments, under Look closer.")
    leading = leading_difference(found)
    metric, controls = metric_pick(found, picks, leading.metric if leading else found.primary)
    real = [each.segments for each in found.differences if each.metric == metric]
    titled = {capitalised(found.words(each.column)): each for each in found.segments}
    by = one_of("by", "By", list(titled), picks, capitalised(found.words([*real, *found.segments][0].column)))
    segments = titled[by.value]
    lines = [line for label in range(len(segments.names)) for line in _segment_lines(found, metric, segments, label)]
    caption = f"The effect does not clearly differ by {found.words(segments.column)}."
    if segments in real:
        caption = f"The effect really differs by {found.words(segments.column)}."
    elif segments.uneven or found.withheld:
        caption = "The variants are not alike here, so these changes prove nothing."
    controls += [by] if len(titled) > 1 else []
    if not lines:
        return Page(caption=f"Too few {found.enrolment.noun.many} have a value in each segment.", controls=controls)
    return _page(
        found,
        by.value,
        f"{metric.words}, by {by.value.lower()}",
        lines,
        f"{caption} Differences that chance explains are shrunk away.",
        controls,
    )


def _segment_lines(found: Readout, metric: Metric, segments: Segmentation, label: int) -> list[ResultRow]:
    measured = found.measured(metric)
    levels = measured.by_segment(segments)
    lines = []
    for arm in found.others:
        effect = found.effect_in(metric, found.variation(metric, arm, segments), label)
        if not np.isfinite(effect.estimate):
            continue
        tone: Tone = "neutral"
        verdict = "Alike"
        if any(each[:3] == (metric, arm, segments) for each in found.differences):
            tone, verdict = "unsure", "Not clear"
            if effect.excludes_zero:
                tone, verdict = _change(metric, effect.estimate)
        (base,) = level_words(measured, levels.part(label), found.control)
        lines.append(ResultRow("", segments.names[label], base, found.names[arm], effect, tone, verdict))
    return lines


def _page(
    found: Readout, title: str, subject: str, lines: Sequence[ResultRow], caption: str, controls: Sequence[Pick] = ()
) -> Page:
    """With several arms, the control's level is a note under the block's name. With one, it takes the arm's column."""
    several = len(found.others) > 1
    rows = []
    looks = []
    places = []
    for at, line in enumerate(lines):
        before = [(each.section, each.block) for each in lines[max(at - 2, 0) : at]]
        if line.section and (not before or before[-1][0] != line.section):
            rows.append([line.section, *[""] * 5])
            looks.append(RowLook(section=True))
        depth = before.count((line.section, line.block))
        effect = line.effect
        name = (line.block, f"Control: {line.note}", "")[depth]
        places.append(len(rows))
        rows.append(
            [name, line.arm if several else line.note, "", effect.signed(effect.estimate), effect.range, line.verdict]
        )
        looks.append(RowLook(line.tone, leads=not depth))
    headings = [
        Heading(title, numeric=False),
        Heading("Variant", numeric=False) if several else Heading("Control", "The level that was seen in the control."),
        Heading("", "The change from the control, as a share of the control's level.", numeric=False),
        Heading("Lift", "How much higher or lower it is than in the control."),
        Heading(f"{PERCENT.exact(found.interval)} range", "The change is as likely to be below this as above.", False),
        Heading("Verdict", _VERDICT_TIP, numeric=False),
    ]
    sheet = Sheet(headings, rows, intervals=_intervals(lines, places, len(rows)), looks=looks, toned=(3, 5))
    return Page(_forest(lines, subject, several=several), sheet, caption, controls, printed_only=True)


def _intervals(lines: Sequence[ResultRow], places: Sequence[int], count: int) -> Intervals:
    """Lifts share a logarithmic scale, on which a halving is as long as a doubling. A difference has no place on it.

    Where there are only differences, each metric's fill the width.
    """
    ends = np.array([line.effect[:3] for line in lines])
    relative = np.array([line.effect.relative for line in lines])
    if relative.any():
        ends = np.clip(np.log1p(np.where(relative[:, None], np.maximum(ends, -0.999), np.nan)), -_WIDEST, _WIDEST)
    else:
        metrics = np.array([id(line.effect.measured) for line in lines])
        ends = ends / [[np.abs(ends[metrics == metric]).max()] for metric in metrics]
    room = 0.04 * (max(np.nanmax(ends), 0) - min(np.nanmin(ends), 0))
    low, high = min(np.nanmin(ends), -room), max(np.nanmax(ends), room)
    shares = np.full((count, 3), np.nan)
    shares[list(places)] = (ends - low) / (high - low)
    hollow = np.zeros(count, bool)
    hollow[list(places)] = [line.may_be_luck for line in lines]
    ticks = [((np.log1p(lift) - low) / (high - low), lift) for lift in (_TICKS if relative.any() else _TICKS[:1])]
    scale = [
        (share, f"+{LIFT.exact(lift)}" if lift > 0 else LIFT.exact(lift) if lift else "0") for share, lift in ticks
    ]
    starts, middles, stops = shares.T
    return Intervals(
        2, starts, middles, stops, hollow, float(scale[0][0]), [tick for tick in scale if 0 <= tick[0] <= 1]
    )


def _forest(lines: Sequence[ResultRow], subject: str, *, several: bool) -> Figure | None:
    """None unless all the rows fit one scale and one page. The table is then printed alone."""
    relative = {line.effect.relative for line in lines}
    alike = relative == {True} or len({(line.effect.measured, line.effect.relative) for line in lines}) == 1
    if not alike or len(lines) > _MOST_PRINTED:
        return None
    rows = [
        ForestRow(
            f"{line.block}, {line.arm}" if several else line.block,
            line.effect.estimate,
            [(line.effect.low, line.effect.high)],
            f"{line.effect.signed(line.effect.estimate)} ({line.effect.range})  {line.verdict}",
            hollow=line.may_be_luck,
            role=_ROLES[line.tone],
        )
        for line in lines
    ]
    unit = LIFT if relative == {True} else lines[0].effect.measured.unit
    limits = (-1, float(np.exp(_WIDEST))) if relative == {True} else (-np.inf, np.inf)
    panel = Forest("Change from the control", unit, 0.0, limits=limits).panel(rows)
    return Figure([panel], f"The change from the control in {subject}.")
