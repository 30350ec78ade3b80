"""A model and its result in sentences, which stay short however many quantities there are."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from engine.analyses.custom.fit import SampledModel
from engine.contract.finding import KeyFigure, Notice
from engine.errors import suggestion
from engine.model.lines import Unknown
from engine.model.model import Model
from engine.views.summary import Summary, key_figure
from engine.wording.chances import shortened
from engine.wording.dates import SECONDS_A_DAY, date_words
from engine.wording.names import LONGEST_NAME
from engine.wording.nouns import ROW, Noun, capitalised, listed
from engine.wording.numbers import chance

_NAMED = 3


def model_in_words(model: Model) -> str:
    """Such as "Three unknowns; texts is observed."."""
    unknowns = [each for each in model.reported if isinstance(each, Unknown) and not _is_cell(model, each)]
    count = Noun.of("unknown").spelt_out(sum(len(each.members) for each in unknowns))
    indexed = [f"{len(each.members):,} in {each.serves or each.name}" for each in unknowns if each.labels is not None]
    among = f" ({listed(indexed, 3)})" if indexed else ""
    observed = f"{listed(model.observed, 4) or 'nothing'} {'are' if len(model.observed) > 1 else 'is'} observed"
    return " ".join([f"{capitalised(count)}{among}; {observed}.", *islice(_structure(model), _NAMED)])


def _is_cell(model: Model, unknown: Unknown) -> bool:
    return (unknown.serves or unknown.name) in model.observed


def _structure(model: Model) -> Iterator[str]:
    """What ties the rows or the unknowns together."""
    scope = model.scope
    within = f" of the same {model.series_column}" if model.series_column else ""
    if following := [each.name for each in model.latents if each.turns is not None and not _is_cell(model, each)]:
        verb = "depend" if len(following) > 1 else "depends"
        yield f"Each row's {listed(following, 3)} {verb} on earlier rows{within}."
    elif model.timed:
        yield f"Each row depends on earlier rows{within}."
    for name in scope.processes:
        yield f"The values of {name} lie on a smooth curve along {scope.indexed[name].column}."
    for families in dict.fromkeys(each.families for each in scope.correlations.values()):
        yield f"The values of {listed(families, 4)} may be correlated."
    for line in model.observations:
        if line.places is not None:
            yield f"It predicts {line.name} in {Noun.of('empty row').spelt_out(model.rows_used - line.rows)}."


def data_in_words(model: Model) -> str:
    if not model.observed:
        return "no observations"
    rows = len(model.scored_rows)
    return f"{ROW.counted(rows) if rows else 'the stated value'} of {listed(model.observed, 4)}"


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


def _span(found: SampledModel, family: str) -> str:
    """Such as "a runs from about 1.2 (Leeds) to 2.3 (York)"."""
    members = found.model.families[family]
    if family in found.model.observed:
        return _forecast(found, family, members[-1])
    if len(members) == 1:
        return _statement(found, members[0])
    yes_or_no = found.chance_of(members[0]) is not None
    typical = (np.mean if yes_or_no else np.median)([found.sample[name] for name in members], axis=1)
    ends = [members[at] for at in np.argsort(typical)[[0, -1]]]
    along = family not in found.groups
    in_order = along and family not in found.model.scope.processes and not found.model.series_column
    if along and yes_or_no:
        return f"{family} holds in about {typical.sum():,.0f} of the {ROW.counted(len(members))}"
    ends = [members[0], members[-1]] if in_order else ends
    first, last = (_where(found, family, name, along) for name in ends)
    verb = "goes" if in_order else "runs"
    if yes_or_no:
        low, high = (chance(found.chance_of(name) or 0) for name in ends)
        return f"the chance of {family} {verb} from {low} ({first}) to {high} ({last})"
    summaries = [found.summary(name) for name in ends]
    vaguer = max(summaries, key=lambda summary: summary.spread)
    low, high = (vaguer.roughly(summary.median) for summary in summaries)
    return f"{family} {verb} from about {low} ({first}) to {high} ({last})"


def _where(found: SampledModel, family: str, member: str, along: bool) -> str:
    label = ", ".join(found.model.keys[member].labels)
    index = found.indexes[family]
    if index == "row":
        dated = found.date_column and along
        return _when(found, int(found.model.data.places[int(label) - 1])) if dated else f"row {label}"
    return f"{index} {label}" if along or label.isdecimal() else label


def _when(found: SampledModel, row: int) -> str:
    """The date of a row of the table, in words unless it has a time of day."""
    times = found.row_places(found.date_column)[0]
    return (
        found.model.data.table.column(found.date_column).cell(row)
        if (times % SECONDS_A_DAY).any()
        else date_words(times[row])
    )


def _forecast(found: SampledModel, name: str, member: str) -> str:
    table, row = found.model.data.table, int(found.model.keys[member].labels[0]) - 1
    when = f"on {_when(found, row)}" if found.date_column else f"in row {row + 1:,}"
    whose = f" for {table.column(column).cell(row)}" if (column := found.model.series_column) else ""
    if (probability := found.chance_of(member)) is not None:
        return f"the chance of {name}{whose} {when} is {chance(probability)}"
    summary = found.summary(member)
    return f"{name}{whose} is expected to be about {_estimate(summary)} {when}, {summary.likely}"


def spoken(found: SampledModel, name: str) -> str:
    """Such as "base for Ashford", for base[Ashford]."""
    key = found.model.keys[name]
    if not key.labels:
        return name
    which = _where(found, key.name, name, along=False) if key.name in found.indexes else ", ".join(key.labels)
    return f"{key.name} for {which}"


def _statement(found: SampledModel, name: str) -> str:
    if (probability := found.chance_of(name)) is not None:
        return f"the chance of {spoken(found, name)} is {chance(probability)}"
    summary = found.summary(name)
    return f"{spoken(found, name)} is about {_estimate(summary)}, {summary.likely}"


def headline(found: SampledModel) -> str:
    about = _statement if found.lead in found.quantities else _span
    return f"In this model, {about(found, found.lead)}."


def reading(found: SampledModel, name: str) -> str:
    """Its interval, or else its chance."""
    probability = found.chance_of(name)
    return found.summary(name).write_region() if probability is None else f"{chance(probability)} chance"


def _key_figure(found: SampledModel, name: str) -> KeyFigure:
    label = spoken(found, name)
    if (probability := found.chance_of(name)) is not None:
        return KeyFigure(f"Chance of {shortened(label, LONGEST_NAME)}", chance(probability))
    summary = found.summary(name).named(label)
    figure = key_figure(summary)
    return figure._replace(value=estimate) if " or " in (estimate := _estimate(summary)) else figure


def key_figures(found: SampledModel) -> list[KeyFigure]:
    return [_key_figure(found, name) for name in found.in_order[:_NAMED]]


def detail(found: SampledModel) -> str:
    source = f"From {data_in_words(found.model)}" if found.model.observed else "Nothing is observed: these are priors"
    count = len(found.in_order)
    return f"{source}. The model has {count:,} quantities in all." if count > _NAMED else f"{source}."


def headline_notices(found: SampledModel) -> list[Notice]:
    """An edit to the model can remove the chosen quantity, which should not cost the whole finding."""
    if not found.wanted or found.wanted in found.choices:
        return []
    nearest = suggestion(found.wanted, [each.name for each in found.varying])
    return [Notice(f'The headline cannot be about "{found.wanted}", which is not an unknown of this model. {nearest}')]
