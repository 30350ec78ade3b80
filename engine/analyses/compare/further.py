"""What the More data tab needs to know of a comparison."""

from collections.abc import Sequence

import numpy as np

from engine.analyses.compare.fit import Compared
from engine.beliefs.arrays import Array
from engine.contract.further import Further
from engine.decisions.more_data import ObservableRate, Plan
from engine.decisions.verdict import decided
from engine.formulas.keys import by_name


def further(found: Compared) -> Further | None:
    if not (sources := _sources(found)):
        return None

    def settled(values: Sequence[Array]) -> Array:
        return decided(np.array(values) * (1 if found.higher_is_better else -1), found.tolerance, found.typical_gap)

    watched = str(found.key("difference", found.challenger))
    plan = Plan(sources, lambda values: by_name(found.derived(values)), watched, settled)
    return Further(plan, found.kind.noun(found.recipe), "the test ends in a winner or a safe tie")


def _sources(found: Compared) -> list[ObservableRate]:
    """Within blocks, only the noise that the groups do not share stands between them."""
    kind, _, groups, _ = found.problem
    beliefs = found.runners.quick
    sources = list(filter(None, map(kind.source, groups, beliefs)))
    if (blocks := found.problem.blocks) is None or not sources:
        return sources
    errors = found.runners.unshared_errors()
    noises = kind.within_blocks(blocks, groups).unshared_errors() * np.sqrt(blocks.sizes.sum(axis=0))
    each = zip(beliefs, errors.tolist(), noises.tolist(), strict=True)
    return [kind.source_within(belief.median, error, noise) for belief, error, noise in each]
