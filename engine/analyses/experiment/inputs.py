"""What an experiment asks for, and what the headings of a raw export already say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from engine.analyses.experiment.headings import (
    adds_up,
    could_be_outcome,
    evident_control,
    is_earlier,
    is_segment,
    shows_direction,
)
from engine.analyses.experiment.metrics import (
    GUARDRAIL,
    METRICS,
    PRIMARY,
    Measure,
    Metric,
    Typed,
    higher_is_better,
)
from engine.contract.cards import Input
from engine.contract.choices import ColumnChoice, UnchosenError
from engine.contract.recipe import Recipe
from engine.contract.roles import UNDECIDED, names_in
from engine.errors import InputError
from engine.inputs.arms import BASELINE, SPLIT, labels_of
from engine.inputs.candidates import free_places, identifies_rows
from engine.inputs.column_words import named_in, spoken_column
from engine.inputs.direction import is_unwelcome
from engine.inputs.observations import DATE, Layout, ObservationsInput
from engine.inputs.priors import LEVEL, PriorInput
from engine.inputs.role import GROUP, Role
from engine.inputs.suggestions import taken_by
from engine.observations.units import UNIT, people_in
from engine.tables.table import Table
from engine.wording.nouns import ROW, Noun, listed
from engine.wording.numbers import LIFT

CONTROL = replace(BASELINE, label="Control", tip="The variant that every other is judged against.")
VARIANT = Role(
    "group",
    "Variant",
    ("text", "yes_no", "number"),
    own_hint=GROUP._replace(question="Which column says who saw what?", detail="It names the variant of each row."),
)
SEGMENTS = Role("segments", "Segments", optional=True, several=True)
ADJUST_FOR = Role("adjust_for", "Adjust for", optional=True, several=True)
TIPS = {
    ADJUST_FOR.key: "What was known before the experiment, such as earlier spending. Allowing for it cuts the noise.",
    SEGMENTS.key: "Kinds of user for whom the effect might differ, such as platforms or countries.",
}
LIFT_PRIOR = PriorInput(
    "lift",
    LEVEL._replace(support=(-1, float("inf")), unit=LIFT),
    Noun.of("user"),
    "How much might a variant change the primary metric?",
    short="lift",
)
_MOST_UNASKED = 10  # metrics


def unit_noun(column: str) -> Noun:
    """Such as users for "user_id". With no column, each row is a unit."""
    return named_in(column) or Noun.of("unit") if column else ROW


def metric_candidates(recipe: Recipe) -> list[str]:
    """The columns of numbers or of yes and no that play no role."""
    if (table := recipe.outline) is None:
        return []
    places = free_places(table, taken_by({VARIANT.key: VARIANT.key, **recipe.columns}))
    usable = (place for place in places if table.contents[place].likely_kind() in ("number", "yes_no"))
    return [table.names[place] for place in usable if not identifies_rows(table, place)]


def usual_metric(table: Table, name: str) -> Typed:
    """A yes counts once for a unit, amounts add up, and times are averaged. A bad thing is guarded against."""
    yes_no = table.contents[table.index(name)].likely_kind() == "yes_no"
    metric = {"column": name, "per_unit": "any" if yes_no else "sum" if adds_up(name) else "mean"}
    return {**metric, "role": GUARDRAIL} if is_unwelcome(spoken_column(name)) else metric


def with_metric(recipe: Recipe, name: str) -> Recipe:
    """A column that is measured already is measured in another way."""
    assert recipe.outline is not None
    metrics = METRICS.typed(recipe)
    new = usual_metric(recipe.outline, name)
    ways = [new, *({**new, "per_unit": per_unit} for per_unit in ("sum", "mean", "any", "count"))]
    unused = (way for way in ways if Measure.of(way) not in map(Measure.of, metrics))
    return METRICS.write(recipe, [*metrics, next(unused, new)])


def _with_primary(recipe: Recipe, name: str) -> Recipe:
    if name not in (Measure.of(each).column for each in METRICS.typed(recipe)):
        recipe = with_metric(recipe, name)
    place = [Measure.of(each).column for each in METRICS.typed(recipe)].index(name)
    return METRICS.changed(recipe, place, "role", PRIMARY)


def primary_among(recipe: Recipe, metrics: Sequence[Metric]) -> Metric:
    primaries = [metric for metric in metrics if metric.role == PRIMARY]
    if len(primaries) > 1:
        names = listed([f'"{metric.name}"' for metric in primaries])
        message = f"{names} are each the primary metric. Keep the one that decides, and give the rest another role."
        raise InputError(message, field=primaries[1].field)
    if primaries:
        return primaries[0]
    table = recipe.outline
    own = [metric.measure.column for metric in metrics if table and table.has(metric.measure.column)]
    guardrails = {metric.measure.column for metric in metrics if metric.role == GUARDRAIL}
    choice = ColumnChoice(
        "Which metric should decide?",
        "Choose what the change was meant to improve. The other metrics are read out beside it.",
        sorted(dict.fromkeys([*own, *metric_candidates(recipe)]), key=lambda name: name in guardrails),
        partial(_with_primary, recipe),
    )
    message = "There is no primary metric. Choose the one that should decide."
    raise UnchosenError(message, METRICS.field, choice)


def control_among(recipe: Recipe, names: Sequence[str], row_counts: Sequence[int]) -> int:
    if CONTROL.name(recipe, names) != UNDECIDED:
        return CONTROL.among(recipe, names)
    choice = ColumnChoice(
        "Which variant is the control?",
        "Choose what people get today. Every other variant is judged against it.",
        names,
        partial(CONTROL.write, recipe),
        dict(zip(names, row_counts, strict=True)),
    )
    message = "No variant is chosen as the control. Choose one."
    raise UnchosenError(message, CONTROL.field, choice)


def _with_new_arms(recipe: Recipe) -> Recipe:
    """The control is asked for unless its label shows it, since a wrong one turns the advice round."""
    labels = labels_of(recipe)
    control = (evident_control(labels) or UNDECIDED) if labels else None
    return SPLIT.write(CONTROL.write(recipe, control), None)


def _outcomes(recipe: Recipe, table: Table) -> list[Typed]:
    """Every column that a variant could change, so that no side effect goes unseen."""
    names = [name for name in metric_candidates(recipe) if could_be_outcome(name)]
    varied = [name for name in names if len(set(table.contents[table.index(name)].cells.sample())) > 1]
    usable = [name for name in names if name in varied or shows_direction(name)]
    usable.sort(key=lambda name: not shows_direction(name))
    return [usual_metric(table, name) for name in usable[:_MOST_UNASKED]]


@dataclass(frozen=True)
class ExportInput(ObservationsInput):
    """A raw export, whose headings fill in all that they leave no doubt about. Which metric decides is asked."""

    def attach(self, recipe: Recipe, table: Table | None, layout: Layout | None = None) -> Recipe:
        before = recipe
        recipe = super().attach(recipe, table, layout)
        if (rows := recipe.outline) is None:
            return recipe
        same_column = recipe.columns.get(VARIANT.key) == before.columns.get(VARIANT.key)
        if not same_column or CONTROL.name(before, labels_of(before)) not in labels_of(recipe):
            recipe = _with_new_arms(recipe)
        free = free_places(rows, taken_by(recipe.columns))
        if UNIT.key not in recipe.columns and len(people := people_in(rows, free)) == 1:
            recipe = recipe.with_value("columns", UNIT.key, people[0])
        earlier = list(filter(is_earlier, metric_candidates(recipe)))
        segments = [rows.names[place] for place in free if is_segment(rows.names[place])]
        recipe = recipe.with_value("columns", ADJUST_FOR.key, earlier or None)
        recipe = recipe.with_value("columns", SEGMENTS.key, segments or None)
        kept = [each for each in METRICS.typed(recipe) if rows.has(Measure.of(each).column)]
        return METRICS.write(recipe, kept or _outcomes(recipe, rows) or None)

    def choose(self, recipe: Recipe, role: Role, names: str | list[str] | None) -> Recipe:
        """A column that gets a role is no longer a metric that is only read out."""
        before = recipe
        recipe = super().choose(recipe, role, names)
        if recipe.columns.get(VARIANT.key) != before.columns.get(VARIANT.key):
            recipe = _with_new_arms(recipe)
        chosen = names_in(names)
        kept = [each for each in METRICS.typed(recipe) if Measure.of(each).column not in chosen or _is_decisive(each)]
        return METRICS.write(recipe, kept or None)


def _is_decisive(metric: Typed) -> bool:
    return metric.get("role") in (PRIMARY, GUARDRAIL)


EXPORT = ExportInput(layouts=[Layout("One row for each visit", [UNIT._replace(label="User"), VARIANT, DATE])])


@dataclass(frozen=True)
class ControlInput(Input):
    """Which of the `arms` is the control, and how they were meant to be shared out."""

    kind = "control"
    arms: Sequence[str]


@dataclass(frozen=True)
class MetricsInput(Input):
    """`candidates` are the columns that could be measured, and `unit` is what their rows add up to."""

    kind = "metrics"
    candidates: Sequence[str]
    unit: Noun

    def describe(self, typed: Typed) -> str:
        """How it is measured, in a few words."""
        _, per_unit, over = Measure.of(typed)
        one, many = self.unit
        ways = {"sum": f"Total per {one}", "count": f"Count per {one}", "any": f"Share of {many}"}
        way = "Ratio of totals" if over else ways.get(per_unit, "Average")
        return way if higher_is_better(typed) else f"{way.split()[0]}, lower is better"
