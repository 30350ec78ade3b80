"""Which is best? Two or more groups compared, as in an A/B test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from engine.analyses.compare import direction, sentences
from engine.analyses.compare.advice import advice
from engine.analyses.compare.fit import Compared, Comparison, Learned
from engine.analyses.compare.further import further
from engine.analyses.compare.history import Progress
from engine.analyses.compare.inputs import QUESTION, ROPE, TOLERANCE, ComparisonInput, OwnPriorsInput
from engine.analyses.compare.kinds import (
    ComparedKind,
    EventCounts,
    Measurements,
    Rates,
    RatingScores,
    WaitingTimes,
    blaming_group,
)
from engine.analyses.compare.model import as_model, as_model_within_blocks
from engine.analyses.compare.revenue import Revenue
from engine.analyses.compare.sensitivity import DifferenceSensitivity
from engine.analyses.compare.views import belief_page, evidence_page, groups_page, lift_page
from engine.contract.analysis import Analysis, Fit, ModelText
from engine.contract.assumptions import DISPERSION
from engine.contract.cards import Card, Input
from engine.contract.finding import Finding, View
from engine.contract.further import FURTHER_SETTINGS
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, Choice
from engine.contract.topics import Topic
from engine.decisions.runners import IndependentRunners
from engine.exact.update import CLOSED_FORM, QUADRATURE
from engine.formulas.keys import Key
from engine.inputs.arms import ANY_SPLIT, BASELINE, EQUAL_SPLIT, labels_of
from engine.inputs.fields import SettingsInput, WordsInput
from engine.inputs.grid import GridColumn, GridEntry
from engine.inputs.observations import DATE, ObservationsInput
from engine.inputs.priors import LEFT_TO_THE_DATA, PriorInput
from engine.inputs.role import Role
from engine.inputs.sampling import sampler_card
from engine.inputs.scaled import own_priors, reset_offers, settle
from engine.observations.kind import SUCCESS
from engine.observations.ratings import RATING_SETTINGS, Ratings
from engine.observations.readings import SUMMARY_ROLES
from engine.observations.units import UNIT
from engine.tables.table import Table
from engine.views.tab_names import EVIDENCE, HISTORY, SENSITIVITY
from engine.wording.nouns import listed

KINDS: dict[str, ComparedKind] = {
    "rate": Rates(),
    "counts": EventCounts(),
    "waiting": WaitingTimes(),
    "measurement": Measurements(),
    "ratings": RatingScores(Ratings()),
    "revenue": Revenue(),
}
_WITHIN_BLOCKS = "Student's t likelihood for the groups' levels, estimated together within blocks"
_GROUP = Role("group", "Group", ("text", "yes_no", "number"))


@dataclass(frozen=True)
class _KindChoice(Choice):
    def write(self, recipe: Recipe, value: Any) -> Recipe:
        """Keeps the groups. Numbers, priors and limits would mean something else in another kind."""
        if value == recipe.options.get(self.key, "rate"):
            return recipe
        stale = {setting.key for setting in (TOLERANCE, ROPE, SUCCESS, *RATING_SETTINGS)}
        options = {key: stated for key, stated in recipe.options.items() if key not in stale}
        fresh = _observations(recipe).set_aside(recipe)
        fresh = replace(fresh, priors={}, words={}, options={**options, self.key: value})
        if recipe.data is not None:
            return _observations(fresh).attach(fresh, recipe.data)
        names = labels_of(recipe)
        columns = {"group": names, **{c.role: [None] * len(names) for c in _grid(fresh).columns[1:] if not c.optional}}
        return replace(fresh, table=Table.from_columns(columns) if names else None)


KIND = _KindChoice("kind", "Compare", {key: kind.title for key, kind in KINDS.items()})


def _kind(recipe: Recipe) -> ComparedKind:
    return KINDS.get(str(recipe.options.get(KIND.key)), KINDS["rate"]).suited(recipe)


def _grid(recipe: Recipe) -> GridEntry:
    date = GridColumn(
        "date", "Date", optional=True, dated=True, tip="Optional. Rows of one group add up, and dates give a history."
    )
    return GridEntry([GridColumn("group", "Group"), *_kind(recipe).observations.typed(recipe), date])


def _observations(recipe: Recipe) -> ObservationsInput:
    layouts = _kind(recipe).observations.layouts(recipe, [_GROUP], [DATE, UNIT])
    grids = [_grid(recipe)]
    if summary := _kind(recipe).observations.summarised(recipe):
        grids.append(GridEntry([GridColumn("group", "Group"), *summary], title="Summary"))
    return ObservationsInput(grids, layouts, kinds=KIND)


def _prior_inputs(recipe: Recipe) -> list[Input]:
    first, *others = _kind(recipe).prior_inputs(recipe)
    if not isinstance(first, PriorInput):
        return [first, *others]
    own = OwnPriorsInput(first.key, first.scale.default, labels_of(recipe))
    owned = [
        replace(first, key=f"{first.key}[{name}]", title=f"{name} only", short=name) for name in own.owners(recipe)
    ]
    return [replace(first, short="every group"), *others, own, *owned]


def _prior_summary(recipe: Recipe) -> str:
    if any(Key.typed(key).labels for key in recipe.priors):
        return "Some groups have a prior of their own"
    if recipe.priors and not own_priors(recipe):
        return "A weak default, scaled to the data once"
    return "Your prior, the same for every group" if recipe.priors else LEFT_TO_THE_DATA


class Compare(Analysis[Comparison, Learned]):
    title = "Compare groups"
    question = "Which is best?"
    icon = "ab-testing"
    topic = Topic.CHOICE
    known_as = (
        "A/B test, t-test, two-sample t-test, paired t-test, ANOVA, analysis of variance, significance, p-value, "
        "Mann-Whitney, Wilcoxon, Kruskal-Wallis, NPS, net promoter score, Likert ratings"
    )
    roles = (
        "group",
        "outcome",
        "successes",
        "trials",
        "count",
        "exposure",
        "time",
        "event",
        "value",
        *SUMMARY_ROLES,
        "repeats",
        "date",
        "unit",
    )
    priors = tuple({f"{key}{own}": 0 for kind in KINDS.values() for key in kind.priors for own in ("", "[]")})
    settings = (KIND, SUCCESS, DISPERSION, *RATING_SETTINGS, *QUESTION, *FURTHER_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        kind = _kind(recipe)
        method = sampler_card(exact=True)
        split = EQUAL_SPLIT if kind.randomised else ANY_SPLIT
        question = ComparisonInput(
            labels_of(recipe), kind.unit, kind.directions, split, direction.is_known(recipe, kind)
        )
        return [
            Card("Before the data", _prior_inputs(recipe), _prior_summary),
            Card(
                "Observations",
                [
                    SettingsInput([KIND, *kind.settings]),
                    _observations(recipe),
                    WordsInput(kind.observations.asked_words(recipe)),
                ],
            ),
            Card("Your question", [question, SettingsInput([INTERVAL])]),
            method,
        ]

    def check(self, recipe: Recipe) -> Comparison:
        kind = KINDS[KIND.read(recipe)].suited(recipe)
        split, groups = kind.read(recipe)
        return Comparison(kind, split, groups, BASELINE.among(recipe, split.names))

    def fit(self, problem: Comparison) -> Learned:
        groups = problem.groups
        if problem.blocks is not None:
            flat = not any(problem.kind.prior_on_quantity(group) for group in groups)
            runners = problem.runners(groups, range(len(groups)), problem.blocks)
            return Learned(runners, CLOSED_FORM if flat else QUADRATURE)
        updates = []
        for group in groups:
            with blaming_group(group.name, {}):
                updates.append(problem.kind.learn(group))
        method = CLOSED_FORM if all(each.method == CLOSED_FORM for each in updates) else QUADRATURE
        return Learned(IndependentRunners([each.posterior for each in updates]), method)

    def as_model(self, problem: Comparison, result: Learned) -> ModelText:
        if problem.blocks is not None:
            return as_model_within_blocks(problem.kind, problem.groups, problem.baseline, problem.blocks)
        return as_model(problem.kind, problem.groups, problem.baseline)

    def present(self, recipe: Recipe, problem: Comparison, fit: Fit[Learned]) -> Finding:
        found = Compared(recipe, problem, fit.result, fit.sampling)
        kind, split, groups, _ = problem
        phrases = {group.name: kind.phrases(recipe, group) for group in groups}
        models = dict.fromkeys(each.model for each in phrases.values())
        priors = {group.name: kind.prior_words(recipe, group) for group in groups}
        return Finding(
            headline=sentences.headline(found),
            detail=sentences.detail(found),
            key_figures=sentences.key_figures(found),
            views=_views(found),
            warnings=sentences.warnings(found),
            offers=[*sentences.offers(found), *reset_offers(recipe, problem.defaults)],
            claims=found.claims,
            advice=advice(found),
            checks=problem.split.checks,
            posterior=found.posterior,
            prior_tests=found.prior_tests,
            first_actions=_first_actions(found),
            further=further(found),
            values=found.values,
            model=f"{listed(list(models))}, for each group by itself" if problem.blocks is None else _WITHIN_BLOCKS,
            priors=_for_each(priors),
            data="; ".join(f"{each.data} in {name}" for name, each in phrases.items()),
            method=QUADRATURE,
            rows_used=len(split.rows.used) + sum(each.set_aside for each in split.observed),
            rows_skipped=split.rows.skipped,
            scaled_priors=bool(problem.defaults),
        )

    def settled(self, recipe: Recipe, problem: Comparison) -> Recipe:
        return settle(recipe, problem.defaults)


def _for_each(words: dict[str, str]) -> str:
    if len(set(words.values())) == 1:
        return f"{next(iter(words.values()))}, for each group"
    return "; ".join(f"{text}, for {name}" for name, text in words.items())


def _views(found: Compared) -> list[View]:
    pages = {"Belief": belief_page, "Lift": lift_page}
    views = [View(name, partial(page, found)) for name, page in pages.items()]
    if len(found.problem.split.codes) > len(found.names) and found.kind.in_order(found.problem.split.roles):
        views.append(View(HISTORY, Progress(found).page))
    if found.t_test is not None:
        views.append(View(EVIDENCE, partial(evidence_page, found.t_test)))
    if not any(group.observed.likelihood.empty for group in found.problem.groups):
        views.append(View(SENSITIVITY, DifferenceSensitivity(found).page))
    return [*views, View("Groups", partial(groups_page, found))]


def _first_actions(found: Compared) -> dict[str, Any]:
    """A group pays by its difference from the baseline. Paying by its own level against doing nothing would mislead."""
    others = {f"Switch to {found.names[place]}": {"per": str(found.key("difference", place))} for place in found.others}
    return {**others, f"Keep {found.names[found.baseline]}": {}}


ANALYSIS = Compare()
