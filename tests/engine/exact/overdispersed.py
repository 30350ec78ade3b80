from functools import partial

from engine.exact.likelihoods import BinomialLikelihood, PoissonLikelihood
from engine.exact.overdispersion.likelihoods import overdispersed

counts_likelihood = partial(overdispersed, PoissonLikelihood.of)
rate_likelihood = partial(overdispersed, BinomialLikelihood.of)
