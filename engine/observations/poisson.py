"""Counts of events, each over some time or space."""

from dataclasses import dataclass

import numpy as np

from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import InputError
from engine.exact.conjugate.components import GAMMAS
from engine.exact.likelihoods import Likelihood, PoissonLikelihood
from engine.exact.predictive import Exposure
from engine.inputs.column_words import counted_in, period_of
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn
from engine.inputs.observations import Layout
from engine.inputs.priors import EVENT_RATE
from engine.inputs.role import EVENTS, Role
from engine.observations.events import EventObservations
from engine.observations.observed import Observed
from engine.observations.periods import row_times, spacing_of
from engine.tables.row_caches import row_cache
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PLAIN, WHOLE

_MOST_SPACED = 20_000  # rows, past which they are hardly one a day
_EXPOSURE_TIP = "How long or large each row is, if they differ."


def _spacing(recipe: Recipe) -> str | None:
    try:
        roles = Roles.of(recipe)
    except InputError:  # reported when the rows are read
        return None
    if roles is None or roles.has("exposure") or roles.table.rows > _MOST_SPACED:
        return None
    times = row_times(roles)
    return None if times is None else spacing_of(times)


@dataclass(frozen=True)
class PoissonObservations(EventObservations):
    """`role` is that of the column of counts."""

    role: str = "count"

    scale = EVENT_RATE
    family = GAMMAS
    words = (Word("outcome", "Event", "event"), Word("unit", "Counted per", "period"))
    columns = ("count", "exposure")
    joint = "in"
    agreement = "shape"
    distributions = ("Poisson", "Negative binomial")

    def nouns(self, recipe: Recipe) -> tuple[Noun, Noun]:
        """Rows that are one a day count per day, unless something else says what they count per."""
        outcome, unit = super().nouns(recipe)
        unnamed = not recipe.has_word("unit") and self.column_nouns(recipe)[1] is None
        spacing = _spacing(recipe) if unnamed and recipe.data is not None else None
        return outcome, Noun.of(spacing) if spacing else unit

    def column_nouns(self, recipe: Recipe) -> tuple[Noun | None, Noun | None]:
        return counted_in(recipe, self.role), period_of(recipe, "exposure")

    def typed(self, recipe: Recipe) -> list[GridColumn]:
        outcome, unit = self.field_nouns(recipe)
        extent = capitalised(unit.many) if recipe.has_word("unit") else "Time or size"
        return [
            GridColumn(self.role, capitalised(outcome.many), WHOLE),
            GridColumn("exposure", extent, PLAIN, optional=True, tip=_EXPOSURE_TIP),
        ]

    def own_layouts(self, recipe: Recipe) -> list[Layout]:
        count, exposure = self.typed(recipe)
        roles = [Role(count.role, count.label, own_hint=EVENTS), Role(exposure.role, exposure.label, optional=True)]
        return [Layout("One row for each count", roles)]

    def observe(self, recipe: Recipe) -> Observed:
        if (roles := Roles.of(recipe)) is None:
            return Observed(PoissonLikelihood.of)
        return _read(roles, self.role)

    def label(self, recipe: Recipe) -> str:
        outcome, unit = self.nouns(recipe)
        return f"{outcome.many} per {unit.one}"

    def rate_words(self, recipe: Recipe) -> str:
        return f"rate of {self.label(recipe)}"

    def _estimate_words(self, recipe: Recipe) -> tuple[str, str]:
        return "The average is", f" {self.label(recipe)}"

    def likelihood(self, events: float, size: float) -> PoissonLikelihood:
        return PoissonLikelihood(events, size)

    def sampling(self, size: float) -> Exposure:
        return Exposure(size)

    def inflated_sampling(self, size: float, rate: float, inflation: float) -> Exposure:
        return Exposure(size, (rate * size / (inflation - 1),), (1.0,))

    def totals_of(self, likelihood: Likelihood) -> tuple[float, float]:
        assert isinstance(likelihood, PoissonLikelihood)
        return likelihood.events, likelihood.exposure

    def model_line(self, rate: str, agreement: str = "") -> str:
        if agreement:
            return f"count ~ NegativeBinomial({rate} * exposure, {agreement})"
        return f"count ~ Poisson({rate} * exposure)"


POISSON = PoissonObservations()


@row_cache(maxsize=4)
def _read(roles: Roles, role: str) -> Observed:
    exposures = roles.numbers("exposure") if roles.has("exposure") else np.ones(roles.table.rows)
    rows = roles.rows(roles.numbers(role), exposures)
    counts, exposures = roles.counts(role, rows), exposures[rows.used]
    wrong = (exposures < 0) | ((exposures == 0) & (counts > 0))
    roles.refuse("exposure", rows, wrong, "Events need time or space to happen in. Enter a value above 0.")
    return Observed(PoissonLikelihood.of, roles, rows, counts, exposures)
