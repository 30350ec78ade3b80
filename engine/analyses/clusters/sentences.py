"""A fitted mixture in words."""

from functools import partial

from engine.analyses.clusters.fit import FittedMixture
from engine.analyses.clusters.inputs import CLUSTER, CLUSTERS, KIND, LUMP
from engine.analyses.clusters.model import MixtureProblem
from engine.contract.finding import Notice, Offer
from engine.contract.recipe import Recipe
from engine.estimators.cluster_count import MOST_CLUSTERS
from engine.estimators.dips import needed_score
from engine.estimators.mixtures import GAMMA, LOGNORMAL, NORMAL, STUDENT
from engine.wording.amounts import amount
from engine.wording.names import mentioned
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import plain

_HINT = 0.8  # of the score that a dip needs, from which it is mentioned
_FAMILIES = {NORMAL: "normal", LOGNORMAL: "lognormal", GAMMA: "gamma", STUDENT: "Student's t"}


def hinted_dip(problem: MixtureProblem) -> float | None:
    """The place of a dip that falls just short, if the data were left to decide."""
    lumps = problem.lumps
    surest = max(lumps.unclear, key=lambda dip: dip.score, default=None)
    if surest is None or problem.stated or problem.clusters == MOST_CLUSTERS:
        return None
    return surest.place if surest.score >= _HINT * needed_score(len(lumps.values)) else None


def sentences(found: FittedMixture) -> tuple[str, str]:
    problem = found.problem
    numbers = range(1, problem.clusters + 1)
    name = mentioned(problem.column.title)
    centres = [found.summary("center", k) for k in numbers]
    places = listed([each.roughly(each.median) for each in centres], MOST_CLUSTERS)
    places = amount(places, problem.column.unit)
    dip = hinted_dip(problem)
    doubt = "" if dip is None else f" There is a dip near {plain(dip, 3)}, but it could be chance."
    if problem.clusters == 1:
        spread = f"Its spread is {found.summary('spread', 1).about}."
        if not problem.claims:
            return f"As one cluster, {name} is centred on about {places}.", spread
        tail = " The values trail off, but form no second lump." if problem.families != [NORMAL] else ""
        return (
            f"The values of {name} look like one kind, centred on about {places}.",
            spread + tail + doubt,
        )
    shares = [found.summary("weight", k) for k in numbers]
    sizes = f"They hold about {listed([each.roughly(each.median) for each in shares], MOST_CLUSTERS)} of the rows."
    if problem.claims:
        return f"The values of {name} fall into {KIND.counted(problem.clusters)}, around {places}.", sizes + doubt
    return f"As {CLUSTER.counted(problem.clusters)}, {name} is centred on about {places}.", sizes


def _use(recipe: Recipe, count: int, verb: str) -> Offer:
    return Offer(f"{verb} {CLUSTER.counted(count)}", partial(CLUSTERS.write, recipe, count))


def count_offers(recipe: Recipe, problem: MixtureProblem) -> list[Offer]:
    return [] if hinted_dip(problem) is None else [_use(recipe, problem.clusters + 1, "Try")]


def count_notices(recipe: Recipe, problem: MixtureProblem) -> list[Notice]:
    lumps = problem.lumps.count
    if problem.claims or not problem.stated:
        return []
    name = mentioned(problem.column.heading)
    text = f"{name} lies in {lumps} separate lumps, which {CLUSTER.counted(problem.clusters)} cannot describe."
    if lumps < problem.clusters:
        text = (
            f"{name} does not seem to hold {problem.clusters} separate kinds: it shows {LUMP.counted(lumps)}. "
            "Clusters with no clear dip between them need not be real kinds."
        )
    return [Notice(capitalised(text), _use(recipe, min(lumps, MOST_CLUSTERS), "Use"))]


def model_words(problem: MixtureProblem) -> str:
    families = [_FAMILIES[family] for family in problem.families]
    shapes = families[0] if len(set(families)) == 1 else listed(families, MOST_CLUSTERS)
    counted = "" if problem.stated else ", counted by a multiscale test for dips"
    return f"A mixture of {CLUSTER.counted(problem.clusters)} ({shapes}), ordered by their centres{counted}"
