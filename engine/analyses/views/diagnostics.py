"""The Diagnostics tab, and the checks on a run in a line."""

from collections.abc import Mapping

from engine.analyses.contract.finding import KeyFigure, Page, Picks, Quantity, View
from engine.figures.sheet import Heading, Sheet
from engine.mcmc.snapshot import Snapshot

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


def diagnostics_view(run: Snapshot, quantities: Mapping[str, Quantity]) -> View:
    def row(name: str) -> list[str]:
        found, quantity = run.diagnostics(name), quantities[name]
        error = _UNDEFINED if found.mcse_mean is None else quantity.unit.exact(found.mcse_mean, 2)
        return [quantity.label, _rhat(found.rhat), _ess(found.ess_bulk), _ess(found.ess_tail), error]

    def build(_: Picks) -> Page:
        how = f"{run.method}: {run.settings.chains} chains of {run.count:,} draws, seed {run.settings.seed}."
        rows = [row(name) for name in run.names if name in quantities]
        return Page(sheet=Sheet(_HEADINGS, rows), caption=f"{_verdict(run)} {how}")

    return View("Diagnostics", build)
