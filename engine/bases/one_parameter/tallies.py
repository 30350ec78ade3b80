"""What `rate` and `counts` share: rows that each count something, and may vary more than chance alone allows."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from engine.bases.one_parameter.base import Draws, OneParameter, Updated
from engine.bases.one_parameter.dated import OVER_TIME
from engine.beliefs.belief import Belief
from engine.beliefs.sampled import Sampled
from engine.contract.further import Further
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.contract.settings import Number
from engine.errors import InputError
from engine.exact.overdispersion.likelihoods import Overdispersed
from engine.exact.predictive import MOST_COUNT, Sampling
from engine.observations.events import EventObservations
from engine.views import prediction
from engine.views.prediction import Forecast, PredictiveCheck
from engine.views.summary import Summary
from engine.wording.nouns import capitalised
from engine.wording.numbers import WHOLE


class Tallies(OneParameter):
    events: EventObservations
    over_time = OVER_TIME

    def kind(self, recipe: Recipe) -> EventObservations:
        return self.events

    def looking_ahead(self, recipe: Recipe, future: Number) -> Number:
        """With a default that is far enough ahead for even a rare event to be expected."""
        events, size = self.events.observe(recipe).totals
        default = 10.0 ** math.ceil(math.log10(size / (events + 1))) if size > future.default * (events + 1) else 0
        label = f"Predict for this many further {self.events.nouns(recipe)[1].many}"
        return replace(future, label=label, default=min(max(future.default, default), future.high))

    def _row_sampling(self, updated: Updated, size: float) -> Sampling:
        if isinstance(model := updated.observed.row_model, Overdispersed):
            return model.sampling(updated.result.posterior, size)
        return self.events.sampling(size)

    def _sampling(self, updated: Updated, size: float) -> Sampling:
        """Of a total. The more rows it spans, the more of the dependence between rows it shows."""
        observed = updated.observed
        if observed.design_effect == 1 or (rows := size / observed.sizes.mean()) <= 1:
            return self._row_sampling(updated, size)
        inflation = 1 + (observed.design_effect - 1) * min((rows - 1) / (2 * observed.design_effect), 1)
        inflation *= observed.row_model.design_effect
        return self.events.inflated_sampling(size, updated.result.posterior.median, inflation)

    def _predict(self, updated: Updated, rate: Belief, size: float) -> Belief | None:
        return self._sampling(updated, size).predict(rate) if rate.proper else None

    def _next(self, updated: Updated, size: float) -> Belief | None:
        course = updated.course
        if course is None or not size:
            return self._predict(updated, updated.result.posterior, size)
        if not course.within_a_date(size):
            return course.events(size)
        sampling = self._row_sampling(updated, size)  # single rows may vary more than their dates' totals show
        counts = sampling.draw(course.next_rates(), size, np.random.default_rng(0))
        return Sampled(counts, True, (0.0, sampling.most), one_part=True)

    def written_ahead(self, updated: Updated, belief: Sampled) -> str:
        size = self.future(updated.recipe).read(updated.recipe)
        counts = belief.as_drawn
        rate = (counts.sum() + 0.5) / (size * len(counts) + 1)
        first, second = self.events.sampling(size).variance_terms
        inflation = max(counts.var() / (first * rate + second * rate**2), 1.001)
        return self.events.inflated_sampling(size, rate, inflation).text(f"{rate:.6g}")

    def forecast(self, updated: Updated) -> Forecast:
        (outcome, unit), size = self.events.nouns(updated.recipe), self.future(updated.recipe).read(updated.recipe)
        return Forecast(
            f"{capitalised(outcome.many)} in the next {unit.one if size == 1 else unit.counted(size)}",
            WHOLE,
            updated.summary.interval,
            after=partial(self._next, updated, size),
            before=partial(self._predict, updated, updated.problem.prior, size),
            check=partial(self._check, updated),
            updated=not updated.likelihood.empty,
        )

    def _check(self, updated: Updated) -> PredictiveCheck:
        """Row by row where there are enough rows that each hold a count, and otherwise by their total."""
        (outcome, unit), observed, rate = self.events.nouns(updated.recipe), updated.observed, updated.result.posterior
        values, sizes = observed.values[observed.sizes > 0], observed.sizes[observed.sizes > 0]
        if len(values) < prediction.FEWEST_ROWS or self.events.sampling(sizes.max()).most == 1:
            seen, size = observed.totals
            label = f"{capitalised(outcome.many)} in {unit.counted(size, 9)}"
            total = Summary(
                Quantity(label, self._sampling(updated, size).predict(rate), WHOLE), updated.summary.interval
            )
            return prediction.few_rows_check(
                total, self._predict(updated, updated.problem.prior, size), np.array([seen])
            )
        rows, rng = prediction.checked_rows(len(values)), np.random.default_rng(0)
        values, sizes = values[rows], sizes[rows]
        replicates = self._row_sampling(updated, 1).draw(rate.draws(prediction.REPLICATES, rng)[:, None], sizes, rng)
        if np.ptp(sizes) == 0:
            return prediction.rows_check(values, replicates, f"{capitalised(outcome.many)} in each row", WHOLE)
        label, _, written = updated.quantity
        return prediction.rows_check(values / sizes, replicates / sizes, f"{label}, row by row", written)

    def further(self, updated: Updated) -> Further:
        source = updated.observed.source(updated.result.posterior)
        return self.further_from(updated, source, self.events.nouns(updated.recipe)[1])

    def others(self, updated: Updated, forecast: Forecast) -> dict[str, Quantity]:
        if "future" not in updated.recipe.options:
            return {}
        future, rate = self.future(updated.recipe), updated.result.posterior
        if rate.proper and future.read(updated.recipe) * rate.median > MOST_COUNT:
            message = f'"{future.label}" (future) would bring over 1e15, too many to count. Predict for fewer.'
            raise InputError(message, field="options.future")
        return {"future": forecast.summary.quantity} if forecast.summary else {}

    def predictions(self, updated: Updated) -> dict[str, str]:
        if "future" not in updated.recipe.options:
            return {}
        size = self.future(updated.recipe).read(updated.recipe)
        return {"future": f"future ~ {self._sampling(updated, size).text()}"}

    def derive(self, updated: Updated, draws: Draws, rng: np.random.Generator) -> Draws:
        if "future" not in updated.recipe.options:
            return {}
        size = self.future(updated.recipe).read(updated.recipe)
        return {"future": self._sampling(updated, size).draw(draws["rate"], size, rng)}
