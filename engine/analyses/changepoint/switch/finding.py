"""The finding of a single switch point."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np

from engine.analyses.changepoint.advice import LASTING
from engine.analyses.changepoint.fit import ChangesProblem
from engine.analyses.changepoint.inputs import SIDES, unrestricted
from engine.analyses.changepoint.switch.fit import SwitchFit, SwitchProblem
from engine.analyses.changepoint.switch.refits import ChangeHistory, sensitivity
from engine.analyses.changepoint.switch.sentences import ChangeSummary
from engine.analyses.changepoint.switch.views import change_page, switch_levels_page
from engine.bases.series.fitting import FittedSeries
from engine.bases.series.inputs import SeriesWords
from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.contract.assumptions import DISPERSION, OVERDISPERSION
from engine.contract.finding import Finding, Notice, Offer, View
from engine.contract.posterior import Posterior, Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, SEED
from engine.errors import InputError
from engine.exact.changes.conjugate import Change
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.inputs.scaled import outgrown_notices, reset_offers
from engine.mcmc.snapshot import Snapshot
from engine.views.summary import Summary
from engine.views.tab_names import HISTORY, SENSITIVITY
from engine.wording.nouns import ROW, listed

_MOST_CHECKED = 20_000  # rows, past which the full model would take far longer than this one


def switch_finding(recipe: Recipe, problem: SwitchProblem, weighed: SwitchFit, sampling: Snapshot | None) -> Finding:
    observed = problem.observed
    rows = len(observed.series.values)
    words = SeriesWords.spoken(recipe, observed.times.period if (observed.series.sizes == 1).all() else None)
    change = weighed.change
    levels = zip(SIDES, (change.before, change.after), strict=True)
    exact = {Key(side): Quantity(f"Level {side}", belief, words.unit) for side, belief in levels}
    posterior = Posterior(exact, partial(_joint, change)).with_draws(sampling)
    chances = change.chances
    if sampling is not None:
        switches = sampling.draws("switch").ravel().astype(int) - 2
        chances = np.bincount(switches, minlength=len(chances)) / len(switches)
    before, after = (Summary(quantity, INTERVAL.read(recipe)) for quantity in posterior.marginals.values())
    summary = ChangeSummary(observed, change, chances, before, after, words)
    likelihood = problem.likelihood(weighed)
    note = f" The rows vary more than chance alone explains, so the model is {likelihood.lower()}."
    warnings = [_overdispersion_notice(recipe)] if weighed.overdispersed and problem.textbook else []
    warnings += _ignored_notices(recipe, problem)
    return Finding(
        headline=summary.headline(),
        detail=f"{summary.detail()}{note if weighed.widened else ''} {observed.note}".strip(),
        key_figures=summary.key_figures(),
        views=_views(problem, summary, int(SEED.read(recipe))),
        warnings=warnings + outgrown_notices(recipe, problem.defaults),
        offers=reset_offers(recipe, problem.defaults),
        advice=LASTING if summary.changed else "",
        claims=summary.claims,
        allowed_for=[OVERDISPERSION.key] if weighed.widened else [],
        posterior=posterior,
        values=partial(_values, summary),
        model=f"{likelihood} likelihood with one change of level, equally likely in any gap between rows",
        priors=listed([f"{text} on {name}" for name, text in problem.prior_texts(weighed).items()])
        + (" (defaults are scaled to the data)" if problem.defaults else ""),
        data=f"{ROW.counted(rows)} from {observed.times.name(0)} to {observed.times.name(-1)}",
        method=change.method,
        rows_used=rows,
        rows_skipped=observed.skipped,
        scaled_priors=bool(problem.defaults),
    )


def _views(problem: SwitchProblem, summary: ChangeSummary, seed: int) -> list[View]:
    first, levels = (cache(partial(page, summary, seed)) for page in (change_page, switch_levels_page))
    others = cache(partial(sensitivity, problem, summary))
    history = ChangeHistory(problem, summary)
    return [
        View("Change", lambda _: first()),
        View("Levels", lambda _: levels()),
        View(HISTORY, history.page, steps=history.steps),
        View(SENSITIVITY, lambda _: others()),
    ]


def _overdispersion_notice(recipe: Recipe) -> Notice:
    text = "The rows vary more than chance alone explains, so noise can pass for a change."
    return Notice(text, Offer("Allow for it", lambda: DISPERSION.write(recipe, "auto")))


def _ignored_notices(recipe: Recipe, problem: SwitchProblem) -> list[Notice]:
    """What the full model of a series finds in the rows that one switch cannot describe."""
    fuller = unrestricted(recipe)
    ignored = []
    if len(problem.series.values) <= _MOST_CHECKED:
        with suppress(InputError):
            ignored = _beyond_one_step(ChangesProblem.of(fuller).fitted)
    text = f"The rows show {listed(ignored)}, which a single switch point ignores and may take for a step."
    return [Notice(text, Offer("Allow for that", lambda: fuller))] if ignored else []


def _beyond_one_step(fitted: FittedSeries) -> list[str]:
    model = fitted.model
    kinds = [incident.kind for incident in model.incidents]
    shown = {
        "a trend": model.trend_log_odds > LOG_ODDS_TO_CLAIM or "turn" in kinds,
        "a level that wanders": model.wandering_log_odds > LOG_ODDS_TO_CLAIM,
        "several changes": kinds.count("step") > 1,
        "unusual values": "outlier" in kinds,
        "runs of high or low values": model.correlated_log_odds > LOG_ODDS_TO_CLAIM,
    }
    return [*(f"a {season.words}" for season, _ in fitted.seasons), *(name for name, seen in shown.items() if seen)]


def _joint(change: Change, _: Sequence[Key], count: int, rng: np.random.Generator) -> dict[Key, Values]:
    """Each level's own draws, paired as the levels move together."""
    return {
        Key(side): np.sort(belief.draws(count, rng))[np.argsort(np.argsort(paired))]
        for side, belief, paired in zip(SIDES, (change.before, change.after), change.draws(count, rng)[1:], strict=True)
    }


def _values(summary: ChangeSummary) -> dict[Key, float]:
    values = {
        Key("log_bf_change"): summary.change.log_bf,
        Key("p_no_change"): summary.change.no_change,
        Key("changed"): int(summary.changed),
    }
    times = summary.observed.times.keys(summary.observed.series.cuts)
    return values | {Key("p_change_at", (t,)): p for t, p in zip(times, summary.chances.tolist(), strict=True)}
