"""Rows that come in groups: units that have no role, slopes that differ by group, and links between groups."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.bases.glm.classical import classical
from engine.bases.glm.departures.examined import ExaminedDesign, named, residual_picture, shifts
from engine.bases.glm.design import MOST_COLUMNS, Design
from engine.bases.glm.groups import MOST_GROUPS, MOST_VARYING, Groups, has_room
from engine.bases.glm.predictors import Factor, Predictor, Term
from engine.bases.sampled.script import labels_in
from engine.contract.assumptions import BETWEEN, CLUSTERS, VARYING_SLOPES, Check, Seen
from engine.estimators.design_effects import clustering
from engine.estimators.residuals import slopes_between_labels
from engine.figures.figure import Figure
from engine.figures.marks import Values
from engine.observations.departures.clusters import TestedUnits
from engine.observations.units import Units, candidate_units
from engine.tables.column import Column
from engine.wording.names import mentioned
from engine.wording.nouns import listed
from engine.wording.printable import one_line

_MOST_CANDIDATES = 6
_MOST_UNITS = 2  # columns
_CHEAP = 300  # groups; more are modelled only where that matters to an interval
_NOTABLE_VARIANCE = 1.25  # times that of independent rows
_FEWEST_GROUPS = 5
_MOST_FOUND = 3  # slopes that vary
_SLOPES_SIGNIFICANCE = 0.02
_BETWEEN_SIGNIFICANCE = 0.1  # lenient, as the remedy must also move the slope


def worth_modelling(design: Design, codes: np.ndarray) -> bool:
    """Many groups are slow to sample, so they must enlarge the cluster-robust variance of some coefficient."""
    if codes.max() < _CHEAP:
        return True
    pulls = classical(design).influences
    return any(np.sum(np.bincount(codes, pull) ** 2) > _NOTABLE_VARIANCE * pull @ pull for pull in pulls)


def _ranges(design: Design, codes: np.ndarray) -> tuple[Values, Values]:
    """The least and the greatest outcome of each label, from the lowest label to the highest."""
    values = design.observed[0]
    order = np.lexsort((values, codes))
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    low, high = values[order[starts]], values[order[np.append(starts[1:], len(order)) - 1]]
    rising = np.lexsort((high, low))
    return low[rising], high[rising]


def _restates_outcome(design: Design, codes: np.ndarray) -> bool:
    """As bands of a price do, or a person's one outcome repeated in each of their rows."""
    low, high = _ranges(design, codes)
    return bool((high[:-1] <= low[1:]).all())


def _candidates(design: Design) -> Iterator[tuple[Units, np.ndarray]]:
    """With the codes of the rows used."""
    taken = {column.name for column in design.columns_in_use}
    found = candidate_units(design.roles, [design.distinct.used])
    for units in islice((each for each in found if each.name not in taken), _MOST_CANDIDATES):
        codes = np.unique(units.codes[design.rows.used], return_inverse=True)[1]
        if units.evident or not _restates_outcome(design, codes):
            yield units, codes


def _with_unit(design: Design, units: Units, codes: np.ndarray) -> Design:
    """Where units are too many to model, or their rows never differ, one row of each stands for it."""
    if codes.max() >= MOST_GROUPS or not has_room(design.groups, codes.max()) or _restates_outcome(design, codes):
        shuffled = np.random.default_rng(0).permutation(np.flatnonzero(design.kept))
        others = np.delete(shuffled, np.unique(codes[shuffled], return_index=True)[1])
        return replace(design, thinned=np.union1d(design.thinned, design.sparing(others)))
    column = design.roles.table.column(units.name)
    own, names = column.labels()
    if (own[design.rows.used] < 0).any():
        column = Column.of(column.name, [names[code] if code >= 0 else f"row {at}" for at, code in enumerate(own, 1)])
    groups = Groups(column, labels_in(column, design.rows), "unit", one_line(column.name))
    return replace(design, groups=(*design.groups, groups))


def _group_picture(codes: np.ndarray, residuals: Values, name: str) -> Figure:
    codes = np.unique(codes, return_inverse=True)[1]
    places = np.argsort(np.argsort(np.bincount(codes, residuals) / np.bincount(codes))).astype(float) + 1
    words = "Each dot is a row. Where a label's rows are alike, they lie close to the line."
    return residual_picture(places[codes], residuals, f"{name}, from lowest to highest", words)


def examine_units(design: Design) -> ExaminedDesign | None:
    if design.thinned.size or any(groups.origin == "unit" for groups in design.groups):
        others = tuple(groups for groups in design.groups if groups.origin != "unit")
        design = replace(design, groups=others, thinned=np.empty(0, np.intp))
    if not (candidates := list(_candidates(design))):
        return None
    found: list[tuple[Units, np.ndarray]] = []
    remedied = design
    for units, codes in candidates:
        scores = classical(remedied).scores
        dependence = clustering(scores - scores.mean(), np.ones(len(scores)), codes[remedied.kept])
        if len(found) < _MOST_UNITS and TestedUnits(units, [dependence]).matters and worth_modelling(remedied, codes):
            found.append((units, codes))
            remedied = _with_unit(remedied, units, codes)
    shown, codes = (found or candidates)[0]
    names = listed([mentioned(units.name) for units, _ in found or candidates[:1]])
    says = f"Rows with the same {names} are alike, so they count for less than as many unrelated rows would."
    if not found:
        says = f"Rows with the same {names} are hardly more alike than any others."
        remedied = _with_unit(design, shown, codes) if codes.max() < _CHEAP else design
    remedy = f"one row was drawn for each {names}" if remedied.thinned.size else f"the intercept varies by {names}"
    picture = partial(_group_picture, codes[design.kept], classical(design).scores, shown.name)
    check = Check(CLUSTERS, Seen.YES if found else Seen.NO, says, f"several rows for each {names}", remedy, picture)
    return ExaminedDesign(check, design, lambda: remedied)


class _Suspect(NamedTuple):
    p_value: float
    place: int  # of the groups
    predictor: Predictor


def _pairings(design: Design) -> Iterator[tuple[int, Groups, Predictor]]:
    """Each predictor that varies within enough groups."""
    for place, groups in enumerate(design.groups):
        if groups.origin != "date" and len(groups.labels.names) >= _FEWEST_GROUPS:
            within = (each for each in design.predictors if all(groups.share_within(f) > 1e-4 for f in each.factors))
            yield from ((place, groups, each) for each in within)


def _group_names(design: Design, suspects: list[_Suspect]) -> str:
    return listed([mentioned(design.groups[at].column.title) for at in dict.fromkeys(each.place for each in suspects)])


def _group_means(design: Design, groups: Groups, factor: Factor) -> Values:
    return groups.means(factor.of(factor.predictor.values), design.kept * 1.0)[groups.labels.codes]


def _with_between(design: Design, suspects: list[_Suspect]) -> Design:
    for _, place, predictor in suspects:
        groups = design.groups[place]
        if len(design.regressors) + len(predictor.factors) <= MOST_COLUMNS:
            design = design.with_groups(groups, replace(groups, between=(*groups.between, *predictor.factors)))
    return design


def _between_picture(design: Design, suspect: _Suspect) -> Figure:
    groups = design.groups[suspect.place]
    fit = classical(design).fit
    firsts = np.unique(groups.labels.codes, return_index=True)[1]
    levels = groups.means(fit.working - fit.linear + sum(fit.effects), fit.whiten.roots**2)
    x = _group_means(design, groups, suspect.predictor.factors[0])[firsts]
    label = f"Average {suspect.predictor.factors[0].name} in each {groups.name}"
    return residual_picture(
        x, levels[groups.labels.codes[firsts]], label, "Each dot is a group. The line should be flat."
    )


def examine_between(design: Design) -> ExaminedDesign | None:
    """Mundlak's (1978) test, of adding each group's mean of a predictor."""
    if any(groups.between for groups in design.groups):
        design = replace(design, groups=tuple(replace(groups, between=()) for groups in design.groups))
    suspects = []
    for place, groups, predictor in _pairings(design):
        unbalanced = all(groups.share_within(factor) < 0.999 for factor in predictor.factors)
        if unbalanced and len(predictor.factors) < len(groups.labels.names) / 3:
            means = np.column_stack([_group_means(design, groups, factor) for factor in predictor.factors])
            suspects.append(_Suspect(classical(design).pattern(means - means.mean(axis=0)).p_value, place, predictor))
    if not suspects:
        return None
    suspects.sort(key=lambda each: each.p_value)

    def matters(suspect: _Suspect) -> bool:
        if suspect.p_value > _BETWEEN_SIGNIFICANCE / math.sqrt(len(suspects)):
            return False
        separate = _with_between(design, [suspect])
        slopes = (Term((factor,)).slope for factor in suspect.predictor.factors)
        return any(shifts(design, separate, {slope: 1.0}, {slope: 1.0}) for slope in slopes)

    found = list(filter(matters, suspects))
    shown = found or suspects[:1]
    names, groups_named = named([each.predictor for each in shown]), _group_names(design, shown)
    says = "The links are much the same within groups as between them."
    if found:
        says = f"The link with {names} is different from one {groups_named} to the next than within each. "
        says += "Groups differ in other ways too, so the link within them is the one reported."
    remedy = f"the group means of {names} have slopes of their own, so that the main slopes are those within groups"
    brief = f"other differences from one {groups_named} to the next"
    picture = partial(_between_picture, design, shown[0])
    check = Check(BETWEEN, Seen.YES if found else Seen.NO, says, brief, remedy, picture)
    return ExaminedDesign(check, design, partial(_with_between, design, shown))


def _within(design: Design, groups: Groups, factor: Factor) -> Values:
    """Its distance from its group's mean, in weighted rows."""
    fitted = classical(design)
    roots = fitted.fit.whiten.roots
    values = fitted.uncarried(factor.of(factor.predictor.values)[:, None])[:, 0]
    return np.asarray(roots * (values - groups.means(values, roots**2)[groups.labels.codes]))


def _with_slopes(design: Design, suspects: list[_Suspect]) -> Design:
    for _, place, predictor in suspects:
        groups = design.groups[place]
        if has_room(design.groups, len(groups.labels.names)) and len(groups.varying) < MOST_VARYING:
            design = design.with_groups(groups, replace(groups, found=(*groups.found, predictor.factors[0])))
    return design


def _slopes_picture(design: Design, suspect: _Suspect) -> Figure:
    groups = design.groups[suspect.place]
    fit = classical(design).fit
    x = _within(design, groups, suspect.predictor.factors[0])
    lengths = np.sqrt(np.bincount(groups.labels.codes, x * x) * fit.dispersion)
    known = lengths > 1e-6 * lengths.max()
    scores = np.sort(np.bincount(groups.labels.codes, x * fit.residuals)[known] / lengths[known])
    words = "Each dot is a group's own slope against the common one. By chance alone, 19 in 20 lie between −2 and 2."
    return residual_picture(np.arange(1.0, len(scores) + 1), scores, f"{groups.name}, from lowest to highest", words)


def examine_slopes(design: Design) -> ExaminedDesign | None:
    if any(groups.found for groups in design.groups):
        design = replace(design, groups=tuple(replace(groups, found=()) for groups in design.groups))
    suspects = []
    for place, groups, predictor in _pairings(design):
        if len(predictor.factors) == 1 and predictor.factors[0] not in groups.stated and groups.origin != "season":
            fit = classical(design).fit
            x = _within(design, groups, predictor.factors[0])
            pattern = slopes_between_labels(fit.residuals, x, groups.labels.codes, fit.freedom)
            suspects.append(_Suspect(pattern.p_value, place, predictor))
    if not suspects:
        return None
    suspects.sort(key=lambda each: each.p_value)
    found = [each for each in suspects if each.p_value < _SLOPES_SIGNIFICANCE / len(suspects)][:_MOST_FOUND]
    shown = found or suspects[:1]
    names, groups_named = named([each.predictor for each in shown]), _group_names(design, shown)
    says = "The effects are much the same in every group."
    if found:
        says = f"The effect of {names} differs from one {groups_named} to the next, so its average is less sure."
    remedy = f"the slope of {names} varies by {groups_named}"
    brief = f"effects that differ by {groups_named}"
    picture = partial(_slopes_picture, design, shown[0])
    check = Check(VARYING_SLOPES, Seen.YES if found else Seen.NO, says, brief, remedy, picture)
    return ExaminedDesign(check, design, partial(_with_slopes, design, shown))
