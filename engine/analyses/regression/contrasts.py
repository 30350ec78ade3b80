"""The Contrasts tab: the average outcome for each label, the differences between labels, and how sure each is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.analyses.regression.views import by_size
from engine.bases.glm.averages import Stratum, average_name
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.phrases import difference_name, difference_unit, mean_name
from engine.bases.glm.predictors import Predictor
from engine.beliefs.arrays import central
from engine.beliefs.sampled import Sampled
from engine.contract.finding import Page, Pick, Picks
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import OptionalNumber
from engine.figures.marks import MarkRole, Values
from engine.figures.sheet import Heading
from engine.views.forest import Forest, ForestRow
from engine.views.paging import one_of
from engine.views.summary import Central
from engine.wording.amounts import amount
from engine.wording.chances import shortened
from engine.wording.numbers import PERCENT, chance, plain, significant

NEGLIGIBLE = OptionalNumber(
    "negligible",
    "Too small to matter",
    low=0,
    empty="automatic",
    refits=False,
    tip="In Contrasts, a difference within this much of 0 is negligible. Auto is a tenth of the outcome's sd.",
)
_EVERY_EFFECT = "Every predictor"
_AVERAGES, _PAIRS = "Averages", "All pairs"


class _Subject(NamedTuple):
    """The labels of a predictor, in all the rows or in each of the strata of a partner."""

    predictor: Predictor
    strata: Sequence[Stratum | None]


@dataclass(frozen=True, eq=False)
class Contrasts:
    recipe: Recipe
    fitted: Fitted

    @property
    def _usual_margin(self) -> float:
        """A tenth of the outcome's sd, as Kruschke (2018) suggests."""
        design = self.fitted.design
        values, sizes = (each[design.kept & (design.observed[1] > 0)] for each in design.observed)
        spread = (values / sizes).std() * (100 if design.outcome.in_percent else 1)
        return significant(spread / 10, 1)

    def _subjects(self) -> dict[str, _Subject]:
        found: dict[str, _Subject] = {}
        for change in self.fitted.problem.changes:
            predictor, stratum = change.factor.predictor, change.stratum
            if change.factor == predictor.factors[0] and predictor.choices:
                name = f"{predictor.name}, by {stratum.predictor.name}" if stratum else predictor.name
                found[name] = _Subject(predictor, [*(found[name].strata if name in found else ()), stratum])
        return found

    def page(self, picks: Picks) -> Page:
        fitted = self.fitted
        subjects = self._subjects()
        of = one_of("of", "Of", [*subjects, _EVERY_EFFECT], picks)
        if (subject := subjects.get(of.value)) is None:
            changes = by_size(fitted)
            names = (f"… where {each.stratum.words}" if each.stratum else each.factor.words for each in changes)
            return self._differences([*zip(names, map(fitted.differences, changes), strict=True)], [of])
        predictor = subject.predictor
        labels = {level: shortened(predictor.choices[level], 18) for level in predictor.shown}
        against = {f"Against {predictor.choices[level]}": level for level in labels}
        show = one_of("show", "Show", [_AVERAGES, _PAIRS, *against], picks)
        if show.value == _AVERAGES:
            return self._averages(subject, labels, [of, show])
        pairs = list(combinations(labels, 2))
        if (reference := against.get(show.value)) is not None:
            pairs = [(reference, level) for level in labels if level != reference]
        found = []
        for stratum in subject.strata:
            means = {level: fitted.run.draws(average_name(predictor, level, stratum)) for level in labels}
            for first, second in pairs:
                name = f"{labels[second]} vs {labels[first]}" + (f", {stratum.words}" if stratum else "")
                found.append((name, (means[second] - means[first]) * fitted.to_shown))
        return self._differences(found, [of, show])

    def _averages(self, subject: _Subject, labels: dict[int, str], controls: list[Pick]) -> Page:
        fitted = self.fitted
        predictor = subject.predictor
        label, unit = mean_name(fitted.design)
        rows = []
        for stratum in subject.strata:
            for level, name in labels.items():
                draws = fitted.run.draws(average_name(predictor, level, stratum)) * fitted.per_row
                summary = Central(Quantity(name, Sampled(draws), unit), fitted.interval)
                name = f"{name}, {stratum.words}" if stratum else name
                rows.append(ForestRow.of(summary, name, MarkRole.SERIES, predictor.colour(level)))
        mass = PERCENT.exact(fitted.interval)
        caption = f"The average under each label, with all else as it is, and its central {mass} interval."
        return replace(Forest(label, unit).whole_page(rows, caption, predictor.title), controls=controls)

    def _differences(self, found: Sequence[tuple[str, Values]], controls: list[Pick]) -> Page:
        fitted = self.fitted
        stated = NEGLIGIBLE.read(self.recipe)
        margin = self._usual_margin if stated is None else stated
        within = amount(plain(margin), difference_unit(fitted.design))
        names = [name for name, _ in found]
        draws = [own.ravel() for _, own in found]
        ends = np.array([central(own, fitted.interval) for own in draws]).T
        above = Heading("Above 0", "The chance that it is.")
        negligible = Heading("Negligible", f"The chance that it lies within {within} of 0.")
        chances = {above: lambda at: _share(draws[at] > 0), negligible: lambda at: _share(abs(draws[at]) <= margin)}

        def row(at: int) -> ForestRow:
            return ForestRow.between(names[at], *ends[:, at].tolist())

        caption = f"Intervals are central {PERCENT.exact(fitted.interval)}. Within {within} of 0 counts as negligible."
        forest = Forest(difference_name(fitted.design), null=0)
        page = forest.listing(names, ends, row, caption, "Contrast", chances)
        return replace(page, controls=[pick for pick in controls if len(pick.choices) > 1])


def _share(holds: np.ndarray) -> str:
    """Briefly, for a narrow column."""
    return chance(holds.mean()).replace("more than ", "> ").replace("less than ", "< ")
