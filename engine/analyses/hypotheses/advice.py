"""What to do about weighed hypotheses."""

from engine.analyses.hypotheses.views import EvidenceWeights, chance_in
from engine.wording.advice import PRIOR_ONLY
from engine.wording.chances import quoted

_SETTLED = 0.95


def advice(weighing: EvidenceWeights) -> str:
    if len(weighing.steps) == 1:
        return PRIOR_ONLY
    last = weighing.steps[-1]
    first, second = (-last.probabilities).argsort(kind="stable")[:2].tolist()
    leader, rival = quoted(weighing.names[first]), quoted(weighing.names[second])
    if last.probabilities[first] >= _SETTLED:
        doubt = f" If missing {rival} would be costly, look for more evidence." if last.probabilities[second] else ""
        return f"Take {leader} as the working answer, at {chance_in(last, first)}.{doubt}"
    return f"Do not settle on one answer yet. Look for evidence that would tell {leader} from {rival}."
