"""The priors on the average effect and on its spread, and the problem that they make with the studies."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from engine.analyses.studies.fit import StudiesProblem
from engine.analyses.studies.inputs import LEAVE_OUT, kind_of, study_noun
from engine.analyses.studies.kinds import StudyKind
from engine.analyses.studies.reading import read_studies
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import HalfCauchy, HalfNormal
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.inputs.prior_forms import SURE, PriorForm, ScaledDefault
from engine.inputs.priors import LEVEL, SPREAD, PriorInput
from engine.wording.chances import quoted
from engine.wording.numbers import PLAIN, Unit, significant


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
