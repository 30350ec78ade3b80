"""The checks of dated rows for a level that drifts, and for a pattern that repeats."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from engine.bases.one_parameter.over_time import level_picture, season_picture
from engine.contract.assumptions import DRIFT, SEASON, Check, Policy, Seen
from engine.observations.departures.autocorrelation import MOVING
from engine.observations.departures.checking import Examinable, Examined, Groups
from engine.observations.observed import Observed
from engine.observations.periods import periods_of
from engine.tables.row_caches import row_cache

if TYPE_CHECKING:
    from engine.bases.one_parameter.course import Course

_DRIFT_SAYS = {
    Seen.YES: "The level has moved, so where it is now may differ from its average over the dates seen.",
    Seen.UNSURE: "There are signs that it does, so it is safer to predict from the latest rows.",
    Seen.NO: "The level shows no clear rise, fall or drift over the dates seen.",
}
_FROM_NOW = "a state-space model of the dated rows gives the level now, from which predictions start"
_WITH_PATTERN = "predictions follow the seasonal pattern of a state-space model of the dated rows"


def course_of(observed: Observed) -> "Course | None":
    """None unless drift or a season is allowed for."""
    return cast("Course | None", observed.course)


@row_cache(maxsize=1)
def _course(kind: Examinable, group: Observed) -> "Course | None":
    """With the parts that are allowed so far. None unless the rows are dated, and their values all known."""
    if (course := course_of(group)) or "below" in group.extras or (periods := periods_of(group)) is None:
        return course
    from engine.bases.one_parameter.course import Course  # not needed for the first plot
    from engine.bases.one_parameter.dated_rows import DatedRows

    rows = DatedRows.of(kind, group, periods)
    return Course(rows) if rows else None


def examine_drift(kind: Examinable, groups: Groups, policy: Policy) -> Examined | None:
    (group,) = groups
    if (course := _course(kind, group)) is None:
        return None
    seen = course.rows.drift
    check = Check(DRIFT, seen, _DRIFT_SAYS[seen], MOVING, _FROM_NOW, partial(level_picture, kind, course.rows))
    return Examined(check, lambda: [replace(group, course=replace(course, drifts=True))])


def examine_season(kind: Examinable, groups: Groups, policy: Policy) -> Examined | None:
    (group,) = groups
    if (course := _course(kind, group)) is None or not course.rows.series.seasons:
        return None
    seen = course.rows.seasons_seen
    from engine.bases.series.calendar import seasons_in_words  # not needed for the first plot

    patterns = seasons_in_words(seen or course.rows.series.seasons)
    says = f"The rows {'follow' if seen else 'show no sign of'} {patterns}."
    picture = partial(season_picture, kind, course.rows)
    check = Check(SEASON, Seen.YES if seen else Seen.NO, says, patterns, _WITH_PATTERN, picture)
    return Examined(check, lambda: [replace(group, course=replace(course, seasonal=True))])


OVER_TIME = (examine_drift, examine_season)
