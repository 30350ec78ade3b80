"""A table of counts as a finding."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.analyses.joint import sentences
from engine.analyses.joint.advice import advice
from engine.analyses.joint.fit import JointProblem, outcomes, shares
from engine.analyses.joint.inputs import KIND, side_names, side_words, spoken_labels
from engine.analyses.joint.views import CrossViews
from engine.contract.finding import Finding, Notice, Offer
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.exact.association import LinkEvidence
from engine.exact.joint import CrossTable
from engine.formulas.keys import Key
from engine.tables.numerals import is_number
from engine.wording.nouns import Noun

_MOST_WITH_FIGURES = 12  # rows; a taller table needs the room
_MOST_CODES = 12  # different numbers on a side, beyond which they are amounts


def _values(table: CrossTable, evidence: LinkEvidence | None, odds_ratio: np.ndarray | None) -> dict[Key, float]:
    values = {}
    if evidence is not None:
        values = {"log_bf_link": evidence.log_bf, "p_shuffled": evidence.p_value, "log_odds_link": evidence.log_odds}
    if odds_ratio is not None:
        values |= dict(zip(("odds_ratio", "odds_ratio_low", "odds_ratio_high"), odds_ratio.tolist(), strict=True))
    return shares(table) | {Key(name): value for name, value in values.items()}


def _amounts_notices(recipe: Recipe, table: CrossTable) -> list[Notice]:
    if max(table.counts.shape) <= _MOST_CODES or not all(map(is_number, (*table.xs, *table.ys))):
        return []
    offer = Offer("Treat them as numbers", partial(KIND.write, recipe, "numbers"))
    return [Notice("Both columns hold numbers, but each value counts here as a label of its own.", offer)]


def _spoken(recipe: Recipe, problem: JointProblem) -> JointProblem:
    """With its labels as a sentence has them."""
    table = problem.table
    xs = spoken_labels(recipe, "x", table.xs, table.ys)
    ys = spoken_labels(recipe, "y", table.ys, table.xs)
    if problem.letters or (xs, ys) == (table.xs, table.ys):
        return problem
    return problem._replace(table=replace(table, xs=xs, ys=ys))


def label_finding(recipe: Recipe, problem: JointProblem, evidence: LinkEvidence | None) -> Finding:
    table = problem.table
    interval = INTERVAL.read(recipe)
    names = ("First letter", "Next letter") if problem.letters else side_names(recipe)
    sides = ("one letter", "the next") if problem.letters else side_words(recipe)
    data = Noun.of("pair" if problem.letters else "observation").counted(float(table.counts.sum()), 12)
    odds_ratio = problem.odds_ratio(interval)
    spoken = _spoken(recipe, problem)
    headline, detail = sentences.headline_and_detail(spoken, evidence, sides, data)
    amounts = _amounts_notices(recipe, table)
    if amounts and not (evidence and evidence.clear):  # labels that come once each can show no link, however strong
        headline = f"To see whether {sides[0]} and {sides[1]} are linked, treat them as numbers."
        detail = ""
    roomy = len(table.xs) <= _MOST_WITH_FIGURES
    priors = "none, as these are the shares of the table itself"
    if evidence is not None:
        priors = "none on the shares, and for the link Dirichlet priors on the cells, bounded by a permutation test"
    return Finding(
        headline=headline,
        detail=detail,
        key_figures=sentences.key_figures(spoken, evidence, odds_ratio, interval) if roomy else [],
        views=CrossViews(table, names, table.strongest_link() or table.commonest, problem.letters).views(),
        warnings=[*sentences.warnings(spoken, evidence), *amounts],
        advice=advice(*sides, linked=evidence.clear) if evidence and not amounts else "",
        claims=[sentences.LINK] if evidence is not None and evidence.clear else [],
        checks=problem.discount.checks,
        posterior=Posterior(outcomes=outcomes(table)),
        values=partial(_values, table, evidence, odds_ratio),
        model="Shares of a table of counts",
        priors=priors,
        data=data,
        method="enumeration",
        rows_used=problem.rows_used,
        rows_skipped=problem.rows_skipped,
    )
