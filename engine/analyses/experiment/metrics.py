"""The metrics of an experiment: what each measures, its role, and which way is good."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from engine.analyses.experiment.headings import shows_direction
from engine.contract.recipe import Recipe
from engine.contract.settings import Setting, as_number
from engine.errors import InputError, suggestion
from engine.inputs.column_words import spoken_column
from engine.inputs.direction import is_unwelcome
from engine.tables.notation import folded
from engine.wording.nouns import capitalised

MOST_METRICS = 40
PRIMARY, SECONDARY, GUARDRAIL = "primary", "secondary", "guardrail"
ROLES = {PRIMARY: "Primary", SECONDARY: "Secondary", GUARDRAIL: "Guardrail"}
PER_UNIT = {"mean": "Their average", "sum": "Their total", "any": "Whether it ever happened", "count": "Their number"}
_BRIEFLY = {"mean": "average", "sum": "total", "any": "ever", "count": "number"}
_KEYS = ("column", "per_unit", "over", "role", "higher_is_better", "tolerance")
_EXAMPLE = 'metrics = [{ column = "bought", per_unit = "any", role = "primary" }]'

Typed = Mapping[str, Any]  # one metric as the recipe holds it


class Measure(NamedTuple):
    """What is worked out for each unit. With `over`, the level is the total of `column` over the total of that."""

    column: str
    per_unit: str
    over: str

    @classmethod
    def of(cls, typed: Typed) -> "Measure":
        over = str(typed.get("over", ""))
        return cls(str(typed.get("column", "")), str(typed.get("per_unit", "sum" if over else "mean")), over)

    def words(self, recipe: Recipe) -> str:
        """As the object of a sentence, such as "revenue per order"."""
        words = column_words(recipe, self.column)
        if self.over:
            return f"{words} per {column_words(recipe, self.over, one=True)}"
        return f"rows with {words}" if self.per_unit == "count" else words


class Metric(NamedTuple):
    """`name` is for keys and `words` for sentences. It is `directed` if the user or its name says which way is good."""

    place: int
    name: str
    words: str
    measure: Measure
    role: str
    higher_is_better: bool
    directed: bool
    tolerance: float | None  # as a share of the control's level

    @property
    def field(self) -> str:
        return METRICS.field_of(self.place)

    @property
    def is_judged(self) -> bool:
        """Whether a change is called good or bad. One that is only read out needs no guess at its direction."""
        return self.directed or self.role != SECONDARY

    def welcomes(self, change: float) -> bool:
        return change > 0 if self.higher_is_better else change < 0


def column_words(recipe: Recipe, name: str, *, one: bool = False) -> str:
    return spoken_column(name, recipe.data.reached.settings_of(name).title if recipe.data else "", one=one)


def higher_is_better(typed: Typed) -> Any:
    """As it is stated, or else true unless the column's name is plainly of a bad thing."""
    return typed.get("higher_is_better", not is_unwelcome(spoken_column(Measure.of(typed).column)))


@dataclass(frozen=True)
class _Metrics(Setting):
    def field_of(self, place: int) -> str:
        return f"{self.field}.{place}"

    def typed(self, recipe: Recipe) -> list[Typed]:
        """Whatever can be shown of them, right or wrong."""
        stated = recipe.options.get(self.key)
        listed = stated if isinstance(stated, list | tuple) else []
        return [each if isinstance(each, Mapping) else {"column": each} for each in listed]

    def words(self, recipe: Recipe) -> list[str]:
        """For each metric. One that would read like an earlier one also says how it is measured."""
        found: list[str] = []
        for measure in map(Measure.of, self.typed(recipe)[: MOST_METRICS + 1]):
            words = measure.words(recipe)
            ways = [words, f"{words} ({_BRIEFLY.get(measure.per_unit, 'other')})", f"{words} ({len(found) + 1})"]
            found.append(next(way for way in ways if capitalised(way) not in map(capitalised, found)))
        return found

    def read(self, recipe: Recipe) -> list[Metric]:
        if not isinstance(recipe.options.get(self.key, []), list | tuple):
            raise InputError(f"The metrics must be a list. Write them like {_EXAMPLE}.", field=self.field)
        if len(typed := self.typed(recipe)) > MOST_METRICS:
            message = f"There are {len(typed):,} metrics, and the most is {MOST_METRICS}. Remove some."
            raise InputError(message, field=self.field)
        metrics: list[Metric] = []
        for place, (each, words) in enumerate(zip(typed, self.words(recipe), strict=True)):
            metrics.append(self._told_apart(self._metric(place, each, words), metrics))
        return metrics

    def _metric(self, place: int, typed: Typed, words: str) -> Metric:
        field = self.field_of(place)
        measure = Measure.of(typed)
        for key in sorted(typed.keys() - set(_KEYS)):
            raise InputError(f'A metric has no "{key}". {suggestion(key, _KEYS)}', field=field)
        if not measure.column:
            raise InputError(f"Metric {place + 1} names no column. Write it like {_EXAMPLE}.", field=field)
        of = f'of the metric "{measure.column}"'
        role = str(typed.get("role", SECONDARY))
        for key, value, known in (("role", role, ROLES), ("per_unit", measure.per_unit, PER_UNIT)):
            if value not in known:
                raise InputError(f'The {key} {of} cannot be "{value}". {suggestion(value, known)}', field=field)
        if not isinstance(higher := higher_is_better(typed), bool):
            message = f'higher_is_better {of} is "{higher}". Write true or false, without quotes.'
            raise InputError(message, field=field)
        tolerance = None
        if "tolerance" in typed:
            tolerance = as_number(typed["tolerance"], f"The tolerance {of}", f"{field}.tolerance")
            if tolerance < 0:
                message = f"The tolerance {of} is below 0. Enter the size of a change that does not matter, such as 2%."
                raise InputError(message, field=f"{field}.tolerance")
        directed = "higher_is_better" in typed or shows_direction(measure.column)
        return Metric(place, measure.column, words, measure, role, higher, directed, tolerance)

    def _told_apart(self, metric: Metric, earlier: Sequence[Metric]) -> Metric:
        """A later metric of the same column is also named for how it differs."""
        column, per_unit, over = metric.measure
        twins = [each for each in earlier if folded(each.measure.column) == folded(column)]
        if any(each.measure[1:] == (per_unit, over) for each in twins):
            message = f'"{column}" is a metric twice over, measured in the same way. Change or remove one.'
            raise InputError(message, field=metric.field)
        ways = [column, *([f"{column} per {over}"] if over else []), f"{column} {per_unit}", f"{column} {metric.place}"]
        return metric._replace(name=next(way for way in ways if all(way != each.name for each in earlier)))

    def changed(self, recipe: Recipe, place: int, key: str, value: Any) -> Recipe:
        """None unsets the key. There is one primary metric, so the last one gives way to a new one."""
        metrics = self.typed(recipe)
        if (key, value) == ("role", PRIMARY):
            metrics = [{**each, key: SECONDARY} if each.get(key) == PRIMARY else each for each in metrics]
        if key == "over" and value and Measure.of(metrics[place]).per_unit == "mean":  # a ratio is of totals
            metrics[place] = {**metrics[place], "per_unit": "sum"}
        metrics[place] = {name: kept for name, kept in {**metrics[place], key: value}.items() if kept is not None}
        return self.write(recipe, metrics)

    def removed(self, recipe: Recipe, place: int) -> Recipe:
        return self.write(recipe, [each for at, each in enumerate(self.typed(recipe)) if at != place] or None)

    def with_columns_renamed(self, recipe: Recipe, rename: Callable[[Any], Any]) -> Recipe:
        metrics = [
            {key: rename(value) if key in ("column", "over") else value for key, value in each.items()}
            for each in self.typed(recipe)
        ]
        return self.write(recipe, metrics) if metrics else recipe


METRICS = _Metrics("metrics", "Metrics")
