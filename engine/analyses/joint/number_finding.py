"""Two columns of numbers, in words and pictures."""

from functools import partial

import numpy as np

from engine.analyses.joint.advice import advice
from engine.analyses.joint.inputs import side_names, side_words
from engine.analyses.joint.numbers import NumbersProblem
from engine.analyses.joint.sentences import LINK, evidence_figure
from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.contract.finding import Finding, Page, Picks, View
from engine.contract.posterior import Posterior, Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.exact.association import LinkEvidence
from engine.figures.figure import Figure
from engine.formulas.keys import Key
from engine.mcmc.snapshot import Snapshot
from engine.observations.departures.number_pairs import AS_GIVEN, NumberPairs
from engine.observations.departures.scatter import MOST_DOTS
from engine.views.density import density_panel
from engine.views.summary import Summary, key_figure
from engine.wording.nouns import Noun, capitalised

_CORRELATION = Key("correlation")
_TIP = "From −1 to 1: how closely the points follow a falling or a rising straight line."
_STRAIGHT = 0.9999
_STRENGTHS = ((0.7, "strongly "), (0.3, ""), (0.0, "weakly "))


def _headline(pairs: NumberPairs, evidence: LinkEvidence, summary: Summary, x: str, y: str) -> str:
    both = pairs.basis.subject.format(x, y)
    estimate = f"the correlation is {summary.about}, {summary.likely}"
    if not evidence.clear:
        return f"No clear link between {both}: {estimate}."
    both = capitalised(both)
    if pairs.curve is not None:
        return f"{both} are linked, but along a curve, which a correlation understates."
    if evidence.log_bf < LOG_ODDS_TO_CLAIM:
        return f"{both} are linked, though a few far points leave their correlation in doubt."
    if abs(pairs.correlation) > _STRAIGHT:
        return f"{both} follow a {'rising' if pairs.correlation > 0 else 'falling'} straight line almost exactly."
    strength = next(words for least, words in _STRENGTHS if abs(pairs.correlation) >= least)
    return f"{both} are {strength}linked: {estimate}."


def _detail(problem: NumbersProblem, linked: bool, x: str, y: str) -> str:
    """What the link is like, and what the remedy that matters most found."""
    pairs = problem.pairs
    found = [check.says for check in problem.checks if check.allowed]
    if pairs.curve is not None:
        return found[-1]
    if not linked:
        return found[0] if found else "Any pattern in the points could well be chance."
    rising = (pairs.by_ranks[0] if pairs.by_ranks else pairs.correlation) > 0
    way = f"Where {x} is higher, {y} tends to be {'higher' if rising else 'lower'}."
    return f"{way} {found[0] if found else 'That need not be cause and effect.'}"


def _scatter(pairs: NumberPairs, names: tuple[str, str], _: Picks) -> Page:
    caption = f"{pairs.basis.dots}. The {'curve' if pairs.curve else 'line'} is the one that fits best."
    if len(pairs.x) > MOST_DOTS:
        caption += f" Showing {MOST_DOTS:,} of {len(pairs.x):,}."
    return Page(Figure([pairs.panel(names)], caption), caption=caption)


def _belief(summary: Summary, _: Picks) -> Page:
    caption = f"The higher the curve, the more believable that correlation. The {summary.interval_name} is shaded."
    return Page(Figure([density_panel(summary, "Correlation")], "The belief about the correlation."), caption=caption)


def number_finding(recipe: Recipe, problem: NumbersProblem, evidence: LinkEvidence, run: Snapshot | None) -> Finding:
    given = problem.given
    posterior = Posterior({_CORRELATION: Quantity("Correlation", problem.update.belief)}).with_draws(run)
    summary = Summary(posterior.marginals[_CORRELATION], INTERVAL.read(recipe))
    names = side_names(recipe)
    words = side_words(recipe)
    views = [View("Scatter", partial(_scatter, problem.pairs, names)), View("Belief", partial(_belief, summary))]
    if problem.pairs.basis is not AS_GIVEN:
        views.insert(1, View("As they stand", partial(_scatter, given, names)))
    return Finding(
        headline=_headline(problem.pairs, evidence, summary, *words),
        detail=_detail(problem, evidence.clear, *words),
        key_figures=[key_figure(summary, _TIP), evidence_figure(evidence.log_odds)],
        views=views,
        advice=advice(*words, linked=evidence.clear),
        claims=[LINK] if evidence.clear else [],
        checks=problem.checks,
        posterior=posterior,
        values=lambda: {Key("log_bf_link"): evidence.log_bf, Key("log_odds_link"): evidence.log_odds},
        model="Bivariate normal likelihood",
        priors="Uniform(−1, 1) on the correlation, flat on the means, and flat on the logs of the sds",
        data=Noun.of("pair").counted(len(given.x)),
        method="quadrature",
        rows_used=int(np.count_nonzero(np.diff(given.rows.used))) + 1,  # a row with a count is there several times
        rows_skipped=given.rows.skipped,
    )
