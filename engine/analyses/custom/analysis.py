"""Any model, written in the model language and sampled."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.analyses.custom import sentences as words
from engine.analyses.custom.bands import BY_ROW, bands_page
from engine.analyses.custom.faults import checked_model
from engine.analyses.custom.fit import SampledModel
from engine.analyses.custom.groups import GROUPS, forest_page
from engine.analyses.custom.inputs import HEADLINE, MODEL
from engine.analyses.custom.linked import LinkedPriorsInput, resolved
from engine.analyses.custom.misfits import model_checks
from engine.analyses.custom.predictions import PREDICTIONS, predictable, predictions_page
from engine.analyses.custom.prior_plots import prior_plots
from engine.analyses.custom.stated import prior_tests
from engine.analyses.custom.typing_aids import words_of
from engine.contract.analysis import Fit
from engine.contract.cards import Card, Outline
from engine.contract.comparable import CHECK_SETTINGS, Comparable
from engine.contract.finding import MISSING_CELL, Finding, Page, Picks, View
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.contract.topics import Topic
from engine.errors import InputError
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Mark, MarkRole, Points
from engine.inputs.fields import ModelInput, QuantityInput, SettingsInput
from engine.inputs.observations import ObservationsInput
from engine.inputs.sampling import sampler_card
from engine.model.model import Model
from engine.tables.table import Table
from engine.views.density import density_panel
from engine.views.paging import some_of
from engine.wording.numbers import PERCENT, WHOLE

_PLACEHOLDER = "# my_column ~"  # in the text of a new model
_PANELS = 6
_MOST_BARS = 150
_MOST_DOTS = 800


class Custom(Comparable[Model]):
    title = "Custom model"
    question = "What does my own model say?"
    icon = "function-variant"
    topic = Topic.REASONING
    known_as = "MCMC, PyMC, Stan, brms, probabilistic programming, hierarchical, nonlinear, formula"
    settings = (MODEL, HEADLINE, *CHECK_SETTINGS)
    names_own_priors = True

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        method = sampler_card(exact=False)
        return [
            Card("Model and priors", [ModelInput(MODEL), LinkedPriorsInput.of(recipe), QuantityInput(HEADLINE)]),
            Card("Observations", [ObservationsInput()]),
            method._replace(inputs=[*method.inputs, SettingsInput([INTERVAL])]),
        ]

    def check(self, recipe: Recipe) -> Model:
        text = resolved(recipe).text
        table = recipe.observations
        if table is not None and table.rows and _PLACEHOLDER in text and not _names_a_column(text, table):
            raise InputError(
                "Now say how the data arose. Start from one of the Templates, which are written for your columns, "
                'or add a line with a column before "~".',
                field=MODEL.field,
            )
        return checked_model(text, table)

    def model_of(self, problem: Model) -> Model:
        return problem

    def outline(self, problem: Model) -> Outline:
        return Outline(words.model_in_words(problem), prior_plots(problem))

    def present(self, recipe: Recipe, problem: Model, fit: Fit[None]) -> Finding:
        assert fit.sampling is not None
        found = SampledModel(problem, fit.sampling, INTERVAL.read(recipe), HEADLINE.read(recipe))
        return Finding(
            headline=words.headline(found),
            detail=words.detail(found),
            key_figures=words.key_figures(found),
            views=_views(found),
            warnings=words.headline_notices(found),
            checks=model_checks(found),
            prior_tests=prior_tests(found),
            posterior=found.posterior,
            preview=partial(_preview, recipe, problem),
            model=problem.text.strip(),
            priors="as stated in the model",
            joint_priors=resolved(recipe).joint,
            data=words.data_in_words(problem),
            rows_used=problem.rows_used,
            rows_skipped=problem.rows_skipped,
            why_skipped=f"{MISSING_CELL}, or that only supply earlier values" if problem.timed else MISSING_CELL,
            sampled=problem,
            traces_first=not fit.sampling.final,
        )


def _views(found: SampledModel) -> list[View]:
    """The tab that shows the headline's quantity comes first."""
    model, forecast = found.model, predictable(found.model)
    offered = [
        (View(PREDICTIONS, partial(predictions_page, found)), forecast),
        (View(GROUPS, partial(forest_page, found)), found.groups),
        (View(BY_ROW, partial(bands_page, found)), model.row_definitions),
    ]
    leading = [view for view, names in offered if found.lead in names]
    others = [view for view, names in offered if names and found.lead not in names]
    return [*leading, View("Belief", partial(_beliefs, found)), *others]


def _names_a_column(text: str, table: Table) -> bool:
    names = {word.text for line in text.splitlines() for word in words_of(line) if word.kind == "name"}
    return any(map(table.has, names))


def _belief_panel(found: SampledModel, name: str) -> Panel:
    title = f"{words.spoken(found, name)}: {words.reading(found, name)}"
    if (probability := found.chance_of(name)) is None:
        return density_panel(found.summary(name), title)
    bars = Bars("bars", np.arange(2.0), np.array([1 - probability, probability]), 0.6)
    return Panel(Axis(-0.6, 1.6, categories=("No", "Yes")), Axis(0, 1.05, unit=PERCENT), [bars], title)


def _beliefs(found: SampledModel, picks: Picks) -> Page:
    names, controls = some_of(found.in_order, picks, _PANELS)
    panels = [_belief_panel(found, name) for name in names]
    description = f"The belief about each quantity, with its {found.summary(names[0]).interval_name} shaded."
    return Page(Figure(panels, description, (1, 1) if len(panels) > 3 else (1,)), None, description, controls)


def _preview(recipe: Recipe, model: Model) -> Figure | None:
    """The first observed column, row by row."""
    table = recipe.observations
    name = next((name for name in model.observed if table is not None and table.has(name)), None)
    if table is None or name is None or table.column(name).kind not in ("number", "yes_no"):
        return None
    column = table.column(name)
    values = column.numbers() if column.kind == "number" else column.yes_no().values
    rows = np.flatnonzero(np.isfinite(values))
    if not len(rows):
        return None
    if len(rows) > _MOST_DOTS:  # a fair sample, with the extremes so that a mistyped value shows
        extremes = rows[[values[rows].argmin(), values[rows].argmax()]]
        rows = np.union1d(np.random.default_rng(0).choice(rows, _MOST_DOTS, replace=False), extremes)
    x, y = rows.astype(float) + 1, values[rows]
    counts = len(y) <= _MOST_BARS and y.min() >= 0 and bool((y == y.round()).all())
    mark: Mark = Bars("data", x, y, role=MarkRole.DATA) if counts else Points("data", x, y, 3, role=MarkRole.DATA)
    heights = Axis(0, y.max() or 1, unit=WHOLE) if counts else Axis.around(y.min(), y.max())
    return Figure([Panel(Axis(0, table.rows + 1, f"{name}, by row", WHOLE), heights, [mark])], f"{name} by row.")


ANALYSIS = Custom()
