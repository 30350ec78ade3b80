"""The Forest and Shrinkage tabs of a ranking."""

import numpy as np
from numpy.typing import NDArray

from engine.analyses.ranking.standings import SIDE_MARKS, Standings
from engine.contract.finding import ALONE, Page, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, MarkRole, Points, Rule, Segments
from engine.views.forest import Forest, ForestRow
from engine.views.paging import page_of
from engine.wording.chances import shortened
from engine.wording.nouns import capitalised

_FOREST_ROWS = 10  # what fits beneath the key figures
_ROWS_ALONE = 18
_MOST_DOTS = 400
_NAMED = 4  # of those that move furthest


def _row(s: Standings, group: int) -> ForestRow:
    few = bool(s.few[group])
    name = f"{s.groups.names[group]} *" if few else s.groups.names[group]
    low, middle, high = s.bounds[:, group].tolist()
    note = f"Rank {s.ranks[group]:,}\nSeen: {s.seen(group)}"
    name += SIDE_MARKS[s.sides[group]]
    row = ForestRow.between(name, low, middle, high, s.words.unit)
    return row._replace(note=note, hollow=few, role=MarkRole.PRIOR if few else MarkRole.POSTERIOR)


def _overall(s: Standings, vertical: bool) -> Rule:
    label = f"Overall {s.overall}"
    return Rule("overall", s.groups.overall, vertical, role=MarkRole.GUIDE, label=label)


def _most_telling(s: Standings) -> NDArray[np.intp]:
    """In order of rank: the first, the surest of those that stand out on each side, and then both ends."""
    surest = [s.standing_out(side)[: _ROWS_ALONE // 3] for side in (1, -1)]
    inwards = np.column_stack([s.order, s.order[::-1]]).ravel()[:_ROWS_ALONE]
    wanted = list(dict.fromkeys(np.concatenate([s.order[:1], *surest, inwards]).tolist()))
    return s.order[np.isin(s.order, wanted[:_ROWS_ALONE])]


def forest(s: Standings, picks: Picks) -> Page:
    places, controls = page_of(len(s.order), picks, _FOREST_ROWS)
    shown = s.order[places]
    left_out = []
    if picks.get(ALONE) and places.start == 0:
        shown, controls = _most_telling(s), []
        if len(shown) < len(s.order):
            left_out = [f"These are {len(shown)} of {len(s.order):,}: both ends, and those that stand out most surely."]
    scores = s.scores[shown]
    levels = np.arange(len(shown), dtype=float)
    ticks = Segments("scores", scores, levels - 0.28, scores, levels + 0.28, 2.5, role=MarkRole.DATA)
    by_a_bound = s.quantile != 0.5
    scale = Forest(capitalised(s.words.rate), s.words.unit, references=[_overall(s, True)])
    panel = scale.panel([_row(s, group) for group in shown], [ticks] if by_a_bound else [], [*scores, s.groups.overall])
    description = f"Each {s.words.group.one}'s estimate and {s.interval_name}."
    if by_a_bound:
        description += f" The upright tick is its {s.percentile}."
    return Page(Figure([panel], description), None, " ".join([description, *left_out, *s.footnotes(shown)]), controls)


def shrinkage(s: Standings, _: Picks) -> Page:
    by_size = np.argsort(s.sizes, kind="stable")[np.count_nonzero(s.sizes == 0) :]
    shown = by_size[np.unique(np.linspace(0, len(by_size) - 1, _MOST_DOTS).round().astype(int))]
    sizes = np.log10(s.sizes[shown])
    raw = s.raw[shown]
    estimates = s.bounds[1, shown]
    dot = 8 if len(shown) < 60 else 5
    marks: list[Mark] = [
        _overall(s, False),
        Segments("moves", sizes, raw, sizes, estimates, 1.2, role=MarkRole.FAINT),
        Points("raw", sizes, raw, dot, hollow=True, role=MarkRole.DATA),
        Points("estimates", sizes, estimates, dot),
    ]
    for at in np.argsort(-abs(raw - estimates), kind="stable")[:_NAMED]:
        name = shortened(s.groups.names[shown[at]], 24)
        marks.append(Points(f"named {len(marks)}", sizes[[at]], estimates[[at]], dot, label=name))
    x = Axis(
        np.floor(sizes[0]) - 0.05,
        max(sizes[-1], np.floor(sizes[0]) + 1) + 0.1,
        capitalised(s.words.size.many),
        powers=True,
    )
    heights = np.concatenate([raw, estimates])
    y = Axis.around(heights.min(), heights.max(), capitalised(s.words.rate), s.words.unit)

    def read(across: float, up: float) -> str:
        rise = np.minimum(np.abs(raw - up), np.abs(estimates - up)) / (y.high - y.low)
        row = _row(s, int(shown[np.hypot((sizes - across) / (x.high - x.low), rise).argmin()]))
        return f"{row.name}\n{row.numbers}\n{row.note}"

    caption = f"Each raw {s.words.ranked.noun} (ring) and the estimate that it becomes (dot). "
    caption += "The fewer the data, the further it moves."
    figure = Figure([Panel(x, y, marks, readout=read)], caption)
    if len(shown) < len(by_size):
        caption += f" Showing {len(shown):,} of {s.words.group.counted(len(by_size))}."
    return Page(figure, caption=caption)
