"""An estimate in the model language, where that says the very same thing."""

from engine.analyses.estimate.fit import Estimated
from engine.beliefs.distribution import Distribution, number_text
from engine.contract.links import links_of, upstream_of
from engine.contract.recipe import Recipe
from engine.formulas.parser import quote_name
from engine.inputs.worksheet.rows import Row


def links_are_apart(recipe: Recipe) -> bool:
    behind = []
    for link in links_of(recipe).values():
        source = recipe.sources.get(link.source) if link.live else None
        behind += [link.source, *(upstream_of(source) if source else ())]
    return len(set(behind)) == len(behind)


def is_writable(estimated: Estimated) -> bool:
    """A model's unknowns are independent, and each has a named distribution."""
    worksheet = estimated.worksheet
    doubts = [row for row in worksheet.rows.values() if not (row.formula or row.fixed)]
    written = all(isinstance(row.belief, Distribution) for row in doubts)
    plainly_named = not any("[" in name for name in worksheet.rows)
    return bool(doubts) and written and plainly_named and estimated.apart and not worksheet.pairs


def _line(row: Row) -> str:
    name = quote_name(row.name)
    if row.formula or row.fixed:
        return f"{name} = {row.text or number_text(float(row.values), None)}"
    assert isinstance(row.belief, Distribution)
    return f"{name} ~ {row.belief.text(8)}"


def model_text(estimated: Estimated) -> str:
    return "\n".join(map(_line, estimated.worksheet.rows.values()))
