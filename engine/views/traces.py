"""The Traces tab: each quantity's belief so far, beside the path of every chain."""

from collections.abc import Sequence

import numpy as np

from engine.contract.finding import PRINTED, Page, Picks, Toggle, View
from engine.contract.posterior import Posterior
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, MarkRole, Rule, Values
from engine.mcmc.snapshot import Snapshot
from engine.views.density import density_panel
from engine.views.paging import PART, some_of
from engine.views.summary import Summary
from engine.views.tab_names import TRACES
from engine.wording.numbers import PLAIN, WHOLE, Unit

_ROWS = 3
_PRINTED_ROWS = 4
_BINS = 300
CHAINS_DRAWN = 8


def envelope(values: Values, first: int = 1) -> tuple[Values, Values]:
    """A trace reduced to the least and greatest value in each of a few hundred bins, which looks the same.

    Each stays where it was drawn. At even steps, they would beat against the pixels.
    """
    if len(values) <= 2 * _BINS:
        return np.arange(first, first + len(values), dtype=float), values
    size = -(-len(values) // _BINS)
    bins = np.pad(values, (0, -len(values) % size), mode="edge").reshape(-1, size)
    within = np.sort([bins.argmin(axis=1), bins.argmax(axis=1)], axis=0)
    kept = (within + size * np.arange(len(bins))).T.ravel()
    return kept + float(first), values[kept]


def _trace_panel(run: Snapshot, name: str, unit: Unit, warmup: bool, first: bool) -> Panel:
    draws = run.draws(name)[:CHAINS_DRAWN]
    lead = run.warmup(name)[:CHAINS_DRAWN] if warmup else draws[:, :0]
    marks: list[Mark] = []
    low, high = np.inf, -np.inf
    for chain in range(len(draws)):
        parts = envelope(lead[chain], 1 - lead.shape[1]), envelope(draws[chain])
        x, y = (np.concatenate(pair) for pair in zip(*parts, strict=True))
        x, y = x[np.isfinite(y)], y[np.isfinite(y)]
        low, high = y.min(initial=low), y.max(initial=high)
        marks.append(Curve(f"chain {chain}", x, y, thin=True, role=MarkRole.SERIES, series=chain, opacity=0.75))
    if warmup:
        marks.append(Rule("warm-up", 0, role=MarkRole.GUIDE))
    across = Axis(-lead.shape[1], max(run.target, run.count), unit=WHOLE)
    up = Axis.around(low, high, unit=unit) if low <= high else Axis(0, 1, hidden=True)
    return Panel(across, up, marks, "Each chain, draw by draw" if first else "")


def _for_print(run: Snapshot, names: Sequence[str]) -> Sequence[str]:
    """The leading quantities, and that with the largest R-hat."""
    if len(names) <= _PRINTED_ROWS:
        return names
    worst = max(names, key=lambda name: run.diagnostics(name).rhat or 0)
    leading = names[:_PRINTED_ROWS]
    return leading if worst in leading else [*leading[:-1], worst]


def traces_view(run: Snapshot, posterior: Posterior, interval: float, crowded: bool = False) -> View:
    """Before there are draws to keep, `posterior` is empty and only the warm-up shows.

    Where key figures take up part of the window it is `crowded`, and a page has one row fewer.
    """

    def build(picks: Picks) -> Page:
        quantities = posterior.chained
        drawn = list(quantities) or run.singles_first
        labels = {name: quantity.label for name, quantity in quantities.items()}
        names, controls = some_of(drawn, picks, _ROWS - crowded, lambda name: labels.get(name, name))
        caption = "Each colour is one chain. They should overlap in one even band, with no drift or flat stretches."
        if picks.get(PRINTED) and PART not in picks:
            names, controls = _for_print(run, drawn), []
            if len(names) < len(drawn):
                caption += f" Of {len(drawn):,} quantities, these are the leading ones and the one that mixed worst."
        warmup = bool(picks.get("warmup"))
        panels: list[Panel | None] = []
        for name in names:
            if quantity := quantities.get(name):
                exact = posterior.exact.get(posterior.keys[name])
                panels.append(density_panel(Summary(quantity, interval), quantity.label, exact))
                panels.append(_trace_panel(run, name, quantity.unit, warmup, name == names[0]))
            else:
                panels.append(Panel(Axis(0, 1, hidden=True), Axis(0, 1, hidden=True), [], name))
                panels.append(_trace_panel(run, name, PLAIN, True, name == names[0]))
        return Page(
            Figure(panels, "Each quantity's draws as a distribution, beside the path of every chain.", (2, 3)),
            caption=caption,
            controls=[*controls, Toggle("warmup", "Show warm-up", warmup)],
        )

    return View(TRACES, build)
