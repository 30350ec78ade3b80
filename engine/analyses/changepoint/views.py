"""The tabs of a change point."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.analyses.changepoint.sentences import ChangeWording
from engine.bases.series.views import changes_sheet, dots_averaged, level_panel, pattern_toggle, surprise_figure
from engine.beliefs.sampled import Sampled
from engine.contract.finding import ZOOM, Page, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, MarkRole, Values
from engine.views.density import density_panel, overlay_axis, overlay_panel
from engine.views.summary import Summary
from engine.wording.nouns import capitalised
from engine.wording.numbers import PERCENT, chance

_MOST_BARS = 200


def chances_panel(x: Axis, at: Values, chances: Values, when: Callable[[int], str], *, claimed: bool) -> Panel:
    """That the new level starts at each time. `when` names the time at an index."""
    width = max(float(np.diff(at).min(initial=(x.high - x.low) / 2)), (x.high - x.low) / 400)
    bins = np.arange(len(at))
    if len(at) > _MOST_BARS:
        width = float(np.ptp(at)) / _MOST_BARS
        bins = np.minimum(((at - at[0]) / width).astype(int), _MOST_BARS - 1)
    heights = np.bincount(bins, chances).astype(float)
    centers = at[0] + (np.arange(len(heights)) + 0.5) * width if len(at) > _MOST_BARS else at

    def read(place: float, _: float) -> str:
        nearest = bins[np.abs(at - place).argmin()]
        first, last = np.searchsorted(bins, [nearest, nearest + 1]) - [0, 1]
        times = f"{when(first)} to {when(last)}" if last > first else when(first)
        return f"{capitalised(times)}\nChance that the new level starts here: {chance(heights[nearest])}"

    bars = Bars("chances", centers, heights, 0.85 * width, role=MarkRole.POSTERIOR if claimed else MarkRole.PRIOR)
    title = "When the new level starts" + ("" if claimed else ", if there was a change")
    return Panel(x, Axis(0, heights.max() * 1.1, "Chance", PERCENT), [bars], title, read)


def levels_page(before: Summary, after: Summary, differences: Values, axis: str, lead: str) -> Page:
    """`lead` starts the caption, and says which step this is."""
    sides = [before.named("Before"), after.named("After")]
    both = overlay_panel(sides, overlay_axis(sides, axis, 0.005), "The two levels")
    difference = before.of(Sampled(differences))
    points = " Those are percentage points." if before.quantity.unit.percent else ""
    figure = Figure([both, density_panel(difference, "Size of the change")], "The levels and their difference.", (3, 2))
    caption = capitalised(f"{lead}the level changed by {difference.about}, {difference.likely}.{points}")
    return Page(figure, caption=caption)


def step_page(wording: ChangeWording, differences: Values) -> Page:
    series = wording.story.fitted.series
    at = series.calendar.at(series.times[wording.step.row])
    lead = f"At the strongest step, {at}, " if wording.stepped else "If there was a step, "
    return levels_page(wording.before, wording.after, differences, wording.story.speech.axis, lead)


def change_page(wording: ChangeWording, picks: Picks) -> Page:
    """Where there is one step, the chances of its date stand beneath the level."""
    story, interval = wording.story, wording.before.interval
    series, calendar = story.fitted.series, story.fitted.series.calendar
    toggles = pattern_toggle(story, picks)
    as_seen = bool(toggles and toggles[0].value)
    level = level_panel(story, interval, picks.get(ZOOM), as_seen=as_seen)
    figure = Figure([level], f"{story.speech.axis} over time, with the underlying level and its changes.")
    if [each.kind for each in wording.changes] == ["step"]:
        times = series.times[1:]
        dates = chances_panel(
            level.x, times, wording.step.chances[1:], lambda at: calendar.name(times[at]), claimed=True
        )
        figure = replace(figure, panels=[replace(level, x=replace(level.x, label="")), dates], heights=(5, 2))
    dots = f"Dots are {'averages of ' if dots_averaged(story, len(series)) > 1 else ''}{calendar.period.many}"
    taken_out = f", without {toggles[0].label.removeprefix('Show ')}" if toggles and not as_seen else ""
    shading = f"Shading is the {PERCENT.exact(interval)} range of the level."
    return Page(figure, caption=f"{dots}{taken_out}. {shading}", controls=toggles)


def list_page(wording: ChangeWording) -> Page:
    story = wording.story
    period = story.fitted.series.calendar.period
    if (sheet := changes_sheet(story)) is not None:
        return Page(
            sheet=sheet, caption="The latest come first. Untick one under Allow for to see the rows without it."
        )
    caption = f"No change or unusual {period.one} stands out. These are the latest, each against what was expected."
    return Page(surprise_figure(story, wording.before.interval), caption=caption)
