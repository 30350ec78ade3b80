"""What an analysis of clusters asks for, beside its priors."""

from engine.contract.settings import Number
from engine.estimators.cluster_count import MOST_CLUSTERS
from engine.wording.nouns import Noun
from engine.wording.numbers import WHOLE

CLUSTERS = Number(
    "clusters",
    "Number of clusters",
    default=2,
    unit=WHOLE,
    low=1,
    high=MOST_CLUSTERS,
    tip='The tab "How many?" shows which numbers the data favour.',
)
CLUSTER = Noun("cluster", "clusters")
