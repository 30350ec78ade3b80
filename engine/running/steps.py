"""Check, fit and present, with everything that is the same for all analyses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from engine.contract.analysis import Analysis, Fit
from engine.contract.comparable import Rival
from engine.contract.finding import Finding, Notice, Page, View
from engine.contract.links import links_of
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import CHAINS, DRAWS, INTERVAL, SAMPLER, SEED
from engine.errors import InputError, suggestion
from engine.formulas.keys import Key
from engine.mcmc.sampler import Sampler, Settings
from engine.mcmc.snapshot import Snapshot
from engine.running.asking import asking
from engine.running.assumptions import with_checks_accounted_for
from engine.running.catalogue import analysis_named
from engine.running.conflict import conflict_notices
from engine.running.offers import shared_offers
from engine.running.rows import with_rows_accounted_for
from engine.tables.selection import select
from engine.views.deciding import Deciding
from engine.views.estimates import estimates_view
from engine.views.more_data import MoreData
from engine.views.tab_names import DECIDE, SHARED, TRACES

_FEWEST_DRAWS = 4  # a chain, to show a belief at all
_PROVISIONAL_DRAWS = 64_000  # from which a run that is still going is summed up, so that frames stay quick
_DECIDE_TAB = 4  # the latest place, which keeps it among the tabs in sight


def _refuse_unknown(section: str, given: Iterable[str], known: Iterable[str], analysis: str) -> None:
    """A known key such as "rate[]" allows any label in its brackets, which the analysis then checks."""
    known = list(known)
    for key in given:
        typed = Key.typed(key)
        if key not in known and not (typed.labels and f"{typed.name}[]" in known):
            hint = suggestion(key, known) or "Remove it."
            raise InputError(f'The analysis "{analysis}" has no "{key}" under [{section}]. {hint}', field=section)


def check_settings(recipe: Recipe) -> Settings:
    """Refuses unknown keys, wrong options and a wrong choice of rows, and returns what the sampler needs."""
    analysis = analysis_named(recipe.analysis)
    settings = analysis.all_settings
    _refuse_unknown("options", recipe.options, (setting.key for setting in settings), recipe.analysis)
    _refuse_unknown("columns", recipe.columns, analysis.roles, recipe.analysis)
    if not analysis.names_own_priors:
        _refuse_unknown("priors", recipe.priors, analysis.priors, recipe.analysis)
    for setting in settings:
        setting.read(recipe)
    if recipe.data is not None:
        select(recipe.data.result, recipe.select)
    method: Any = SAMPLER.read(recipe)
    chains, draws, seed = (int(setting.read(recipe)) for setting in (CHAINS, DRAWS, SEED))
    return Settings(chains=chains, draws=draws, seed=seed, method=method)


def check(recipe: Recipe) -> Any:
    """The analysis's problem. A refusal that the user's answer would settle carries the question."""
    with asking(recipe):
        problem = analysis_named(recipe.analysis).check(recipe)
    if recipe.sources:
        from engine.running.reused_rows import refuse_reused_rows  # not needed for the first plot

        refuse_reused_rows(recipe)
    return problem


def fits(analysis: Analysis[Any, Any], problem: Any, sampler: Sampler) -> Iterator[Fit[Any]]:
    """One exact fit. Where there is no exact answer, or the user forces MCMC, one for each state of the chains."""
    result = analysis.fit(problem)
    model = analysis.model_of(problem)
    if model is None and sampler.settings.method != "auto" and (written := analysis.as_model(problem, result)):
        from engine.model.build import build_model  # not needed for the first plot

        model = build_model(*written)
    if model is None:
        yield Fit(result)
    else:
        yield from (Fit(result, run) for run in sampler.sample(model))


def present(recipe: Recipe, problem: Any, fit: Fit[Any], rivals: Sequence[Rival] = ()) -> Finding:
    run = fit.sampling
    interval = INTERVAL.read(recipe)
    if run is not None and run.count < _FEWEST_DRAWS:
        return _without_draws(run, interval)
    if run is not None and not run.final:
        fit = replace(fit, sampling=run.thinned(_PROVISIONAL_DRAWS))
    finding = with_checks_accounted_for(analysis_named(recipe.analysis).present(recipe, problem, fit))
    posterior = finding.posterior.with_draws(fit.sampling)
    offers = [*finding.offers, *shared_offers(recipe, problem, fit.result, finding)]
    warnings = [*finding.warnings, *conflict_notices(recipe, finding.prior_tests)]
    finding = replace(finding, posterior=posterior, offers=offers, warnings=warnings, interval=interval)
    finding = with_rows_accounted_for(recipe, finding)
    if links_of(recipe):
        from engine.running.sources import with_sources_accounted_for  # not needed for the first plot

        finding = with_sources_accounted_for(recipe, finding)
    if run is not None:
        finding = _with_chains(recipe, finding, run, rivals)
    if posterior.marginals:
        finding = replace(finding, views=[*finding.views, estimates_view(posterior, interval)])
    finding = _with_walk(_with_decision(recipe, finding))
    return replace(finding, views=_in_order_of_use(finding.views, has_actions=bool(recipe.actions)))


def _with_chains(recipe: Recipe, finding: Finding, run: Snapshot, rivals: Sequence[Rival]) -> Finding:
    from engine.views.diagnostics import diagnostics_view  # not needed for the first plot
    from engine.views.traces import traces_view  # not needed for the first plot

    traces = traces_view(run, finding.posterior, finding.interval, crowded=bool(finding.key_figures))
    finding = replace(
        finding,
        detail=finding.detail if run.final else "These figures are provisional until the chains agree.",
        views=[*finding.views, traces, diagnostics_view(run, finding.posterior)],
        warnings=[*_run_warnings(run), *finding.warnings],
        sampling=run,
        method=run.method,
    )
    if finding.sampled is None:
        return finding
    from engine.views.checking.tabs import with_checks

    return with_checks(recipe, finding, rivals)


def _with_walk(finding: Finding) -> Finding:
    if finding.sampled is None or finding.sampling is None:
        return finding
    from engine.views.watching import watch_view  # not needed for the first plot

    return replace(finding, views=[*finding.views, watch_view(finding.sampled, finding.sampling, finding.posterior)])


def _with_decision(recipe: Recipe, finding: Finding) -> Finding:
    posterior = finding.posterior
    if not (posterior.marginals or posterior.events or recipe.actions):
        return finding
    deciding = Deciding(recipe, finding)
    added = [deciding.view()]
    if finding.further:
        added.append(MoreData(deciding, finding.further).view())
    views = [*finding.views, *added]
    return replace(finding, views=views, values=lambda: {**finding.values(), **deciding.values()})


def _in_order_of_use(views: Sequence[View], *, has_actions: bool) -> list[View]:
    """The analysis's first view leads, whatever it is called. Decide comes last until there is something to decide."""
    own = [*views[:1], *(view for view in views[1:] if view.name not in SHARED)]
    shared = sorted((view for view in views[1:] if view.name in SHARED), key=lambda view: SHARED.index(view.name))
    if shared and shared[0].name == DECIDE:
        decide = shared.pop(0)
        if has_actions:
            own.insert(_DECIDE_TAB, decide)
        else:
            shared.append(decide)
    return [*own, *shared]


def _run_warnings(run: Snapshot) -> list[Notice]:
    stopped = [f"Sampling was stopped early, at {run.count:,} draws a chain."] if run.state == "stopped" else []
    unreliable = ["This result is not reliable.", *run.problems] if run.final and not run.converged else []
    return [Notice(" ".join(stopped + unreliable), of_chains=True)] if stopped or unreliable else []


def _without_draws(run: Snapshot, interval: float) -> Finding:
    if run.state == "compiling":
        headline = "Preparing the sampler…"
        detail = "The first time, this takes about half a minute. You can keep working meanwhile."
        return Finding(headline, detail, views=[View(TRACES, lambda _: Page())], sampling=run)
    if run.final:
        headline = "Stopped before there were draws to keep."
        detail = "Draw more to get an answer."
    else:
        headline = "Warming up…"
        detail = "The chains are finding the likely values. These first steps are not kept."
    from engine.views.traces import traces_view  # not needed for the first plot

    views = [traces_view(run, Posterior(), interval)]
    return Finding(headline, detail, views=views, warnings=_run_warnings(run), sampling=run)
