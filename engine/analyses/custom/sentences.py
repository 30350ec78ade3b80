"""A model and its result in sentences, which stay short however many quantities there are."""

import numpy as np

from engine.analyses.custom.fit import Estimated
from engine.model.model import Model, Unknown
from engine.views.summary import Summary
from engine.wording.nouns import ROW, capitalised, listed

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
    medians = np.median([found.sample[name] for name in members], axis=1)
    low, high = (members[at] for at in np.argsort(medians)[[0, -1]])
    if low == high:
        return f"{low} is about {_estimate(found.summary(low))}"
    summaries = {found.model.keys[name].labels[0]: found.summary(name) for name in (low, high)}
    vaguer = max(summaries.values(), key=lambda summary: summary.spread)
    ends = [f"{vaguer.roughly(summary.median)} ({label})" for label, summary in summaries.items()]
    return f"{family} runs from about {ends[0]} to {ends[1]}"


def headline(found: Estimated) -> str:
    if found.main_family is not None:
        return f"In this model, {_span(found, found.main_family)}."
    first, *rest = (found.summary(name) for name in found.singles[:_NAMED])
    others = [f"{each.quantity.label} {_estimate(each)}" for each in rest]
    return f"In this model, {listed([f'{first.quantity.label} is about {_estimate(first)}', *others])}."


def detail(found: Estimated) -> str:
    named = [found.summary(name) for name in found.singles[:_NAMED] or found.run.names[:_NAMED]]
    intervals = "; ".join(f"{each.quantity.label} {each.write_region()}" for each in named)
    left = len(found.quantities) - len(named)
    more = f"; {left:,} more" if left else ""
    source = f"From {data_in_words(found.model)}" if found.model.observed else "Nothing is observed: these are priors"
    return f"{named[0].interval_name}{'s' if len(named) > 1 else ''}: {intervals}{more}. {source}."
