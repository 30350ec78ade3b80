"""A regression's effects, in sentences and key figures."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.analyses.regression.links import PredictorEffect, tangled
from engine.bases.glm.averages import PredictorChange
from engine.bases.glm.families import LOGIT
from engine.bases.glm.fitted import R_SQUARED, Fitted
from engine.bases.glm.phrases import Spoken, clause, difference_unit, mean_name, sized, subject
from engine.bases.glm.predictors import Predictor
from engine.bases.glm.profiles import profile
from engine.beliefs.distribution import number_text
from engine.beliefs.sampled import Sampled
from engine.contract.finding import KeyFigure
from engine.contract.posterior import Quantity
from engine.figures.axis import are_years
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.views.summary import Central, Summary, key_figure
from engine.wording.amounts import amount
from engine.wording.dates import SECONDS_A_DAY, date_words
from engine.wording.names import mentioned
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import PERCENT, plain

_PLACES = 41  # at which a curve is looked at
_ENDS = (0.02, 0.98)  # of a predictor's values, between which its curve is described
_NOTABLE_TURN = 0.1  # of the curve's whole range


def typical_outcome(fitted: Fitted) -> Summary:
    """Of a model with no predictors."""
    label, unit = mean_name(fitted.design)
    means = profile(fitted, {}).expected
    return Central(
        Quantity(label if fitted.design.family.link is LOGIT else f"Average {label}", Sampled(means), unit),
        fitted.interval,
    )


def largest_change(fitted: Fitted, predictor: Predictor) -> PredictorChange:
    changes = (each for each in fitted.problem.changes if each.factor.predictor is predictor and not each.stratum)
    return max(changes, key=lambda change: abs(fitted.run.draws(change.name).mean()))


def _leaves_out_zero(fitted: Fitted, draws: Values) -> bool:
    """Whether their central interval does."""
    return bool(abs(2 * (draws > 0).mean() - 1) >= fitted.interval)


def _statement(fitted: Fitted, predictor: Predictor) -> str:
    change = largest_change(fitted, predictor)
    draws = fitted.differences(change)
    falls = np.median(draws) < 0
    about, likely = sized(fitted.summary("", -draws if falls else draws), difference_unit(fitted.design))
    spoken = subject(fitted.design)
    if not predictor.choices and not _leaves_out_zero(fitted, draws):  # as when zeros and amounts pull apart
        name = Spoken.of(predictor.title)
        return capitalised(f"{name.does('are')} linked with {spoken.words}, but with no clear difference on average.")
    if predictor.choices:
        effect = f"{spoken.does('are')} {about} {'lower' if falls else 'higher'}"
    else:
        effect = f"{spoken.does('fall' if falls else 'rise')} by {about}"
    return capitalised(f"{effect} {clause(change.factor)}, {likely}.")


def _turn(expected: Values, sign: int) -> int | None:
    """The place of a peak, or with a sign of −1 of a dip, that clearly stands out from both sides."""
    heights = sign * expected.mean(axis=0)
    top = int(heights.argmax())
    for side in (int(heights[: top + 1].argmin()), top + int(heights[top:].argmin())):
        drops = sign * (expected[:, top] - expected[:, side])
        if drops.mean() <= max(2.5 * drops.std(), _NOTABLE_TURN * np.ptp(heights)):
            return None
    return top


def _along(fitted: Fitted, predictor: Predictor) -> tuple[Values, Values]:
    """Places along a curve, and the draws of what is expected at each."""
    low, high = np.quantile(predictor.values[fitted.design.kept], _ENDS, method="nearest").tolist()
    grid = np.linspace(low, high, _PLACES)
    return grid, profile(fitted, {predictor: grid}).expected


def _curve_statement(fitted: Fitted, predictor: Predictor) -> str:
    design = fitted.design
    grid, expected = _along(fitted, predictor)
    unit = mean_name(design)[1]
    spoken = subject(design)
    along = Spoken.of(predictor.title).words

    def height(place: int) -> str:
        about = Central(Quantity("", Sampled(expected[:, place]), unit), fitted.interval).about
        return about if unit.percent else amount(about, design.outcome.column.unit)

    def at(place: int) -> str:
        if predictor.kind == "date":
            return date_words(grid[place] * SECONDS_A_DAY)
        rounded = float(number_text(grid[place], 2, np.ptp(grid) / 2))
        if predictor.column.in_percent:
            return PERCENT.exact(rounded)
        return amount(f"{rounded:.0f}" if are_years(predictor.values) else plain(rounded, 12), predictor.column.unit)

    dip, peak = _turn(expected, -1), _turn(expected, 1)
    if dip is not None and peak is not None:
        turns = {dip: f"a low of {height(dip)} near {at(dip)}", peak: f"a high of {height(peak)} near {at(peak)}"}
        first, second = (turns[place] for place in sorted(turns))
        return capitalised(f"{spoken.does('swing')} with {along}: {first}, then {second}.")
    if (turn := peak if dip is None else dip) is not None:
        most, then = ("highest", "lower") if dip is None else ("lowest", "higher")
        return capitalised(
            f"{spoken.does('are')} {most}, at {height(turn)}, with {along} near {at(turn)}, and {then} on both sides."
        )
    verb = "rise" if expected[:, -1].mean() > expected[:, 0].mean() else "fall"
    ends = f"from {height(0)} at {at(0)} to {height(-1)} at {at(-1)}"
    return capitalised(f"{spoken.does(verb)} with {along}, along a curve: {ends}.")


def _names(found: Iterable[PredictorEffect]) -> str:
    return listed([Spoken.of(link.predictors[0].title).words for link in found], 4)


def _pair_sentence(link: PredictorEffect) -> str:
    first, second = (Spoken.of(each.title).words for each in link.predictors)
    return f"The effect of {first} depends on {second}."


def _tangled_sentences(fitted: Fitted, alike: Sequence[Predictor]) -> list[str]:
    if not alike:
        return []
    names = listed([Spoken.of(each.title).words for each in alike], 4)
    return [
        f"Together, {names} are linked with {subject(fitted.design).words}, but too alike to tell which matters.",
        "Keep only one of them to see its effect.",
    ]


def _nothing_clear(fitted: Fitted, found: Sequence[PredictorEffect]) -> tuple[str, str]:
    """`found` are single predictors, the surest first."""
    name = Spoken.of(found[0].predictors[0].title)
    outcome = subject(fitted.design).words
    headline = f"No predictor is clearly linked with {outcome}."
    if len(found) == 1:
        (only,) = found[0].predictors
        headline = f"There is no clear link between {name.words} and {outcome}."
        if fitted.design.carry and (only.kind == "date" or are_years(only.values)):
            headline = capitalised(f"{subject(fitted.design).does('wander')} over time, with no clear steady trend.")
    draws = fitted.run.draws(largest_change(fitted, found[0].predictors[0]).name)
    if not _leaves_out_zero(fitted, draws):
        return headline, "There may still be links that more rows would show."
    if len(found) == 1:
        return headline, "There are signs of one, but they could still be chance."
    return headline, capitalised(f"{name.does('come')} closest, but among {len(found)} tried that could be chance.")


def sentences(fitted: Fitted, found: Sequence[PredictorEffect]) -> tuple[str, str]:
    if not found:
        typical = typical_outcome(fitted)
        return f"{typical.quantity.label} is {typical.about}, {typical.likely}.", ""
    design = fitted.design
    singles = [link for link in found if len(link.predictors) == 1]
    pairs = [link for link in found if len(link.predictors) > 1 and link.clear]
    clear = [link for link in singles if link.clear]
    alike = tangled(fitted, found)
    if not clear and not pairs and not alike:
        return _nothing_clear(fitted, singles)
    detail = [*map(_pair_sentence, pairs[:2]), *_tangled_sentences(fitted, alike)]
    if clear:
        (lead,) = clear[0].predictors
        headline = (_curve_statement if design.is_curved(lead) else _statement)(fitted, lead)
        partners = dict.fromkeys(each for link in found if lead in link.predictors for each in link.predictors)
        if others := [Spoken.of(each.title).words for each in partners if each is not lead]:
            detail.insert(0, f"That is on average over {listed(others, 3)}.")
    else:
        headline = detail.pop(0)
    told = {*alike, *(predictor for link in pairs[:2] for predictor in link.predictors)}
    if also := [link for link in clear[1:] if link.predictors[0] not in told]:
        detail.append(f"There is also a clear link with {_names(also)}.")
    told.update(predictor for link in pairs for predictor in link.predictors)
    if unclear := [link for link in singles if not link.clear and link.predictors[0] not in told]:
        detail.append(f"There is no clear link with {' or '.join(_names(unclear).rsplit(' and ', 1))}.")
    if len(design.predictors) > 1:
        detail.append("Each effect holds the other predictors fixed.")
    return headline, " ".join([*detail, "A link need not be a cause."])


def _key_figure(fitted: Fitted, predictor: Predictor) -> KeyFigure:
    """The average slope of a curve can be 0 however much it matters, so that is summed up by its range."""
    if not fitted.design.is_curved(predictor):
        change = largest_change(fitted, predictor)
        difference = fitted.summary(capitalised(change.factor.words), fitted.differences(change))
        return key_figure(difference, "The difference on average.")
    expected = _along(fitted, predictor)[1] * (fitted.to_shown / fitted.per_row)
    heights = expected.mean(axis=0)
    gaps = expected[:, heights.argmax()] - expected[:, heights.argmin()]
    reach = fitted.summary(f"Full effect of {mentioned(predictor.title, 20)}", gaps)
    return key_figure(reach, "How far the highest point of its curve lies above the lowest.")


def key_figures(fitted: Fitted, found: Sequence[PredictorEffect]) -> list[KeyFigure]:
    """What carries over from date to date would count as explained, so that share is then left out."""
    design = fitted.design
    quantities = fitted.quantities
    figures = [] if found else [key_figure(typical_outcome(fitted))]
    unit = difference_unit(design)
    for (predictor,) in [link.predictors for link in found if len(link.predictors) == 1][:2]:
        figure = _key_figure(fitted, predictor)
        figures.append(figure._replace(value=amount(figure.value, unit.removeprefix("percentage "))))
    if R_SQUARED in quantities and not design.carry:
        tip = "R²: how much of the outcome's variance the model accounts for, groups included."
        figures.append(key_figure(Central(quantities[R_SQUARED], fitted.interval), tip))
    keys = [*(Key.typed(groups.spread(None)) for groups in design.groups), Key("sd")]
    spreads = [quantities[key] for key in keys if key in quantities]
    figures += [key_figure(Central(spread, fitted.interval), "A standard deviation.") for spread in spreads]
    return figures[:3]
