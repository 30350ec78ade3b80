"""Reads the treated series and its controls onto the same dates, from columns or from groups of rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.analyses.impact.inputs import BY_GROUP, OBSERVATIONS, TREATED, as_measured, evident_treated
from engine.bases.series.inputs import timed_rows
from engine.bases.series.reading import PER, TimeSeries, read_points
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import InputError, UnclearLabelsError, blaming, suggestion
from engine.figures.marks import Values
from engine.inputs.arms import place_of
from engine.tables.labels import meaning
from engine.tables.row_caches import row_cache
from engine.wording.chances import quoted
from engine.wording.nouns import listed

FEWEST_BEFORE = 6
_MOST_CELLS = 5_000_000  # dates times groups
_MOST_GROUPS = 5000
_MOST_LOST = 0.15  # of the dates, for the gaps in the controls
_IRREGULAR = 0.3  # the share of odd counts of rows from which they are single sales, and not reports


@dataclass(frozen=True, eq=False)
class PanelData:
    """`controls` has a row for each point of `series` and a column for each of `names`. Nothing is missing.

    `treated` names the groups that add up to the series, if the rows have groups.
    """

    series: TimeSeries
    controls: Values
    names: Sequence[str]
    treated: Sequence[str]
    rows_used: int
    gathered: bool  # a point's time is known to be the start of its period


def read_panel(recipe: Recipe) -> PanelData:
    measured = as_measured(recipe)
    roles = timed_rows(measured)[0].roles
    assert roles is not None
    grouped = OBSERVATIONS.layout(recipe) == BY_GROUP or TREATED.key in recipe.options
    if recipe.columns.get("controls") and (grouped or recipe.columns.get("group")):
        raise InputError(
            'Controls are either other columns, or the groups that are not "treated". Choose one way.',
            field="columns.controls",
        )
    if grouped:
        roles.column("time")
    series = read_points(measured, FEWEST_BEFORE + 1, "judging an effect")
    gathered = PER.read(recipe) != "auto"
    return (
        _of_groups(series, roles, TREATED.read(recipe), gathered) if grouped else _of_columns(series, roles, gathered)
    )


@row_cache(maxsize=2)
def _of_columns(series: TimeSeries, roles: Roles, gathered: bool) -> PanelData:
    columns = roles.columns("controls")
    own = roles.column("value").name
    if any(column.name == own for column in columns):
        raise InputError(f"{quoted(own)} cannot be its own control. Untick it.", field="columns.controls")
    _refuse_too_many(series, len(columns), "controls")
    with blaming("columns.controls"):
        averages = [series.gathered(column.workable_numbers()) for column in columns]
    controls = np.column_stack(averages) if columns else np.empty((len(series), 0))
    counts = np.bincount(series.point_of, minlength=len(series))
    if series.added:
        controls = np.where(counts[:, None] > 0, controls * (counts / series.sizes)[:, None], 0)
    return _complete(series, controls, [column.name for column in columns], (), gathered)


@row_cache(maxsize=2)
def _of_groups(series: TimeSeries, roles: Roles, stated: tuple[str, ...] | None, gathered: bool) -> PanelData:
    column = roles.column("group")
    with blaming("columns.group"):
        labels = column.labels()
    codes = labels.codes[series.rows]
    named = codes >= 0
    present, codes = np.unique(codes[named], return_inverse=True)
    names = [labels.names[code] for code in present.tolist()]
    _refuse_too_many(series, len(names), "group")
    treated = _treated(stated, names, column.name, np.bincount(codes))
    unnamed = int((~named).sum())
    series = replace(series, rows=series.rows[named], point_of=series.point_of[named], skipped=series.skipped + unnamed)
    levels, note = _by_group(series, codes, roles.numbers("value")[series.rows], len(names))
    sizes = series.sizes if series.added else np.ones(len(series))
    series = replace(series, values=levels[:, treated].sum(axis=1) * sizes, sizes=sizes, note=note)
    others = sorted(set(range(len(names))) - set(treated), key=names.__getitem__)
    return _complete(series, levels[:, others], [names[at] for at in others], [names[at] for at in treated], gathered)


def _refuse_too_many(series: TimeSeries, count: int, role: str) -> None:
    if count > _MOST_GROUPS or count * len(series) > _MOST_CELLS:
        message = f"{count:,} series of {series.calendar.stretch(len(series))} each are too many to compare."
        raise InputError(f"{message} Merge them into fewer, or use longer periods.", field=f"columns.{role}")


def _treated(stated: Sequence[str] | None, names: Sequence[str], column: str, counts: np.ndarray) -> list[int]:
    if stated is None and (evident := evident_treated(names)):
        stated = [name for name in names if meaning(name) == evident]
    if not stated:
        message = f'Say which labels of "{column}" got it.'
        message += f" It has {listed([quoted(name) for name in names], 8)}."
        raise UnclearLabelsError(
            message, field=TREATED.field, column=column, counts=dict(zip(names, counts.tolist(), strict=True))
        )
    places = set()
    for name in stated:
        place = place_of(name, names)
        if place is None:
            place = next((at for at, each in enumerate(names) if meaning(each) == meaning(name)), None)
        if place is None:
            raise InputError(f'"{column}" has no rows for "{name}". {suggestion(name, names)}', field=TREATED.field)
        places.add(place)
    return sorted(places, key=names.__getitem__)


def _by_group(series: TimeSeries, codes: np.ndarray, values: Values, groups: int) -> tuple[Values, str]:
    """Each group's level at each point, which is NaN where it has no row, and a note on how rows were pooled."""
    cells = series.point_of * groups + codes
    sums, counts = (np.bincount(cells, each, len(series) * groups).reshape(-1, groups) for each in (values, None))
    averages = sums / np.where(counts, counts, np.nan)
    same = f"the same group and {series.calendar.period.one.replace('row', 'time')}"
    if np.median(counts[counts > 0]) == 1:  # a few repeats are more likely to be copies than parts
        repeated = series.times[(counts > 1).any(axis=1)]
        first = f", first {series.calendar.at(repeated[0])}," if len(repeated) else ""
        return averages, first and f"Some rows have {same}{first} and are averaged."
    if not series.added:
        return averages, f"Rows of {same} are averaged."
    usual = np.median(counts, axis=1, keepdims=True)
    totals = sums if (counts != usual).mean() > _IRREGULAR else averages * usual
    return totals / series.sizes[:, None], f"Rows of {same} are added up."


def _complete(
    series: TimeSeries, controls: Values, names: list[str], treated: Sequence[str], gathered: bool
) -> PanelData:
    """Without the points at which something is missing, or the controls that would cost too many of them."""
    known = ~np.isnan(series.values)
    fewest = (1 - _MOST_LOST) * known.sum()
    gaps = np.isnan(controls)
    kept = gaps.sum(axis=0) == 0
    for column in sorted(np.flatnonzero(~kept).tolist(), key=lambda at: gaps[:, at].sum()):
        if (known & ~gaps[:, column]).sum() >= fewest:
            kept[column] = True
            known &= ~gaps[:, column]
    if known.sum() <= FEWEST_BEFORE:
        message = f"Only {series.calendar.stretch(known.sum())} have a value for every group that got it, and"
        raise InputError(f"{message} judging an effect needs at least {FEWEST_BEFORE + 1}.", field=TREATED.field)
    patchy = listed([quoted(name, 30) for name, keep in zip(names, kept, strict=True) if not keep], 4)
    note = f"{series.note} {patchy and f'Left out for too many gaps: {patchy}.'}".strip()
    used = int(known[series.point_of].sum())
    skipped = series.skipped + len(series.rows) - used
    unlisted = np.empty(0, np.intp)  # so that no later step costs more for a longer table
    points = replace(series, rows=unlisted, point_of=unlisted, note=note, skipped=skipped).take(known)
    names = [name for name, keep in zip(names, kept, strict=True) if keep]
    return PanelData(points, controls[known][:, kept], names, treated, used, gathered)
