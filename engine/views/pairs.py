"""Pair plots: the draws of one quantity against those of others, with divergences marked."""

from collections.abc import Mapping

import numpy as np

from engine.contract.finding import Page, Picks
from engine.contract.posterior import Quantity
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, MarkRole, Points, Values
from engine.mcmc.snapshot import Snapshot
from engine.views.paging import evenly, grid, one_of, some_of
from engine.wording.nouns import Noun
from engine.wording.numbers import plain

_PANELS = 6
_POINTS = 700
_MARKED = 300
_SUSPECTS = 30
_JITTER = 0.3


class _Cloud:
    """The same few draws of every quantity: first some of all, and then those that diverged."""

    def __init__(self, run: Snapshot) -> None:
        self._run = run
        total = run.divergent.size
        usual = np.linspace(0, total - 1, min(total, _POINTS)).astype(int)
        places = np.concatenate([usual, evenly(np.flatnonzero(run.divergent), _MARKED)])
        self.usual, self.diverged = slice(len(usual)), slice(len(usual), None)
        self._at = np.divmod(places, run.count)

    def values(self, name: str) -> Values:
        values: Values = self._run.draws(name)[self._at]
        return np.where(np.isfinite(values), values, np.nan)

    def spread_out(self, name: str) -> Values:
        """Whole numbers are shaken a little, or their draws would hide each other."""
        values = self.values(name)
        shake = np.random.default_rng(self._run.names.index(name)).uniform(-_JITTER, _JITTER, len(values))
        return values + shake * (name in self._run.discrete)

    def oddness(self, name: str) -> float:
        """How far into one tail the divergences lie, from 0 to a half."""
        values = self.values(name)
        usual, diverged = np.sort(values[self.usual]), values[self.diverged]
        ranks = (np.searchsorted(usual, diverged) + np.searchsorted(usual, diverged, "right")) / (2 * len(usual))
        return abs(float(ranks.mean()) - 0.5) if len(ranks) else 0.0


def _axis(values: Values, diverged: Values, quantity: Quantity, named: bool = True) -> Axis:
    """It holds every divergence, but not the few far draws of a very long tail."""
    least, left, right, most = np.quantile(values, [0, 0.01, 0.99, 1]) if len(values) else (0, 0, 1, 1)
    low = diverged.min(initial=max(least, 2 * left - right))
    high = diverged.max(initial=min(most, 2 * right - left))
    return Axis.around(low, high, quantity.label if named else "", quantity.unit)


def _panel(cloud: _Cloud, quantities: Mapping[str, Quantity], across: str, up: str, leftmost: bool) -> Panel:
    x, y = cloud.spread_out(across), cloud.spread_out(up)
    seen = ~np.isnan(x + y)

    def of(part: slice) -> tuple[Values, Values]:
        return x[part][seen[part]], y[part][seen[part]]

    marks: list[Mark] = [Points("draws", *of(cloud.usual), 4, opacity=0.35)]
    if seen[cloud.diverged].any():
        marks.append(Points("divergences", *of(cloud.diverged), 6, hollow=True, role=MarkRole.ALERT))
    with np.errstate(all="ignore"):
        link = np.ravel(np.corrcoef([cloud.values(name)[cloud.usual] for name in (across, up)]))[1]
    title = f"Correlation {plain(round(link, 1 if abs(link) < 0.9 else 2))}" if np.isfinite(link) else ""
    lost_x, lost_y = of(cloud.diverged)
    axes = _axis(x[seen], lost_x, quantities[across]), _axis(y[seen], lost_y, quantities[up], leftmost)
    return Panel(*axes, marks, title)


def pairs_page(run: Snapshot, quantities: Mapping[str, Quantity], picks: Picks) -> Page:
    cloud, names = _Cloud(run), list(quantities)
    suspect = max(names[:_SUSPECTS], key=cloud.oddness) if run.final else None
    up = one_of("up", "Of", names, picks, suspect)
    others, paging = some_of([name for name in names if name != up.value], picks, _PANELS)
    widths = grid(len(others))
    panels = [_panel(cloud, quantities, name, up.value, at % len(widths) == 0) for at, name in enumerate(others)]
    figure = Figure(panels, f"Draws of {quantities[up.value].label} against those of other quantities.", widths)
    lost = "No draw diverged."
    if run.divergences:
        count = Noun("divergence", "divergences").counted(run.divergences)
        lost = f"Red rings mark {'some of ' * (run.divergences > _MARKED)}the {count}, where the sampler failed."
    caption = f"Each dot is one draw. A thin, slanting cloud means that the two trade off against each other. {lost}"
    return Page(figure, caption=caption, controls=[up, *(pick._replace(label="against") for pick in paging)])
