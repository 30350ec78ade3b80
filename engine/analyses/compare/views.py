"""The Belief, Lift, Evidence and Groups tabs of a comparison."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analyses.compare.fit import Compared
from engine.analyses.compare.inputs import ROPE
from engine.analyses.compare.sentences import ROPE_TIP, best_tip, loss_tip, write_effect
from engine.contract.finding import Page, Pick, Picks
from engine.exact.default_factor import TTest
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, MarkRole, Rule
from engine.figures.sheet import Heading, Sheet
from engine.views.default_factor import default_verdict, robustness_panel
from engine.views.density import overlay_panel, plot_range
from engine.views.evidence import Null
from engine.views.forest import MOST_ROWS, Forest, ForestRow
from engine.views.summary import HDI_TIP, MEDIAN_TIP, Summary
from engine.wording.chances import shortened
from engine.wording.nouns import capitalised
from engine.wording.numbers import chance

_MOST_CURVES = 6  # more groups than this get a row each instead
_WIDEST = 8  # a belief this many times wider than most would squeeze them to spikes, so it runs off the plot
_TOLERANCE_TIP = "The chance that the difference is within your tolerance for loss, since you gave no other range."
_SHARED_NOISE = "The groups share much of their uncertainty, so curves can overlap though the difference is clear."
_EFFECTS = {"lift": "Lift (relative)", "difference": "Difference"}


def _range(summaries: Sequence[Summary], also: Sequence[float] = ()) -> tuple[float, float]:
    usual = sorted(summary.spread for summary in summaries)[(len(summaries) - 1) // 2]
    low, high = plot_range([each.quantity.belief for each in summaries if each.spread <= _WIDEST * usual])
    room = (high - low) * 0.05
    near = [at for at in (*also, *(each.median for each in summaries)) if abs(at - low) < _WIDEST * (high - low)]
    least, most = summaries[0].quantity.belief.support
    return max(min(low, min(near) - room), least), min(max(high, max(near) + room), most)


def _panel(summaries: Sequence[Summary], series: Sequence[int], x: Axis, same: Rule | None = None) -> Panel:
    """Each summary is labelled with its group's name, and keeps the group's colour."""
    rules = [same] if same else []
    if len(summaries) <= _MOST_CURVES:
        panel = overlay_panel(summaries, x, series=series)
        return replace(panel, marks=[*panel.marks, *rules])
    rows = [ForestRow.of(each, role=MarkRole.SERIES, series=k) for each, k in zip(summaries, series, strict=True)]
    null = same.position if same else None
    tabulated = same is not None or len(rows) > MOST_ROWS  # under Lift, or in the Groups tab
    return Forest(x.label, x.unit, null, rules, tabulated, limits=(x.low, x.high)).panel(rows)


def belief_page(found: Compared, _: Picks) -> Page:
    title = capitalised(found.label)
    chances = found.race.p_best
    best = found.degrees.best
    tag = best if found.directed else f"chance {best}"  # "highest: 4%" would read as a value
    summaries = [
        found.estimates[place].named(f"{shortened(found.names[place], 32)} ({tag}: {chance(chances[place])})")
        for place in found.shown
    ]
    panel = _panel(
        summaries, [found.colours[place] for place in found.shown], Axis(*_range(summaries), title, found.kind.unit)
    )
    description = f"{title}: the belief about each group, labelled with its chance of being {best}."
    caption = description if found.problem.blocks is None else _SHARED_NOISE
    return Page(Figure([panel], description), caption=caption)


def groups_page(found: Compared, _: Picks) -> Page:
    estimates = found.estimates
    headings = (
        Heading("Group", numeric=False),
        Heading("Seen", numeric=False),
        Heading("Estimate", MEDIAN_TIP),
        Heading(estimates[0].interval_name, HDI_TIP),
        Heading(capitalised(found.degrees.best), best_tip(found)),
        Heading(found.degrees.loss, loss_tip(found)),
    )
    rows = [
        [
            group.name,
            found.kind.seen(found.recipe, group),
            summary.write(summary.median),
            summary.write_region(),
            chance(found.race.p_best[place]),
            found.loss(place),
        ]
        for place, (group, summary) in enumerate(zip(found.problem.groups, estimates, strict=True))
    ]
    return Page(sheet=Sheet(headings, [rows[place] for place in found.shown]))


def lift_page(found: Compared, picks: Picks) -> Page:
    usual = "difference" if ROPE.read(found.recipe) else found.effect
    effect = next((key for key, words in _EFFECTS.items() if words == picks.get("effect")), usual)
    base = found.names[found.baseline]
    rope = ROPE.read(found.recipe) if effect == "difference" else None
    summaries = [
        Summary(found.quantities[found.key(effect, place)]._replace(label=found.names[place]), found.interval)
        for place in found.others
    ]
    points = ", in percentage points" if effect == "difference" and found.kind.unit.percent else ""
    title = f"Lift over {base}" if effect == "lift" else f"Difference from {base}{points}"
    x = Axis(*_range(summaries, [0.0, *(rope or ())]), title, summaries[0].quantity.unit)
    panel = _panel(
        summaries,
        [found.colours[place] for place in found.others],
        x,
        Rule("same", 0.0, role=MarkRole.GUIDE, label=f"Same as {base}"),
    )
    if rope:
        heights = np.full(2, panel.y.low), np.full(2, panel.y.high)
        band = Band(
            "rope", np.clip(rope, panel.x.low, panel.x.high), *heights, role=MarkRole.PRIOR, label="Too small to matter"
        )
        panel = replace(panel, marks=[band, *panel.marks])
    control = Pick("effect", "Show", _EFFECTS[effect], list(_EFFECTS.values()))
    caption = f"A hollow dot may be no different from {base}." if len(summaries) > _MOST_CURVES else ""
    return Page(Figure([panel], f"{title}: the belief for each other group."), _effects(found), caption, [control])


def _effects(found: Compared) -> Sheet:
    base = found.names[found.baseline]
    interval = found.estimates[0].interval_name
    rope = (stated := ROPE.read(found.recipe)) or (-found.tolerance, found.tolerance)
    headings = [
        Heading("Group", numeric=False),
        Heading("Difference", f"How far this group lies above {base}, with its {interval}."),
        Heading("Lift", f"The difference as a share of {base}, with its {interval}."),
        Heading(f"{found.degrees.beats} {base}", f"The chance that this group is {found.degrees.better} than {base}."),
        Heading("Too small to matter", ROPE_TIP if stated else _TOLERANCE_TIP),
    ]
    rows = [
        [
            found.names[place],
            *(write_effect(effect, found.summary(effect, place)) for effect in ("difference", "lift")),
            chance(found.race.p_beats[place]),
            chance(found.quantities[found.key("difference", place)].belief.between(*rope)),
        ]
        for place in found.others
    ]
    return Sheet(headings, rows)


def evidence_page(test: TTest, _: Picks) -> Page:
    null = Null(0.0, "0", "equal averages", "the averages are equal")
    caption = default_verdict(test, null)
    return Page(Figure([robustness_panel(test, null)], caption), caption=caption)
