"""The Groups tab: a forest plot of an indexed quantity."""

import math
from collections.abc import Sequence

import numpy as np

from engine.analyses.custom.fit import Estimated
from engine.contract.finding import Control, Page, Picks, Toggle
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, Points, Role, Segments, Values
from engine.views.paging import one_of

GROUPS = "Groups"
_NAMED = 16  # rows whose names all fit in the smallest window
_ALL = "All"


def _shortest(ranked: Values, mass: float) -> tuple[Values, Values]:
    """For each row of sorted draws, the shortest interval that holds this much of them."""
    inside = math.ceil(mass * ranked.shape[1])
    with np.errstate(invalid="ignore"):
        first = np.argmin(ranked[:, inside - 1 :] - ranked[:, : ranked.shape[1] - inside + 1], axis=1)
    rows = np.arange(len(ranked))
    return ranked[rows, first], ranked[rows, first + inside - 1]


def _few(found: Estimated, names: Sequence[str]) -> tuple[Values, Values, Values, Values]:
    """As the table has them: the row, start and end of each part of an interval, and each row's median."""
    summaries = [found.summary(name) for name in names]
    rows, low, high = np.array([(row, *part) for row, each in enumerate(summaries) for part in each.region]).T
    return rows, low, high, np.array([each.median for each in summaries])


def _panel(found: Estimated, family: str, names: Sequence[str], ranked: Values) -> Panel:
    places, few = np.arange(len(names), dtype=float), len(names) <= _NAMED
    if few:
        rows, low, high, middle = _few(found, names)
    else:
        rows, (low, high), middle = places, _shortest(ranked, found.interval), ranked[:, ranked.shape[1] // 2]
    opacity = 0.8 if few else min(max(150 / len(names), 0.03), 0.5)  # lines that share a pixel add up
    marks: list[Mark] = [Segments("intervals", low, rows, high, rows, 2.5 if few else 1, opacity=opacity)]
    if len(names) <= 2000:
        marks.append(Points("medians", middle, places, 8 if few else 4 if len(names) < 100 else 2))
    else:
        marks.append(Curve("medians", middle, places, thin=True, role=Role.POSTERIOR))

    def readout(_: float, y: float) -> str:
        summary = found.summary(names[min(max(round(y), 0), len(names) - 1)])
        return f"{summary.quantity.label}\n{summary.write(summary.median)} ({summary.write_region()})"

    ends = np.concatenate([low, high])
    ends = ends[np.isfinite(ends)] if np.isfinite(ends).any() else np.zeros(1)
    across = Axis.around(ends.min(), ends.max(), family, found.quantities[names[0]].unit)
    labels = [name[len(family) + 1 : -1] for name in names]
    room = 0.6 + len(names) / 100
    return Panel(across, Axis(len(names) - 1 + room, -room, categories=labels), marks, readout=readout)


def forest_page(found: Estimated, picks: Picks) -> Page:
    families = list(found.model.families)
    family = one_of("family", "Quantity", families, picks, found.main_family)
    members, by_size = found.model.families[family.value], bool(picks.get("sorted", True))
    ranked = np.sort([found.sample[name] for name in members], axis=1)
    order = np.argsort(-ranked[:, ranked.shape[1] // 2], kind="stable") if by_size else np.arange(len(members))
    controls: list[Control] = [family] if len(families) > 1 else []
    if len(members) > _NAMED:
        starts = range(0, len(members), _NAMED)
        pages = {f"{start + 1:,} to {min(start + _NAMED, len(members)):,}": start for start in starts}
        controls.append(page := one_of("rows", "Show", [_ALL, *pages], picks))
        order = order if page.value == _ALL else order[pages[page.value] :][:_NAMED]
    panel = _panel(found, family.value, [members[at] for at in order], ranked[order])
    level = found.summary(members[0]).interval_name
    description = f"The median and {level} of {family.value} for each {found.indexes[family.value]}."
    caption = f"{description} Where two lines overlap much, their order is uncertain."
    return Page(Figure([panel], description), None, caption, [*controls, Toggle("sorted", "Highest first", by_size)])
