"""The Contrasts tab: the average outcome for each label, the differences between labels, and how sure each is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from engine.analyses.regression.views import by_size
from engine.bases.glm.averages import Stratum, average_name
from engine.bases.glm.families import LOGIT
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.phrases import difference_name, difference_unit, mean_name
from engine.bases.glm.predictors import Predictor
from engine.beliefs.sampled import Sampled
from engine.contract.finding import Page, Pick, Picks, View
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import OptionalNumber
from engine.figures.figure import Figure
from engine.figures.marks import Role, Rule, Values
from engine.figures.sheet import Heading, Sheet
from engine.inputs.fields import SettingsInput
from engine.views.forest import MOST_ROWS, Forest, ForestRow
from engine.views.paging import one_of, page_of
from engine.views.summary import Central
from engine.wording.amounts import amount
from engine.wording.chances import shortened
from engine.wording.numbers import PERCENT, chance, plain

NEGLIGIBLE = OptionalNumber(
    "negligible",
    "Too small to matter",
    low=0,
    refits=False,
    tip="A difference within this much of 0 is negligible. Left empty, it is a tenth of the outcome's usual spread.",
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
        spread = (values / sizes).std() * (100 if design.family.link is LOGIT else 1)
        return float(f"{spread / 10:.1g}")

    def view(self) -> View:
        return View("Contrasts", self._page, [SettingsInput([replace(NEGLIGIBLE, empty=plain(self._usual_margin))])])

    def _subjects(self) -> dict[str, _Subject]:
        found: dict[str, _Subject] = {}
        for change in self.fitted.problem.changes:
            predictor, stratum = change.factor.predictor, change.stratum
            if change.factor == predictor.factors[0] and predictor.choices:
                name = f"{predictor.name}, by {stratum.predictor.name}" if stratum else predictor.name
                found[name] = _Subject(predictor, [*(found[name].strata if name in found else ()), stratum])
        return found

    def _page(self, picks: Picks) -> Page:
        fitted = self.fitted
        subjects = self._subjects()
        of = one_of("of", "Of", [*subjects, _EVERY_EFFECT], picks)
        if (subject := subjects.get(of.value)) is None:
            changes = by_size(fitted)
            names = (f"… where {each.stratum.words}" if each.stratum else each.factor.words for each in changes)
            return self._differences([*zip(names, map(fitted.differences, changes), strict=True)], [of], picks)
        predictor = subject.predictor
        labels = {level: shortened(predictor.choices[level], 18) for level in predictor.shown}
        against = {f"Against {predictor.choices[level]}": level for level in labels}
        show = one_of("show", "Show", [_AVERAGES, _PAIRS, *against], picks)
        if show.value == _AVERAGES:
            return self._averages(subject, labels, [of, show], picks)
        pairs = list(combinations(labels, 2))
        if (reference := against.get(show.value)) is not None:
            pairs = [(reference, level) for level in labels if level != reference]
        found = []
        for stratum in subject.strata:
            means = {level: fitted.run.draws(average_name(predictor, level, stratum)) for level in labels}
            for first, second in pairs:
                name = f"{labels[second]} vs {labels[first]}" + (f", {stratum.words}" if stratum else "")
                found.append((name, (means[second] - means[first]) * fitted.to_shown))
        return self._differences(found, [of, show], picks)

    def _averages(self, subject: _Subject, labels: dict[int, str], controls: list[Pick], picks: Picks) -> Page:
        fitted = self.fitted
        predictor = subject.predictor
        label, unit = mean_name(fitted.design)
        rows = []
        for stratum in subject.strata:
            for level, name in labels.items():
                draws = fitted.run.draws(average_name(predictor, level, stratum)) * fitted.per_row
                summary = Central(Quantity(name, Sampled(draws), unit), fitted.interval)
                name = f"{name}, {stratum.words}" if stratum else name
                rows.append(ForestRow.of(summary, name, Role.SERIES, predictor.colour(level)))
        caption = (
            f"The average if every row had each label of {shortened(predictor.title, 30)} and were otherwise as it "
            f"is, with its central {PERCENT.exact(fitted.interval)} interval."
        )
        page = Forest(label, unit).page(rows, caption, picks)
        return replace(page, controls=[*controls, *page.controls])

    def _differences(self, found: Sequence[tuple[str, Values]], controls: list[Pick], picks: Picks) -> Page:
        fitted = self.fitted
        stated = NEGLIGIBLE.read(self.recipe)
        margin = self._usual_margin if stated is None else stated
        shown, pages = page_of(len(found), picks, MOST_ROWS)
        rows, cells = [], []
        for name, draws in (found[at] for at in shown):
            rows.append(ForestRow.of(fitted.summary(name, draws)))
            cells.append((name, rows[-1].numbers, chance((draws > 0).mean()), chance((abs(draws) <= margin).mean())))
        edges = [Rule(f"negligible {side}", side * margin, role=Role.FAINT) for side in (-1, 1)]
        panel = Forest(difference_name(fitted.design), null=0, references=edges, tabulated=True).panel(rows)
        within = amount(plain(margin), difference_unit(fitted.design))
        headings = (
            Heading("Contrast", numeric=False),
            Heading("Difference", f"The median, and the central {PERCENT.exact(fitted.interval)} interval."),
            Heading("Chance above 0"),
            Heading("Chance negligible", f"That it lies within {within} of 0."),
        )
        caption = f"Between the faint lines, within {within} of 0, a difference is too small to matter."
        controls = [*(pick for pick in controls if len(pick.choices) > 1), *pages]
        return Page(Figure([panel], caption), Sheet(headings, cells), caption, controls)
