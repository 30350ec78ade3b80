"""The Groups tab: a forest plot of an indexed quantity."""

import numpy as np

from engine.analyses.custom.fit import SampledModel
from engine.contract.finding import Control, Page, Picks, Toggle
from engine.estimators.intervals import shortest_intervals
from engine.figures.figure import Figure
from engine.views.forest import Forest, ForestRow
from engine.views.paging import one_of, page_of

GROUPS = "Groups"
_MOST_EXACT = 200
_NAMED = 16  # rows whose names all fit in the smallest window


def forest_page(found: SampledModel, picks: Picks) -> Page:
    families = [each.name for each in found.model.reported if each.name in found.groups]
    family = one_of("family", "Quantity", families, picks, found.main_family)
    members = found.model.families[family.value]
    by_size = bool(picks.get("sorted", True))
    ends = shortest_intervals(np.array([found.sample[name] for name in members]), found.interval)
    if len(members) <= _MOST_EXACT:  # the sample's medians could put two close rows out of their written order
        ends[1] = [found.summary(name).median for name in members]
    order = np.argsort(-ends[1], kind="stable") if by_size else np.arange(len(members))
    names = [members[at][len(family.value) + 1 : -1] for at in order]

    def row(place: int) -> ForestRow:
        return ForestRow.of(found.summary(members[order[place]]), names[place])

    first = found.summary(members[0])
    forest = Forest(family.value, first.quantity.unit)
    shown, pages = page_of(len(members), picks, _NAMED, with_all=True)
    panel = forest.panel([*map(row, shown)]) if len(shown) <= _NAMED else forest.overview(names, ends[:, order], row)
    controls: list[Control] = [family] if len(families) > 1 else []
    controls += [*pages, Toggle("sorted", "Highest first", by_size)]
    description = f"The median and {first.interval_name} of {family.value} for each {found.indexes[family.value]}."
    caption = f"{description} Where two lines overlap much, their order is uncertain."
    return Page(Figure([panel], description), None, caption, controls)
