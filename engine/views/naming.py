"""Names a model's unknowns as the finding does."""

from collections.abc import Iterable

from engine.contract.posterior import Posterior
from engine.formulas.keys import Key
from engine.wording.nouns import capitalised


def by_label(keys: Iterable[Key], posterior: Posterior) -> dict[str, str]:
    """The sampler's name for each, under its label. The names in a model that the user wrote are their own labels."""
    marginals = posterior.marginals
    typed = {key.name for key, quantity in marginals.items() if quantity.label == str(key)}
    labelled: dict[str, str] = {}
    for key in keys:
        spelt = key if key.name in typed else key._replace(name=capitalised(key.name).replace("_", " "))
        label = marginals[key].label if key in marginals else str(spelt)
        labelled[str(key) if label in labelled else label] = str(key)
    return labelled
