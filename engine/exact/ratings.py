"""What ratings say about their mean score."""

import math
from dataclasses import dataclass

from engine.beliefs.arrays import Interval
from engine.beliefs.belief import Belief
from engine.beliefs.families import Normal, truncate
from engine.exact.likelihoods import NormalLikelihood, NormalStatistics


@dataclass(frozen=True)
class RatingLikelihood(NormalLikelihood):
    """It has the mean and the variance of the score under a Dirichlet posterior on the ratings.

    That starts from one rating at each of the `ends`, so a few ratings that agree do not pin the mean down.
    """

    ratings: NormalStatistics
    ends: Interval

    @classmethod
    def seen(cls, ratings: NormalStatistics, ends: Interval) -> "RatingLikelihood":
        low, high = ends
        padded = ratings + NormalStatistics(2, (low + high) / 2, (high - low) ** 2 / 2)
        sd = math.sqrt(padded.squares / padded.count)
        return cls(NormalStatistics(padded.count + 1, padded.mean), sd, ratings, ends)

    @property
    def support(self) -> Interval:
        return self.ends

    @property
    def empty(self) -> bool:
        return self.ratings.empty

    def normalised(self) -> Belief | None:
        return None if self.empty else truncate(Normal(self.data.mean, self.standard_error), *self.ends)

    def discounted(self, design_effect: float) -> "RatingLikelihood":
        ratings = self.ratings
        fewer = NormalStatistics(ratings.count / design_effect, ratings.mean, ratings.squares / design_effect)
        return self.seen(fewer, self.ends)

    def __add__(self, other: NormalLikelihood) -> "RatingLikelihood":
        assert isinstance(other, RatingLikelihood)
        return self.seen(self.ratings + other.ratings, self.ends)
