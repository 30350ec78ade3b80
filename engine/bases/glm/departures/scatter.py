"""How rows scatter around the fit: a few that are wild, and a spread that changes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.bases.glm.classical import ClassicalFit, classical
from engine.bases.glm.departures.examined import ExaminedDesign, named, picture_along, residual_picture
from engine.bases.glm.design import Design, Spread
from engine.bases.glm.families import CUMULATIVE, LOGIT, STUDENT
from engine.bases.glm.predictors import Factor, Predictor, Term
from engine.contract.assumptions import OUTLIERS, SPREAD, Check, Seen
from engine.estimators.glm import LEAST_SQUARES, PROPORTIONAL, fit_glm
from engine.estimators.residuals import ResidualPattern, Residuals, bend_columns, between_labels, spread_along
from engine.estimators.splines import EvenScale, Hinge, hinges
from engine.estimators.wild_values import FEWEST_VALUES, wild_values
from engine.figures.figure import Figure
from engine.figures.marks import Values
from engine.observations.departures.outliers import SIGNIFICANCE as WILD_SIGNIFICANCE
from engine.wording.nouns import listed
from engine.wording.numbers import plain

SIGNIFICANCE = 0.005  # shared among the predictors
_SUSPICION = 0.1  # suffices where ignoring it would narrow an interval
_NOTABLE_VARIANCE = 1.5  # of a slope, if robust, as a multiple of the plain one
_NOTABLE_RATIO = 1.5  # of the widest spread to the narrowest
_NOTABLE_FOR_TREATMENT = 1.15
_LEAST_WILD = 3.5  # in standard errors, which a wild row has itself inflated
_FEWEST_ROWS = 15
_MOST_TESTED = 1200  # rows
_MOST_WITH_LABELS = 30_000  # of which a rare label has few
_MOST_TERMS = 30
_KNOTS = 5
HINGE_SD = 2.0  # the prior on the weight of a hinge in the log of the spread; that of any other term is 1


def _multiples(design: Design, far: np.ndarray) -> tuple[Values, Values]:
    """Each row as a multiple of what the rows that are not `far` lead one to expect, and that. NaN if not above 0."""
    values, sizes = design.observed
    suspects = design.sparing(np.flatnonzero(far))
    suspects = suspects if np.delete(values, suspects).any() else suspects[:0]
    expected = sizes * ClassicalFit(replace(design, wild=tuple(suspects.tolist()))).fit.mean
    positive = design.kept & (values > 0) & (expected > 0)
    return np.where(positive, values + design.family.whole, np.nan) / abs(expected + design.family.whole), expected


def _wild_among(misses: Values) -> np.ndarray:
    places = np.flatnonzero(~np.isnan(misses))
    return places[wild_values(misses[places], WILD_SIGNIFICANCE)] if len(places) >= FEWEST_VALUES else places[:0]


def _wild_amounts(design: Design, far: np.ndarray, wild: np.ndarray) -> np.ndarray:
    """Those that are `wild` by their residuals, judged again as multiples.

    A slipped decimal point shows best so. And a large row is not wild if it misses by no larger a share than others do.
    """
    multiples, expected = _multiples(design, far)
    if not len(wild):
        return np.intersect1d(_wild_among(multiples), np.flatnonzero(far))
    logs = np.log(multiples)
    large = logs[~far & ~np.isnan(logs) & (expected >= np.median(expected))]
    return wild[~(abs(logs[wild]) < _LEAST_WILD * large.std())] if len(large) >= FEWEST_VALUES else wild


def _wild_places(design: Design) -> np.ndarray:
    fit = classical(design).fit
    if not (far := design.kept & (abs(fit.scores) > min(_LEAST_WILD, 0.8 * fit.freedom**0.5))).any():
        return np.empty(0, np.intp)
    if fit.quasi is not LEAST_SQUARES:
        wild = _wild_among(_multiples(design, far)[0])
    else:
        wild = _wild_among(np.where(design.kept, fit.scores, np.nan))
        if design.observed[0].min() > 0 and not design.family.logged:
            wild = _wild_amounts(design, far, wild)
    return design.sparing(wild) if far[wild].any() else wild[:0]


def _wild_picture(design: Design, wild: np.ndarray) -> Figure:
    rows = design.rows.used[design.kept] + 1.0
    rings = np.searchsorted(np.flatnonzero(design.kept), wild).tolist()
    words = "Each dot is a row. Any wild one is a ring."
    return residual_picture(rows, classical(design).scores, "In the order of the table", words, wild=rings)


def examine_outliers(design: Design) -> ExaminedDesign | None:
    if design.family.link in (LOGIT, CUMULATIVE) or design.family is STUDENT:
        return None
    if design.wild:
        design = replace(design, wild=())
    wild = _wild_places(design)
    tame = np.delete(design.observed[0], wild)
    wild = wild if np.ptp(tame if design.family.quasi is LEAST_SQUARES else tame[tame > 0]) else wild[:0]
    table, column = design.roles.table, design.outcome.column
    rows = [f"{table.row_number(row):,} ({column.cell(row)})" for row in np.unique(design.rows.used[wild]).tolist()]
    says = "No row lies far from what all the others lead one to expect."
    brief = f"{len(rows):,} wild values" if rows else "wild values"
    if rows:
        which = f"Row {rows[0]} is" if len(rows) == 1 else f"Rows {listed(rows)} are"
        says = f"{which} far from what the others lead one to expect. Check for a typing error, or a different unit."
        brief = f"a wild value in row {rows[0]}" if len(rows) == 1 else brief
    remedy = "rows whose residuals were too far out for a normal, lognormal or power-law tail were set aside"
    check = Check(OUTLIERS, Seen.YES if rows else Seen.NO, says, brief, remedy, partial(_wild_picture, design, wild))
    return ExaminedDesign(check, design, lambda: replace(design, wild=tuple(wild.tolist())))


class _Misses:
    """The sizes of a design's residuals, or of a fair sample of very many."""

    def __init__(self, design: Design) -> None:
        self.design = design
        fit = classical(design).fit
        self.rows = np.flatnonzero(design.kept & (fit.leverages < 0.99))
        most = _MOST_WITH_LABELS if any(each.choices for each in design.predictors) else _MOST_TESTED
        if len(self.rows) > most:
            self.rows = np.random.default_rng(0).choice(self.rows, most, replace=False)
        self.sizes = abs(fit.scores[self.rows])

    def pattern(self, predictor: Predictor) -> ResidualPattern:
        """A label whose rows never differ would have a spread of 0, which no model can reach."""
        values = predictor.values[self.rows]
        if not predictor.choices:
            return spread_along(self.sizes, values) if np.ptp(values) else ResidualPattern()
        codes = values.astype(int)
        pattern = between_labels(self.sizes, codes)
        outcomes = self.design.observed[0][self.rows]
        if pattern.p_value < _SUSPICION and any(not np.ptp(outcomes[codes == code]) for code in np.unique(codes)):
            return ResidualPattern()
        return pattern

    def terms(self, predictor: Predictor) -> list[Term]:
        """For a number: it or its log, whichever explains more, and hinges too if that leaves a bend."""
        if predictor.choices:
            return [Term((factor,)) for factor in predictor.factors]
        everywhere, values = predictor.values[self.design.kept], predictor.values[self.rows]
        scales = [EvenScale.of(everywhere), *([EvenScale.logarithmic(everywhere)] if everywhere.min() > 0 else [])]
        left = Residuals.of(self.sizes)
        scale = max(scales, key=lambda each: left.pattern(each.at(values)[:, None]).share)
        own = [Hinge(scale)]
        evened = self.sizes / self.spread([Term((Factor(predictor, 0, own[0], "spread"),))]).multiples[self.rows]
        line = np.column_stack([np.ones(len(values)), scale.at(values)])
        if Residuals.of(evened, line).pattern(*bend_columns(values)).p_value < SIGNIFICANCE:
            count = min(_KNOTS, len(np.unique(everywhere)) - 2)
            own += [hinge._replace(tilt=0.0) for hinge in hinges(everywhere, scale, count) if hinge.width]
        return [Term((Factor(predictor, 0, hinge, f"spread {number}"),)) for number, hinge in enumerate(own, 1)]

    def spread(self, terms: Sequence[Term]) -> Spread:
        """By a gamma regression of the squares (Harvey, 1976)."""
        columns = np.column_stack([self.design.column(term) for term in terms])
        columns -= columns[self.rows].mean(axis=0)
        matrix = np.column_stack([np.ones(len(self.rows)), columns[self.rows]])
        penalties = np.array([0.0, *(0.5 / spread_prior(term) ** 2 for term in terms)])
        fit = fit_glm(PROPORTIONAL, matrix, self.sizes**2, np.ones(len(self.rows)), penalties)
        logs = columns @ fit.coefficients[1:] / 2
        return Spread(tuple(terms), np.exp(logs.clip(logs[self.rows].min(), logs[self.rows].max())))

    def spread_by(self, predictors: Sequence[Predictor]) -> Spread:
        return self.spread([term for each in predictors for term in self.terms(each)][:_MOST_TERMS])


def spread_prior(term: Term) -> float:
    hinge = term.factors[0].hinge
    return HINGE_SD if hinge and hinge.width else 1.0


def _ratio(multiples: Values) -> float:
    low, high = np.quantile(multiples, [0.01, 0.99])
    return float(high / low)


def _would_mislead(misses: _Misses, predictor: Predictor, p_value: float) -> bool:
    """Whether a spread that is only suspected is too risky to ignore. `p_value` allows for how many were tested."""
    design = misses.design
    if design.treated and predictor is design.predictors[0]:
        return _ratio(misses.spread_by([predictor]).multiples) > _NOTABLE_FOR_TREATMENT
    if design.treated or p_value > _SUSPICION:
        return False
    fitted = classical(design)
    own = [place for place, term in enumerate(design.terms, 1) if term.factors[0].predictor is predictor]
    return bool(((fitted.influences[own] ** 2).sum(axis=1) > _NOTABLE_VARIANCE * fitted.fit.errors[own] ** 2).any())


def _spread_picture(design: Design, predictor: Predictor) -> Figure:
    words = "Each dot is a row. If all vary alike, the line through them is level."
    return picture_along(predictor, design, classical(design).scores, words, of_sizes=True)


def examine_spread(design: Design) -> ExaminedDesign | None:
    """The residuals of counts and of zeros change in shape with their mean, so those are tested by treatment only."""
    family = design.family
    amounts = not (family.whole or family.zeros or family.link is CUMULATIVE)
    treatments = design.predictors[:1] if design.treated and family.slots else []
    tested = design.predictors if amounts else treatments
    if not tested or design.kept.sum() < _FEWEST_ROWS:
        return None
    if design.spread:
        design = replace(design, spread=None)
    misses = _Misses(design)
    patterns = {each: misses.pattern(each) for each in tested}
    ranked = sorted(tested, key=patterns.__getitem__)
    found = [each for each in ranked if patterns[each].p_value < SIGNIFICANCE / len(tested)]
    expected = classical(design).fit.linear[misses.rows]
    if len(tested) > 1 and np.ptp(expected) and spread_along(misses.sizes, expected).p_value < SIGNIFICANCE / 5:
        found = [each for each in ranked if patterns[each].p_value < _SUSPICION]  # each adds a little
    found = found if found and _ratio(misses.spread_by(found).multiples) > _NOTABLE_RATIO else []
    seen = Seen.YES if found else Seen.NO
    suspects = (each for each in ranked if each not in found and patterns[each].p_value < _SUSPICION)
    if doubtful := [each for each in suspects if _would_mislead(misses, each, len(tested) * patterns[each].p_value)]:
        seen = Seen.YES if found else Seen.UNSURE
        found += doubtful
    shown = found or ranked[:1]
    names = named(shown)
    spread = misses.spread_by(found) if found else None
    says = "All kinds of row vary about equally."
    if spread:
        vary = "vary" if seen is Seen.YES else "may vary"
        says = f"Depending on {names}, some rows {vary} {plain(_ratio(spread.multiples), 2)} times as much as others."
    remedy = f"the log of the spread is modelled by {names}"
    picture = partial(_spread_picture, design, shown[0])
    check = Check(SPREAD, seen, says, f"a spread that changes with {names}", remedy, picture)
    return ExaminedDesign(check, design, lambda: replace(design, spread=spread or misses.spread_by(shown)))
