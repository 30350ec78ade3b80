"""Names a model's unknowns as the finding does."""

from collections.abc import Iterable, Mapping

from engine.contract.finding import Quantity


def by_label(names: Iterable[str], quantities: Mapping[str, Quantity]) -> dict[str, str]:
    """Each name under its label. The names in a model that the user wrote are their own labels."""
    typed = {name.partition("[")[0] for name, quantity in quantities.items() if quantity.label == name}
    labelled: dict[str, str] = {}
    for name in names:
        family, bracket, member = name.partition("[")
        spelt = name if family in typed else (family[:1].upper() + family[1:]).replace("_", " ") + bracket + member
        label = quantities[name].label if name in quantities else spelt
        labelled[name if label in labelled else label] = name
    return labelled
