"""How well the chains mix: rank plots and autocorrelation."""

from collections.abc import Mapping

import numpy as np

from engine.contract.finding import Page, Picks
from engine.contract.posterior import Quantity
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Rule, Values
from engine.mcmc.mixing import autocorrelation, rank_noise, rank_shares
from engine.mcmc.snapshot import Snapshot
from engine.views.paging import grid, some_of
from engine.views.traces import CHAINS_DRAWN
from engine.wording.numbers import PERCENT, WHOLE

_PANELS = 6
_BINS = 20
_MOST_RANKED = 16_000  # draws of all chains together, taken evenly
_MOST_CORRELATED = 8000  # the latest draws of each chain
_LAGS = 40


def _chain_curves(x: Values, chains: Values) -> list[Mark]:
    lines = enumerate(chains[:CHAINS_DRAWN])
    return [Curve(f"chain {chain}", x, y, thin=True, role=MarkRole.SERIES, series=chain) for chain, y in lines]


def _rank_panel(draws: Values, title: str) -> Panel:
    draws = draws[:, :: -(-draws.size // _MOST_RANKED)]
    shares = rank_shares(draws, _BINS)
    even = 1 / _BINS
    noise = rank_noise(len(draws), draws.shape[1], _BINS)
    band = Band("chance", np.array([0.0, 1]), np.full(2, even - noise), np.full(2, even + noise), role=MarkRole.PRIOR)
    steps = _chain_curves(np.repeat(np.linspace(0, 1, _BINS + 1), 2)[1:-1], np.repeat(shares, 2, axis=1))
    up = Axis(0, max(2 * even, 1.05 * shares.max()), unit=PERCENT)
    return Panel(Axis(0, 1, "Rank, low to high", PERCENT), up, [band, *steps], title)


def ranks_page(run: Snapshot, quantities: Mapping[str, Quantity], picks: Picks) -> Page:
    names, controls = some_of(list(quantities), picks, _PANELS)
    panels = [_rank_panel(run.draws(name), quantities[name].label) for name in names]
    figure = Figure(panels, "The share of each chain's draws at each rank among all draws.", grid(len(panels)))
    caption = (
        "Each colour is one chain, and should be level, in or near the grey band of chance. "
        "A slope or a spike shows a chain that favours values of its own."
    )
    return Page(figure, caption=caption, controls=controls)


def _memory_panel(draws: Values, title: str) -> Panel:
    lags = min(_LAGS, draws.shape[1] // 2)
    found = autocorrelation(draws[:CHAINS_DRAWN, -_MOST_CORRELATED:], lags)
    marks = [Rule("none", 0, vertical=False, role=MarkRole.GUIDE), *_chain_curves(np.arange(lags + 1.0), found)]
    return Panel(Axis(0, lags, "Draws apart", WHOLE), Axis(min(found.min(), 0) - 0.1, 1.05), marks, title)


def memory_page(run: Snapshot, quantities: Mapping[str, Quantity], picks: Picks) -> Page:
    names, controls = some_of(list(quantities), picks, _PANELS)
    panels = [_memory_panel(run.draws(name), quantities[name].label) for name in names]
    figure = Figure(panels, "The correlation of each chain with its own later draws.", grid(len(panels)))
    caption = "Each colour is one chain. The sooner a line falls to 0, the more each draw adds to what is known."
    return Page(figure, caption=caption, controls=controls)
