"""Outcomes that their family does not suit: impossible values, too much variation, too many zeros, or a long tail."""

import math
import re
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from engine.bases.glm import families
from engine.bases.glm.classical import classical
from engine.bases.glm.departures.curves import with_levelling_off
from engine.bases.glm.departures.examined import ExaminedDesign, residual_picture
from engine.bases.glm.design import Design
from engine.bases.glm.families import FAMILIES, LOG_RATE, LOGIT, GlmFamily
from engine.contract.assumptions import IMPOSSIBLE, SKEW, ZEROS, Check, Seen
from engine.estimators.design_effects import overdispersion_test
from engine.estimators.residuals import Residuals, excess_zeros, none_impossible
from engine.estimators.splines import EvenScale
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, Mark, MarkRole, Values
from engine.observations.departures.overdispersion import MOST_UNTESTABLE, SIGNIFICANCE, overdispersion_check
from engine.wording.chances import shortened
from engine.wording.names import spaced
from engine.wording.numbers import WHOLE, chance, plain

_LARGEST_COUNT = 50  # the median of whole numbers, above which they are as good as amounts
_LARGEST_RATING = 10
_IMPOSSIBLE_COUNTS = 0.005  # of the predictions
_IMPOSSIBLE_AMOUNTS = 0.025
_IMPOSSIBLE_RATINGS = 0.04
_PERCENTAGE = re.compile(r"%|percent|\b(pct|per cent|share)\b")
_SHAPES = np.geomspace(0.03, 3000, 76)
_MOST_FOR_SHAPE = 3000  # rows
_ZEROS_SIGNIFICANCE = 0.005
_NOTABLE_VARIANCE = 1.25
_BINS = 30


def _gamma_shape(gap: float) -> float:
    """The likeliest, given the log of the mean less the mean of the logs (Minka, 2002)."""
    return (3 - gap + math.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)


def _long_tailed(design: Design) -> bool:
    """Whether what the predictors leave of the amounts above 0 is clearly more like a lognormal than a gamma."""
    values = design.observed[0]
    rows = design.kept & (values > 0)
    numbers = [each.values[rows] for each in design.predictors if each.continuous and np.ptp(each.values[rows])]
    evened = [scale.at(x) for x in numbers if (scale := EvenScale.of(x)).side]
    matrix = np.column_stack([classical(design).matrix[rows], *evened])
    logs = Residuals.of(np.log(values[rows]), matrix).values
    gap = math.log(np.exp(logs).mean())
    if gap < 1e-9:
        return False
    shape = _gamma_shape(gap)
    as_gamma = shape * (math.log(shape) - gap - 1) - math.lgamma(shape)
    as_lognormal = -(math.log(math.tau * logs.var()) + 1) / 2
    return bool(len(logs) * (as_lognormal - as_gamma) > 0.5)


def _suited_family(design: Design, is_rating: bool, is_count: bool) -> GlmFamily:
    if is_rating:
        return families.ORDINAL
    if is_count:
        return families.POISSON
    if design.outcome.values[design.rows.used].min() > 0:
        return families.LOGNORMAL if _long_tailed(design) else families.GAMMA
    return families.HURDLE_LOGNORMAL if _long_tailed(design) else families.HURDLE


def _means_and_sds(design: Design) -> tuple[Values, Values]:
    fit = classical(design).fit
    return fit.linear[design.kept], fit.dispersion**0.5 / fit.whiten.roots[design.kept]


def _impossible_picture(design: Design, means: Values, sds: Values, *, two_ends: bool = False) -> Figure:
    values = design.observed[0][design.kept]
    low = min(values.min(), np.quantile(means - 2.5 * sds, 0.05))
    high = np.quantile(means + 2.5 * sds, 0.95) if two_ends else np.quantile(values, 0.99)
    width = (high - low) / _BINS
    width = float(math.ceil(width)) if (values % 1 == 0).all() else width
    middles = np.arange(math.floor(low / width), math.ceil(high / width) + 1) * width
    edges = np.append(middles - width / 2, middles[-1] + width / 2)
    seen = np.histogram(values, edges)[0].astype(float)
    some = slice(None, None, len(values) // 2000 + 1)
    expected = np.diff(special.ndtr((edges[:, None] - means[some]) / sds[some]).mean(axis=1)) * len(values)
    marks: list[Mark] = [Bars("seen", middles, seen, 0.9 * width, role=MarkRole.DATA, opacity=0.6)]
    marks.append(Curve("expected", middles, expected, label="A straight line predicts"))
    across = Axis(edges[0], edges[-1], shortened(design.outcome.column.title, 40))
    panel = Panel(across, Axis(0, 1.1 * max(seen.max(), expected.max()), "Rows", WHOLE), marks)
    return Figure([panel], "The bars are the rows seen. The curve should not reach far beyond the possible values.")


def examine_share(design: Design) -> ExaminedDesign | None:
    """A share that comes near its top stays on its own scale, since a beta's mean is biased unless it fits closely.

    Many an amount stays below 100, so only its name or its unit can show that it is a percentage.
    """
    values, outcome = design.observed[0], design.outcome
    top = 1 if values.max() <= 1 else 100
    if values.min() < 0 or values.max() > top:
        return None
    if top == 100 and not _PERCENTAGE.search(spaced(outcome.column.heading).lower()):
        return None
    means, sds = _means_and_sds(design)
    chances = special.ndtr((means - top) / sds)
    if chances.mean() < _IMPOSSIBLE_COUNTS:
        return None
    end = "100%" if outcome.in_percent else top
    says = (
        f"{outcome.name} is never above {end}, but a straight line expects {chance(chances.mean())} of the rows to be."
    )
    picture = partial(_impossible_picture, design, means, sds, two_ends=True)
    crowded = bool(chances.mean() > _IMPOSSIBLE_AMOUNTS)
    remedy = f"predictions were held between 0 and {end}" + (", and strong effects may level off" if crowded else "")
    check = Check(IMPOSSIBLE, Seen.YES, says, f"shares that cannot be above {end}", remedy, picture)
    return ExaminedDesign(check, design, lambda: replace(with_levelling_off(design) if crowded else design, top=top))


def examine_impossible(stated: Design, mended: Design) -> ExaminedDesign | None:
    """Whether a model on the outcome's own scale, `mended` as far as it can be, still predicts what cannot happen."""
    if stated.observed[0].min() < 0 or len(np.unique(stated.observed[0][:: len(stated.kept) // 5000 + 1])) < 3:
        return None
    values = mended.observed[0][mended.kept]
    means, sds = _means_and_sds(mended)
    whole = bool((stated.observed[0] % 1 == 0).all())
    top = stated.observed[0].max()
    is_rating = whole and values.min() == 1 and 2 < top <= _LARGEST_RATING and (values == top).mean() > 0.1
    is_count = whole and np.median(values[values > 0]) <= _LARGEST_COUNT and np.mean(sds**2) > values.mean() / 2
    chances = special.ndtr(-means / sds)
    if is_rating:
        chances = special.ndtr((0.5 - means) / sds) + special.ndtr((means - top - 0.5) / sds)
    notable = _IMPOSSIBLE_RATINGS if is_rating else _IMPOSSIBLE_COUNTS if is_count else _IMPOSSIBLE_AMOUNTS
    at_bound = is_count and np.count_nonzero(values == 0) > 1
    fails = chances.mean() > notable and (at_bound or none_impossible(chances) < (0.1 if is_count else 0.02))
    beyond = f"outside 1 to {top:g}" if is_rating else "below 0"
    says = f"Hardly any of the predictions lie {beyond}."
    if fails:
        share = chance(chances.mean())
        says = f"No value of {stated.outcome.name} is {beyond}, but a straight line expects {share} of them to be."
    brief = "a scale with two ends" if is_rating else f"{'counts' if is_count else 'amounts'} that cannot be below 0"
    remedy = "the outcome has a family that keeps to its possible values"
    picture = partial(_impossible_picture, mended, means, sds)
    check = Check(IMPOSSIBLE, Seen.YES if fails else Seen.NO, says, brief, remedy, picture)
    return ExaminedDesign(check, mended, lambda: stated.as_family(_suited_family(mended, is_rating, is_count)))


def _counts(design: Design) -> tuple[Values, Values, Values]:
    """The counts, their sizes and what is expected of them, in the rows that have any size."""
    values, sizes = design.observed
    rows = design.kept & (sizes > 0)
    return values[rows], sizes[rows], (sizes * classical(design).fit.mean)[rows]


def examine_overdispersion(design: Design) -> ExaminedDesign | None:
    """A group for every row already allows for it, and single trials cannot show it."""
    family = design.family
    if not family.widened or any(len(each.labels.names) == len(design.kept) for each in design.groups):
        return None
    values, sizes, expected = _counts(design)
    if family.link is LOGIT and sizes.max() < 2:
        return None
    freedom = classical(design).fit.freedom
    variances = np.maximum(expected * (1 - expected / sizes if family.link is LOGIT else 1), 0.05)
    residuals = (values - expected) * math.sqrt(max(len(values) - 1, 1) / freedom)
    kurtoses = np.maximum(1 / variances - (6 / sizes if family.link is LOGIT else 0), -1.0)
    ratio, p_value = overdispersion_test(residuals, variances, kurtoses)
    seen = Seen.YES if p_value < SIGNIFICANCE else Seen.UNSURE if freedom < MOST_UNTESTABLE else Seen.NO
    words = "Each dot is a row. By chance alone, 19 in 20 lie between −2 and 2."
    picture = partial(residual_picture, expected, residuals / np.sqrt(variances), "Expected", words)
    check = overdispersion_check(seen, ratio, "each row has a rate of its own about the fit", picture)
    return ExaminedDesign(check, design, lambda: design.as_family(FAMILIES[family.widened]))


def _zeros_picture(values: Values, expected: Values, chances: Values) -> Figure:
    words = "Each dot is a row: high if it is 0, and low if not. The line should stay close to 0."
    return residual_picture(expected, (values == 0) - chances, "Expected count", words)


def _negative_binomial_logs(values: Values, means: Values, shape: Values | float) -> Values:
    """But for a constant."""
    odds = means / shape
    return np.asarray(special.gammaln(values + shape) - special.gammaln(shape) + values * np.log(odds)) - (
        values + shape
    ) * np.log1p(odds)


def _negative_binomial_shape(values: Values, means: Values) -> float:
    some = slice(None, None, len(values) // _MOST_FOR_SHAPE + 1)
    return float(_SHAPES[_negative_binomial_logs(values[some], means[some], _SHAPES[:, None]).sum(axis=1).argmax()])


def examine_tail(design: Design) -> ExaminedDesign | None:
    """The likeliest shape follows the bulk of the rows. Under a longer tail it understates how unsure a mean is."""
    if design.family not in (families.GAMMA, families.NEGATIVE_BINOMIAL):
        return None
    fit = classical(design).fit
    values, _, means = _counts(design)
    if design.family.whole:
        likeliest = _negative_binomial_shape(values, means)
        scores = (values - means) / np.sqrt(means + means**2 / likeliest)
        by_variance = 1 / max(fit.extra, 1e-4)
    else:
        weights = fit.whiten.roots[design.kept] ** 2
        likeliest = _gamma_shape(max(float(np.mean(weights * (values / means - 1 - np.log(values / means)))), 1e-12))
        scores = (values / means - 1) * np.sqrt(weights * likeliest)
        by_variance = 1 / fit.dispersion
    ratio = float(np.mean(scores**2))
    by_chance = math.sqrt((2 + 6 / likeliest) / len(values))
    found = ratio > max(_NOTABLE_VARIANCE, 1 + 3 * by_chance)
    says = "The largest values are about as large as the model expects."
    if found:
        says = (
            f"A long tail of large values makes the rows vary {plain(ratio, 2)} times as much as their bulk suggests."
        )
    remedy = "the shape was set from the variance of the residuals, as in quasi-likelihood"
    words = "Each dot is a row. Few should lie above 4."
    picture = partial(residual_picture, means, scores, "Expected", words)
    check = Check(SKEW, Seen.YES if found else Seen.NO, says, "a long tail", remedy, picture)
    return ExaminedDesign(check, design, lambda: replace(design, shape=by_variance))


def examine_zeros(design: Design) -> ExaminedDesign | None:
    """Against a negative binomial, since counts that merely vary widely have many zeros too."""
    if design.family.link is not LOG_RATE or design.family.zeros:
        return None
    values, _, means = _counts(design)
    if not (zero := values == 0).any():
        return None
    shape = _negative_binomial_shape(values, means)
    chances = np.exp(-shape * np.log1p(means / shape))
    of_mean = classical(design).matrix[design.kept] * ((values - means) / (1 + means / shape))[:, None]
    of_shape = _negative_binomial_logs(values, means, shape * 1.01) - _negative_binomial_logs(values, means, shape)
    p_value = excess_zeros(zero, chances, np.column_stack([of_mean, of_shape]))
    found = p_value < _ZEROS_SIGNIFICANCE and zero.sum() > chances.sum() + 0.01 * len(values)
    says = f"There are {zero.sum():,} zeros, where about {chances.sum():,.0f} would be expected."
    remedy = "a second, logistic regression gives each row a chance of being 0 for certain"
    picture = partial(_zeros_picture, values, means, chances)
    check = Check(ZEROS, Seen.YES if found else Seen.NO, says, "extra zeros", remedy, picture)
    return ExaminedDesign(check, design, lambda: design.as_family(families.ZERO_INFLATED))
