"""The Diagnostics tab, and the checks on a run in a line."""

from collections.abc import Mapping
from dataclasses import replace

from engine.contract.finding import KeyFigure, Page, Picks, View
from engine.contract.posterior import Posterior, Quantity
from engine.figures.sheet import Heading, Sheet
from engine.mcmc.diagnostics import MAX_RHAT, MIN_ESS
from engine.mcmc.snapshot import Snapshot
from engine.views.mixing import memory_page, ranks_page
from engine.views.paging import SEARCHED_FROM, one_of, rows_on_demand
from engine.views.pairs import pairs_page
from engine.views.tab_names import DIAGNOSTICS

_RHAT_TIP = "R-hat compares the chains: at 1.01 or less they agree."
_ESS_TIP = "Effective sample size: how many independent draws these are worth. 400 or more is enough."
_DIVERGENCE_TIP = "Steps on which the sampler lost its way. There should be none."
_HEADINGS = (
    Heading("Quantity", numeric=False),
    Heading("R-hat", _RHAT_TIP),
    Heading("ESS, bulk", _ESS_TIP),
    Heading("ESS, tails", "The effective sample size for the ends of the interval. 400 or more is enough."),
    Heading("Error of the mean", "How far the mean may be off because draws are random (Monte Carlo standard error)."),
)
_UNDEFINED = "–"
_WHILE_RUNNING = 12  # quantities whose checks are estimated afresh for each frame


def _rhat(value: float | None) -> str:
    return _UNDEFINED if value is None else f"{value:.3f}" if value < 100 else "over 100"


def _ess(value: float | None) -> str:
    return _UNDEFINED if value is None else f"{int(value):,}"


def run_checks(run: Snapshot) -> list[KeyFigure]:
    """The worst of each check over all quantities."""
    sizes = [size for size in (run.worst.ess_bulk, run.worst.ess_tail) if size is not None]
    return [
        KeyFigure("R-hat", _rhat(run.worst.rhat), _RHAT_TIP),
        KeyFigure("ESS", _ess(min(sizes, default=None)), _ESS_TIP),
        KeyFigure("Divergences", f"{run.divergences:,}", _DIVERGENCE_TIP),
    ]


def _verdict(run: Snapshot) -> str:
    if not run.final:
        return "These checks are provisional until sampling ends."
    if run.converged:
        return "Every check is passed: the chains agree, they hold enough independent draws, and none diverged."
    return " ".join(run.problems)


def _worst_first(run: Snapshot, quantities: Mapping[str, Quantity]) -> list[str]:
    """Quantities that fail a check lead. The order holds still until the run has ended."""

    def trouble(name: str) -> tuple[float, float]:
        rhat, bulk, tail, _ = run.diagnostics(name)
        return -max(rhat or 0, MAX_RHAT), min(bulk or MIN_ESS, tail or MIN_ESS, MIN_ESS)

    names = list(quantities)
    return sorted(names, key=trouble) if run.problems and run.table is not None else names


def _summary(run: Snapshot, quantities: Mapping[str, Quantity], _: Picks) -> Page:
    def row(at: int) -> list[str]:
        found, quantity = run.diagnostics(names[at]), quantities[names[at]]
        error = _UNDEFINED if found.mcse_mean is None else quantity.unit.exact(found.mcse_mean, 2)
        return [quantity.label, _rhat(found.rhat), _ess(found.ess_bulk), _ess(found.ess_tail), error]

    names = list(quantities)[: _WHILE_RUNNING if run.table is None else None]
    searched = [quantities[name].label for name in names] if len(names) > SEARCHED_FROM else ()
    how = f"{run.method}: {run.settings.chains} chains of {run.count:,} draws, seed {run.settings.seed}."
    rest = f" The first {len(names)} quantities are shown until then." if len(names) < len(quantities) else ""
    sheet = Sheet(_HEADINGS, rows_on_demand(len(names), row), searched)
    return Page(sheet=sheet, caption=f"{_verdict(run)}{rest} {how}")


_CHECKS = {"Summary": _summary, "Rank plots": ranks_page, "Autocorrelation": memory_page, "Pair plots": pairs_page}


def diagnostics_view(run: Snapshot, posterior: Posterior) -> View:
    def build(picks: Picks) -> Page:
        drawn = {name: posterior.chained[name] for name in _worst_first(run, posterior.chained)}
        checks = list(_CHECKS)[: 1 if not drawn else -1 if len(drawn) == 1 else None]
        check = one_of("check", "Check", checks, picks)
        page = _CHECKS[check.value](run, drawn, picks)
        return replace(page, controls=[check, *page.controls])

    return View(DIAGNOSTICS, build)
