"""Ratings on a scale with two ends, such as stars, summed up by their mean, their top share or a net promoter score."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Choice, Setting, as_number
from engine.errors import InputError
from engine.exact.likelihoods import BinomialLikelihood, Likelihood, NormalStatistics
from engine.exact.ratings import RatingLikelihood
from engine.figures.marks import Values
from engine.inputs.column_words import spoken_heading
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn
from engine.inputs.observations import Layout
from engine.inputs.priors import PROPORTION, PriorInput, Scale, level
from engine.inputs.role import RATING, Role
from engine.observations.kind import Naming, Observations, ParameterProblem, Phrases
from engine.observations.observed import Observed
from engine.tables.row_caches import row_cache
from engine.wording.nouns import Noun
from engine.wording.numbers import PLAIN, WHOLE, plain

_USUAL_TOPS = (5, 7, 10, 100)
_PROMOTER, _PASSIVE = 9, 7  # the lowest answer of each (Reichheld, 2003)
_RATING = Noun("rating", "ratings")


@dataclass(frozen=True)
class RatingScale(Setting):
    def read(self, recipe: Recipe) -> tuple[float, float] | None:
        stated = recipe.options.get(self.key)
        if stated is None or stated == "":
            return None
        ends = stated if isinstance(stated, list | tuple) else str(stated).split(" to ")
        if len(ends) == 2:
            low, high = (as_number(end, "An end of the scale", self.field) for end in ends)
            if low < high:
                return low, high
        raise InputError("The scale needs its lowest and its highest rating. Write it like 1 to 5.", field=self.field)


SCORE = Choice(
    "score",
    "Judge by",
    {"mean": "Average rating", "top": "Share in the top two", "nps": "Net promoter score"},
    tip="A net promoter score is the percentage who answer 9 or 10, less the percentage who answer 0 to 6.",
)
RATING_SCALE = RatingScale(
    "scale", "Scale", empty="automatic", tip="Such as 1 to 5. Left empty, it is the usual scale that fits."
)
RATING_SETTINGS = (SCORE, RATING_SCALE)


@dataclass(frozen=True)
class Ratings(Observations):
    """Ratings from `low` to `high`, judged by their mean. `Ratings.of` gives the kind that a recipe asks for.

    A row's size is how many gave that rating, and its value is the total of their scores.
    """

    low: float = 1
    high: float = 5

    unknown = "mean"
    priors = ("mean",)
    words = (Word("outcome", "What is rated", "rating"),)

    @staticmethod
    def of(recipe: Recipe) -> "Ratings":
        """Never fails: `observe` reports what is wrong with the recipe."""
        kind = _KINDS.get(str(recipe.options.get(SCORE.key)), Ratings)
        try:
            roles = Roles.of(recipe)
            return kind(*(RATING_SCALE.read(recipe) or kind.usual_scale(roles)))
        except InputError:
            return kind(*kind.usual_scale(None))

    @staticmethod
    def usual_scale(roles: Roles | None) -> tuple[float, float]:
        return _scale_that_fits(roles) if roles else (1, 5)

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest score."""
        return self.low, self.high

    @property
    def scale(self) -> Scale:  # type: ignore[override]
        low, high = self.ends
        return level((high - low) / 4)._replace(support=self.ends, default=f"Uniform({low:g}, {high:g})")

    @property
    def step(self) -> float:
        """Between neighbouring scores."""
        return 1.0

    def scores(self, ratings: Values) -> Values:
        return ratings

    def likelihood(self, totals: Values, counts: Values) -> Likelihood:
        given = counts > 0
        if not given.any():
            return RatingLikelihood.seen(NormalStatistics(), self.ends)
        count = float(counts.sum())
        mean = float(totals.sum()) / count
        squares = float(counts[given] @ (totals[given] / counts[given] - mean) ** 2)
        return RatingLikelihood.seen(NormalStatistics(count, mean, squares), self.ends)

    def nouns(self, recipe: Recipe) -> tuple[Noun, Noun]:
        return recipe.noun("outcome", "rating"), _RATING

    def typed(self, recipe: Recipe) -> list[GridColumn]:
        return [GridColumn("value", "Rating", PLAIN), GridColumn("repeats", "How many", WHOLE, optional=True)]

    def own_layouts(self, recipe: Recipe) -> list[Layout]:
        rating, repeats = self.typed(recipe)
        roles = [Role(rating.role, rating.label, own_hint=RATING), Role(repeats.role, repeats.label, optional=True)]
        return [Layout("One row for each rating", roles)]

    def observe(self, recipe: Recipe) -> Observed:
        for setting in RATING_SETTINGS:
            setting.read(recipe)
        roles = Roles.of(recipe)
        return Observed(self.likelihood) if roles is None else _read(self, roles)

    def what(self, recipe: Recipe) -> str:
        """What is rated, or else the name of its column."""
        return str(recipe.words.get("outcome", "")).strip() or spoken_heading(recipe, "value") or "rating"

    def label(self, recipe: Recipe) -> str:
        what = self.what(recipe)
        return f"average {'star rating' if what == 'stars' else what}"

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        label = self.label(recipe)
        model = "Normal likelihood for the mean score, with one rating added at each end of the scale"
        return Phrases(label, (f"The {label} is", ""), _RATING.counted(observed.totals[1]), model)

    def prior_input(self, recipe: Recipe) -> PriorInput:
        return PriorInput("mean", self.scale, _RATING, f"The {self.label(recipe)}")

    def observed_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        return [f"average ~ Normal({name('mean')}, error)  # the mean score, and its standard error"]

    def model_columns(self, observed: Observed) -> Mapping[str, Values]:
        found = observed.likelihood
        assert isinstance(found, RatingLikelihood)
        rows = 0 if found.empty else 1
        return {"average": np.full(rows, found.data.mean), "error": np.full(rows, found.standard_error if rows else 0)}


class TopShare(Ratings):
    """Judged by the share in the two highest ratings."""

    @property
    def ends(self) -> tuple[float, float]:
        return 0, 1

    @property
    def scale(self) -> Scale:  # type: ignore[override]
        return PROPORTION

    def scores(self, ratings: Values) -> Values:
        return (ratings >= self.high - 1).astype(float)

    def likelihood(self, totals: Values, counts: Values) -> BinomialLikelihood:
        return BinomialLikelihood(float(totals.sum()), float(counts.sum()))

    def label(self, recipe: Recipe) -> str:
        return f"share rated {plain(self.high - 1)} or {plain(self.high)}"

    def phrases(self, recipe: Recipe, observed: Observed) -> Phrases:
        return super().phrases(recipe, observed)._replace(model="Binomial likelihood")

    def observed_lines(self, problem: ParameterProblem, name: Naming = str) -> list[str]:
        return [f"top ~ Binomial(ratings, {name('mean')})"]

    def model_columns(self, observed: Observed) -> Mapping[str, Values]:
        found = observed.likelihood
        assert isinstance(found, BinomialLikelihood)
        rows = 0 if found.empty else 1
        return {"top": np.full(rows, found.successes), "ratings": np.full(rows, found.trials)}


class NetPromoter(Ratings):
    """A promoter scores 100 and a detractor −100, so the mean is the net promoter score."""

    @staticmethod
    def usual_scale(roles: Roles | None) -> tuple[float, float]:
        return 0, 10

    @property
    def ends(self) -> tuple[float, float]:
        return -100, 100

    @property
    def step(self) -> float:
        return 100.0

    def scores(self, ratings: Values) -> Values:
        return np.select([ratings >= _PROMOTER, ratings >= _PASSIVE], [100.0, 0.0], -100.0)

    def observe(self, recipe: Recipe) -> Observed:
        if self.high != 10:
            message = "A net promoter score needs answers from 0 to 10. Clear the scale, or judge by another score."
            raise InputError(message, field=RATING_SCALE.field)
        return super().observe(recipe)

    def label(self, recipe: Recipe) -> str:
        return "net promoter score"


_KINDS = {"mean": Ratings, "top": TopShare, "nps": NetPromoter}


@row_cache(maxsize=4)
def _scale_that_fits(roles: Roles) -> tuple[float, float]:
    """A stray code, such as 99 for no answer, does not stretch the scale: its row is then refused."""
    ratings = roles.numbers("value")
    ratings = np.unique(ratings[~np.isnan(ratings)])
    if not len(ratings):
        return 1, 5
    tame = ratings[np.abs(ratings) <= 10]
    if len(tame) > 2 * (len(ratings) - len(tame)):
        ratings = tame
    if ratings[0] < 0:
        reach = math.ceil(np.abs(ratings).max())
        return -reach, reach
    high = next((top for top in _USUAL_TOPS if ratings[-1] <= top), _USUAL_TOPS[-1])
    return (0 if ratings[0] < 1 or high == 100 else 1), high


@row_cache(maxsize=4)
def _read(kind: Ratings, roles: Roles) -> Observed:
    ratings = roles.numbers("value")
    repeats = roles.numbers("repeats") if roles.has("repeats") else np.ones(roles.table.rows)
    rows = roles.rows(ratings, repeats)
    counts = roles.counts("repeats", rows) if roles.has("repeats") else repeats[rows.used]
    ratings = ratings[rows.used]
    scale = f"from {plain(kind.low)} to {plain(kind.high)}"
    outside = (ratings < kind.low) | (ratings > kind.high)
    roles.refuse("value", rows, outside, f"These ratings run {scale}. Correct it, or state the scale.")
    return Observed(kind.likelihood, roles, rows, kind.scores(ratings) * counts, counts, f"Ratings run {scale}.")
