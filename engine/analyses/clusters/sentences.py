"""A fitted mixture in words."""

from functools import partial

from engine.analyses.clusters.fit import FittedMixture
from engine.analyses.clusters.inputs import CLUSTER, CLUSTERS
from engine.analyses.clusters.model import MixtureProblem
from engine.contract.finding import Notice, Offer
from engine.contract.recipe import Recipe
from engine.estimators.cluster_count import MOST_CLUSTERS
from engine.wording.chances import quoted
from engine.wording.nouns import listed


def sentences(found: FittedMixture) -> tuple[str, str]:
    numbers = range(1, found.clusters + 1)
    name = quoted(found.column, 40)
    centres = [found.summary("center", k) for k in numbers]
    if found.clusters == 1:
        spread = found.summary("spread", 1)
        return f"As one cluster, {name} is centred on {centres[0].about}.", f"Its spread is {spread.about}."
    shares = [found.summary("weight", k) for k in numbers]
    places, sizes = (listed([each.roughly(each.median) for each in own], MOST_CLUSTERS) for own in (centres, shares))
    return (
        f"As {CLUSTER.counted(found.clusters)}, {name} is centred on about {places}.",
        f"They hold about {sizes} of the rows. A cluster is a bell shape in the numbers, and need not be a real kind.",
    )


def count_notices(recipe: Recipe, problem: MixtureProblem) -> list[Notice]:
    if problem.claims:
        return []
    best = problem.count.best
    name = quoted(problem.heading)
    if best < problem.clusters:
        text = f"{name} does not seem to hold {problem.clusters} clusters: {best} would do, and the rest are guesswork."
    else:
        text = f"{name} is described clearly better by {best} clusters than by {problem.clusters}."
    return [Notice(text, Offer(f"Use {CLUSTER.counted(best)}", partial(CLUSTERS.write, recipe, best)))]
