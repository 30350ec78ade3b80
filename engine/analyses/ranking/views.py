"""The Forest and Shrinkage tabs of a ranking."""

import numpy as np

from engine.analyses.ranking.standings import Standings
from engine.contract.finding import Page, Pick, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, Points, Role, Rule, Segments
from engine.wording.nouns import capitalised

_FOREST_ROWS, _MOST_PAGES, _MOST_DOTS = 10, 40, 400
_LONGEST_NAME = 28


def short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _about(s: Standings, group: int) -> str:
    low, middle, high = (s.write(group, float(value)) for value in s.bounds[:, group])
    return f"{s.groups.names[group]}, rank {s.ranks[group]:,}\nSeen: {s.seen(group)}\n{middle} ({low} to {high})"


def _overall(s: Standings, vertical: bool) -> Rule:
    label = f"Overall {s.words.unit.exact(s.groups.overall, 3)}"
    return Rule("overall", s.groups.overall, vertical, role=Role.GUIDE, label=label)


def forest(s: Standings, picks: Picks) -> Page:
    """A page of ranks at a time. Of a long ranking, the pages at both ends are offered."""
    count = len(s.order)
    starts = list(range(0, count, _FOREST_ROWS))
    starts = starts if len(starts) <= _MOST_PAGES else starts[: _MOST_PAGES // 2] + starts[-_MOST_PAGES // 2 :]
    pages = {f"{start + 1:,} to {min(start + _FOREST_ROWS, count):,}": start for start in starts}
    title = picks["ranks"] if picks.get("ranks") in pages else next(iter(pages))
    shown = s.order[pages[title] : pages[title] + _FOREST_ROWS]
    (low, middle, high), rows, few = s.bounds[:, shown], np.arange(len(shown), dtype=float), s.few[shown]
    marks: list[Mark] = [_overall(s, True)]
    for key, chosen, role in (("enough", ~few, Role.POSTERIOR), ("few", few, Role.PRIOR)):
        at = rows[chosen]
        marks += [
            Segments(f"{key} intervals", low[chosen], at, high[chosen], at, 2.5, role=role),
            Points(f"{key} estimates", middle[chosen], at, 9, hollow=key == "few", role=role),
        ]
    scores = s.scores[shown]
    marks.append(Segments("scores", scores, rows - 0.28, scores, rows + 0.28, 2.5, role=Role.DATA))
    ends = [low.min(), high.max(), scores.min(), scores.max(), s.groups.overall]
    x = Axis.around(min(ends), max(ends), capitalised(s.words.rate), s.words.unit)
    y = Axis(len(shown) - 0.4, -1.2, categories=[short(s.groups.names[g]) + " *" * bool(s.few[g]) for g in shown])
    panel = Panel(x, y, marks, readout=lambda _, row: _about(s, int(shown[np.abs(rows - row).argmin()])))
    caption = f"Each {s.words.group.one}'s estimate and {s.interval_name}. The upright tick is its {s.percentile}."
    controls = [Pick("ranks", "Places", title, list(pages))] if len(pages) > 1 else []
    return Page(Figure([panel], caption), None, caption + " * Too little data to tell." * bool(few.any()), controls)


def shrinkage(s: Standings, _: Picks) -> Page:
    by_size = np.argsort(s.groups.sizes, kind="stable")[np.count_nonzero(s.groups.sizes == 0) :]
    shown = by_size[np.unique(np.linspace(0, len(by_size) - 1, _MOST_DOTS).round().astype(int))]
    sizes, raw, estimates = np.log10(s.groups.sizes[shown]), s.raw[shown], s.bounds[1, shown]
    dot = 8 if len(shown) < 60 else 5
    marks: list[Mark] = [
        _overall(s, False),
        Segments("moves", sizes, raw, sizes, estimates, 1.2, role=Role.FAINT),
        Points("raw", sizes, raw, dot, hollow=True, role=Role.DATA),
        Points("estimates", sizes, estimates, dot),
    ]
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
        return _about(s, int(shown[np.hypot((sizes - across) / (x.high - x.low), rise).argmin()]))

    caption = "Each raw rate (ring) and the estimate that it becomes (dot). The fewer the data, the further it moves."
    thinned = f" Showing {len(shown):,} of {s.words.group.counted(len(by_size))}." * (len(shown) < len(by_size))
    return Page(Figure([Panel(x, y, marks, readout=read)], caption), caption=caption + thinned)
