"""What Earlier studies asks for, and how its recipe is read."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from engine.analyses.studies.fit import Studies, StudiesProblem
from engine.analyses.studies.kinds import ERROR, ESTIMATE, HIGH, KINDS, LOW, ColumnForm, StudyKind, kinds_by_heading
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import HalfCauchy, HalfNormal
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.contract.settings import Choice, LabelsSetting, Number
from engine.errors import InputError, suggestion
from engine.figures.marks import Values
from engine.inputs.entries import Layout, ObservationsInput
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn, GridEntry
from engine.inputs.prior_forms import SURE, PriorForm, ScaledDefault
from engine.inputs.priors import LEVEL, SPREAD, PriorInput
from engine.inputs.role import Hint, Role
from engine.wording.chances import quoted
from engine.wording.nouns import Noun, capitalised, listed
from engine.wording.numbers import PERCENT, PLAIN, Unit, significant

MOST_STUDIES = 500
STUDY_WORD = Word("study", "Each is a", "study")
_SHORT_HEADINGS = {"control_successes": "Control", "control_trials": "Of", "trials": "Of"}  # so that five columns fit
_STUDY_HINT = Hint(
    "Which column names the studies?", called="study|trial|experiment|test|site|expert|source|name", by_name_only=True
)


@dataclass(frozen=True)
class _KindChoice(Choice):
    def current(self, recipe: Recipe) -> str:
        value = str(recipe.options.get(self.key))
        if value in self.choices:
            return value
        return "ratio" if taken_as_ratios(recipe) else next(iter(self.choices))

    def write(self, recipe: Recipe, value: Any) -> Recipe:
        """Priors are on another scale now. Typed rows stay, and a column keeps its role if the new kind has it."""
        changed = super().write(recipe, value)
        if self.current(changed) == self.current(recipe):
            return changed
        given = observations_input(changed)
        changed = replace(changed, priors={})
        if recipe.data is None:
            return changed
        fits = any(all(role.key in recipe.columns for role in form.roles) for form in kind_of(changed).forms)
        return changed if fits else given.attach(replace(changed, columns={}), recipe.data)


KIND = _KindChoice("kind", "Each result is", {key: kind.title for key, kind in KINDS.items()})
LEVEL_GIVEN = Number(
    "level",
    "Their intervals hold",
    default=0.95,
    unit=PERCENT,
    low=0.01,
    high=1,
    inclusive=False,
    tip="The confidence level of the intervals that you entered. An expert’s range is often 80% or 90%.",
)
LEAVE_OUT = LabelsSetting("leave_out", "Left out")


@dataclass(frozen=True)
class IncludedInput(Input):
    """Each of `names` has a tick, and `setting` lists those without one."""

    kind = "included"
    setting: LabelsSetting
    names: Sequence[str]


def kind_of(recipe: Recipe) -> StudyKind[Any]:
    return KINDS[KIND.current(recipe)]


def study_noun(recipe: Recipe) -> Noun:
    return recipe.noun(STUDY_WORD.key, STUDY_WORD.default)


def _typed(role: Role, kind: StudyKind[Any]) -> GridColumn:
    return GridColumn(role.key, _SHORT_HEADINGS.get(role.key, role.label), kind.typed_unit, tip=role.label)


def observations_input(recipe: Recipe) -> ObservationsInput:
    kind = kind_of(recipe)
    noun = study_noun(recipe).one
    study = Role("study", capitalised(noun), ("text", "number"), optional=True, own_hint=_STUDY_HINT)
    name = GridColumn(study.key, study.label, optional=True)
    grids = [GridEntry([name, *(_typed(role, kind) for role in form.roles)], noun, form.title) for form in kind.forms]
    layouts = [Layout(form.description, [*form.roles, study]) for form in kind.forms]
    return ObservationsInput(grids, layouts, kinds=KIND, evident=kinds_by_heading)


def taken_as_ratios(recipe: Recipe) -> bool:
    """Whether that is so unasked. A stated prior is on the scale of estimates, so it keeps them that."""
    if KIND.key in recipe.options or recipe.priors:
        return False
    with suppress(InputError):
        roles = Roles.of(recipe)
        return roles is not None and _plainly_ratios(roles)
    return False


@lru_cache(maxsize=8)
def _plainly_ratios(roles: Roles) -> bool:
    """Guesses of a cost or a duration lean upwards too, but they do not gather around 1."""
    if roles.has(ERROR.key) or not all(roles.has(role.key) for role in (ESTIMATE, LOW, HIGH)):
        return False
    cells = [roles.numbers(role.key) for role in (ESTIMATE, LOW, HIGH)]
    estimate, low, high = (each[roles.rows(*cells).used] for each in cells)
    if len(estimate) < 2 or not ((low < estimate) & (estimate < high)).all():
        return False
    named = "ratio" in dict(kinds_by_heading(roles.table))
    return bool(named or low.min() < 1 < high.max()) and _even_in_logarithms(estimate, low, high)


def form_of(recipe: Recipe) -> ColumnForm:
    given = observations_input(recipe)
    return kind_of(recipe).forms[given.layouts.index(given.layout(recipe))]


@lru_cache(maxsize=8)
def _names(roles: Roles, noun: str) -> tuple[str, ...]:
    """One for each row, and all different. A row with none goes by its number."""
    if roles.table.rows > MOST_STUDIES:
        message = f"There are {roles.table.rows:,} rows, and at most {MOST_STUDIES} results can be pooled."
        raise InputError(f"{message} Give one row for each, or use Ranking.", field="table")
    column = roles.column("study") if roles.has("study") else None
    unnamed = capitalised(noun) if roles.whole is None else "Row"  # in a file, the first result is on row 2
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for row in range(roles.table.rows):
        given = column.cell(row).strip() if column is not None else ""
        if not given:
            given = f"{unnamed} {roles.table.row_number(row)}"
        elif given.isdigit() and len(given) <= 3:
            given = f"{capitalised(noun)} {given}"
        name = given
        while name in names:
            seen[given] += 1
            name = f"{given} ({seen[given] + 1})"
        names[name] = None
    return tuple(names)


def included_input(recipe: Recipe) -> IncludedInput:
    with suppress(InputError):
        if roles := Roles.of(recipe):
            return IncludedInput(LEAVE_OUT, _names(roles, study_noun(recipe).one))
    return IncludedInput(LEAVE_OUT, ())


def _typed_either_way(roles: Roles, kind: StudyKind[Any], form: ColumnForm) -> ColumnForm:
    """Rows that were typed in both forms can leave one of them empty."""

    def filled(each: ColumnForm) -> int:
        if not all(roles.has(role.key) for role in each.roles):
            return -1
        return len(roles.rows(*(roles.numbers(role.key) for role in each.roles)).used)

    return form if roles.names else max([form, *kind.forms], key=filled)


@lru_cache(maxsize=8)
def _read(
    roles: Roles, kind: StudyKind[Any], layout: int, noun: Noun, left_out: tuple[str, ...], level: float
) -> Studies:
    names = _names(roles, noun.one)
    for name in left_out:
        if name not in names:
            message = f"{quoted(name)} is left out, but no {noun.one} has that name. Tick it to clear it."
            raise InputError(f"{message} {suggestion(name, names)}".strip(), field=LEAVE_OUT.field)
    form = _typed_either_way(roles, kind, kind.forms[layout])
    ticked = np.array([name not in left_out for name in names], bool)
    cells = [roles.numbers(role.key) for role in form.roles]
    complete = roles.rows(*cells).used
    unticked_gaps = int((~ticked & np.isnan(cells).any(axis=0)).sum())
    rows = Rows(complete[ticked[complete]], max(roles.rows(*cells).skipped - unticked_gaps, 0))
    if not len(rows.used):
        if len(complete):
            raise InputError(f"Every {noun.one} is left out. Tick at least two.", field=LEAVE_OUT.field)
        raise InputError(f"No row is complete yet. Fill in at least two {noun.many}.", field="table")
    kind = kind.as_written(roles, form, rows)
    likelihoods = kind.read(roles, form, rows, level)
    used = [names[row] for row in rows.used]
    return Studies(kind, used, likelihoods, kind.seen(roles, rows), rows, _look_like_ratios(roles, kind, form, rows))


def _look_like_ratios(roles: Roles, kind: StudyKind[Any], form: ColumnForm, rows: Rows) -> bool:
    """Whether intervals that were read as even on both sides are far more so in their logarithms."""
    if kind.pooled_on or ERROR in form.roles:
        return False
    return _even_in_logarithms(*(roles.numbers(role.key)[rows.used] for role in form.roles))


def _even_in_logarithms(estimate: Values, low: Values, high: Values) -> bool:
    if low.min() <= 0:
        return False
    lean = np.median((low + high - 2 * estimate) / (high - low))
    log_lean = np.median(np.log(low * high / estimate**2) / np.log(high / low))
    return bool(lean > 0.05 and abs(log_lean) < lean / 3)


def read_studies(recipe: Recipe) -> Studies:
    noun = study_noun(recipe)
    kind = kind_of(recipe)
    roles = Roles.of(recipe)
    if roles is None:
        message = f"There is nothing to pool yet. Enter at least two {noun.many}, or choose a table."
        raise InputError(message, field="table")
    form = form_of(recipe)
    if recipe.data is None and not recipe.columns:
        missing = [role for role in form.roles if not roles.has(role.key)]
        if missing:
            cells = listed([f"“{role.label}” ({role.key})" for role in missing])
            raise InputError(f"Fill in {cells} for each {noun.one}, or choose another kind of result.", field="table")
    layout = kind.forms.index(form)
    return _read(roles, kind, layout, noun, LEAVE_OUT.read(recipe) or (), LEVEL_GIVEN.read(recipe))


def asks_for_level(recipe: Recipe) -> bool:
    table = recipe.outline
    typed = recipe.data is None and table is not None and table.has(LOW.key)
    return typed or LOW in form_of(recipe).roles


@dataclass(frozen=True)
class SpreadPrior(PriorInput):
    """Its default follows the studies as they are entered, and so is never written into the recipe."""

    def stated(self, recipe: Recipe) -> PriorForm:
        if self.key not in recipe.priors:
            with suppress(InputError):
                return ScaledDefault("studies", text=read_studies(recipe).default_spread.text())
        return super().stated(recipe)

    def describe(self, prior: Distribution) -> str:
        if not prior.proper:
            return super().describe(prior)
        return f"As likely to be above {self.scale.unit.exact(prior.median, 2)} as below."

    def with_median(self, recipe: Recipe, prior: Distribution, value: float) -> Recipe:
        """Stretched so that its median is at the dragged `value`. A half-Cauchy and a range keep their shapes."""
        value = max(value, prior.median / 20)
        if self.stated(recipe).form == "range" and prior.support[0] == 0 and not prior.has_pole:
            parts = self.restated(recipe, prior)
            ends = {key: parts[key] * value / prior.median for key in ("low", "high", "middle") if parts.get(key)}
            return self.write(recipe, "range", {"sure": SURE} | parts | {k: significant(v, 3) for k, v in ends.items()})
        family = HalfCauchy if isinstance(prior, HalfCauchy) else HalfNormal
        return recipe.with_value("priors", self.key, family(value / family(1).median).text(2))


def pooled_unit(kind: StudyKind[Any]) -> Unit:
    return PLAIN if kind.pooled_on else kind.unit


def prior_inputs(recipe: Recipe) -> tuple[PriorInput, SpreadPrior]:
    kind = kind_of(recipe)
    noun = study_noun(recipe)
    unit = pooled_unit(kind)
    scale = f", as a {kind.pooled_on}".replace("a log odds", "log odds") if kind.pooled_on else ""
    mean = PriorInput(
        "mean", LEVEL._replace(default=kind.mean_prior, unit=unit), noun, f"The average {kind.noun}{scale}", "average"
    )
    spread = SpreadPrior(
        "spread",
        SPREAD._replace(default="HalfCauchy(1)", unit=unit),
        noun,
        f"How far the true {kind.noun} typically lies from the average{scale}",
        "spread",
        f"A weak default, scaled to the {noun.many}.",
    )
    return mean, spread


def read_problem(recipe: Recipe) -> StudiesProblem:
    studies = read_studies(recipe)
    mean, spread = prior_inputs(recipe)
    stated = spread.key in recipe.priors
    if len(studies.names) == 1 and not stated:
        noun = study_noun(recipe)
        raise InputError(
            f"{quoted(studies.names[0])} alone cannot show how much {noun.many} differ. "
            "Add or tick another, or state a prior on the spread.",
            field=LEAVE_OUT.field if LEAVE_OUT.read(recipe) else "table",
        )
    mean_prior = mean.read(recipe)
    spread_prior = spread.read(recipe)
    for given, prior in ((mean, mean_prior), (spread, spread_prior)):
        if prior.discrete:
            raise InputError("This is not a whole number. Give it a range instead.", field=given.field)
    return StudiesProblem(studies, mean_prior, spread_prior if stated else None)
