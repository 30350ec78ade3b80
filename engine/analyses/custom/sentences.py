"""A model and its result in sentences, which stay short however many quantities there are."""

import numpy as np

from engine.analyses.custom.fit import Estimated
from engine.contract.finding import Notice
from engine.errors import suggestion
from engine.model.model import Model, Unknown
from engine.views.summary import Summary
from engine.wording.nouns import ROW, capitalised, listed
from engine.wording.numbers import chance

_NAMED = 3
_SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def _counted(count: int, noun: str) -> str:
    return f"{_SMALL_NUMBERS[count] if count < len(_SMALL_NUMBERS) else f'{count:,}'} {noun}{'' if count == 1 else 's'}"


def model_in_words(model: Model) -> str:
    """Such as "Three unknowns; texts is observed."."""
    unknowns = [each for each in model.reported if isinstance(each, Unknown)]
    count = _counted(sum(len(each.members) for each in unknowns), "unknown")
    indexed = [f"{len(each.members):,} in {each.name}" for each in unknowns if each.labels is not None]
    among = f" ({listed(indexed, 3)})" if indexed else ""
    observed = f"{listed(model.observed, 4) or 'nothing'} {'are' if len(model.observed) > 1 else 'is'} observed"
    return f"{capitalised(count)}{among}; {observed}."


def data_in_words(model: Model) -> str:
    return f"{ROW.counted(model.rows_used)} of {listed(model.observed, 4)}" if model.observed else "no observations"


def _estimate(summary: Summary) -> str:
    """The median, unless the belief has separate peaks, between which the median may be most unlikely."""
    belief = summary.quantity.belief
    if belief.discrete and (ends := belief.eti(0.9))[1] - ends[0] == 1 and belief.density(summary.median) < 0.75:
        return " or ".join(map(summary.write, ends))
    parts = [(start, end) for start, end in summary.region if belief.between(start, end) > 0.15]
    if len(parts) < 2 or (belief.discrete and parts[-1][0] - parts[0][1] < 3):
        return summary.roughly(summary.median)
    middles = [belief.quantile(belief.cdf(end) - belief.between(start, end) / 2) for start, end in parts]
    spread = max(end - start for start, end in parts) / 2
    return " or ".join(summary.quantity.unit.estimate(middle, spread) for middle in middles)


def _span(found: Estimated, family: str) -> str:
    """Such as "a runs from about 1.2 (Leeds) to 2.3 (York)"."""
    members = found.model.families[family]
    if len(members) == 1:
        return _statement(found, members[0])
    yes_or_no = found.chance_of(members[0]) is not None
    typical = (np.mean if yes_or_no else np.median)([found.sample[name] for name in members], axis=1)
    ends = [members[at] for at in np.argsort(typical)[[0, -1]]]
    first, last = (", ".join(found.model.keys[name].labels) for name in ends)
    if yes_or_no:
        low, high = (chance(found.chance_of(name) or 0) for name in ends)
        return f"the chance of {family} runs from {low} ({first}) to {high} ({last})"
    summaries = [found.summary(name) for name in ends]
    vaguer = max(summaries, key=lambda summary: summary.spread)
    low, high = (vaguer.roughly(summary.median) for summary in summaries)
    return f"{family} runs from about {low} ({first}) to {high} ({last})"


def _statement(found: Estimated, name: str) -> str:
    if (probability := found.chance_of(name)) is not None:
        return f"the chance of {name} is {chance(probability)}"
    summary = found.summary(name)
    return f"{name} is about {_estimate(summary)}, {summary.likely}"


def headline(found: Estimated) -> str:
    about = _statement if found.lead in found.quantities else _span
    return f"In this model, {about(found, found.lead)}."


def reading(found: Estimated, name: str) -> str:
    """Its interval, or else its chance."""
    probability = found.chance_of(name)
    return found.summary(name).write_region() if probability is None else f"{chance(probability)} chance"


def detail(found: Estimated) -> str:
    others = [name for name in found.in_order if name != found.lead]
    source = f"From {data_in_words(found.model)}" if found.model.observed else "Nothing is observed: these are priors"
    if not others:
        return f"{source}."
    readings = "; ".join(f"{name} {reading(found, name)}" for name in others[:_NAMED])
    more = f"; {len(others) - _NAMED:,} more" if len(others) > _NAMED else ""
    ranges = sum(found.chance_of(name) is None for name in others[:_NAMED])
    kind = f"{found.summary(others[0]).interval_name}{'s' if ranges > 1 else ''}" if ranges else "Also"
    return f"{kind}: {readings}{more}. {source}."


def headline_notices(found: Estimated) -> list[Notice]:
    """An edit to the model can remove the chosen quantity, which should not cost the whole finding."""
    if not found.wanted or found.wanted in found.choices:
        return []
    nearest = suggestion(found.wanted, [each.name for each in found.varying])
    return [Notice(f'The headline cannot be about "{found.wanted}", which is not an unknown of this model. {nearest}')]
