"""What a survival analysis asks for."""

from engine.bases.glm.outcome import SUCCESS
from engine.bases.glm.slopes import SlopePriors
from engine.bases.sampled.priors import positive
from engine.contract.recipe import Recipe
from engine.contract.settings import DateSetting, OptionalNumber, Setting
from engine.inputs.observations import Layout
from engine.inputs.role import DURATION, ENDED, Hint, Role

BEYOND = OptionalNumber(
    "threshold",
    "Lasting beyond",
    low=0,
    empty="typical",
    refits=False,
    tip="The time whose chance you want. You can also drag its line on the plot. Left empty, it is a typical time.",
)
BASELINE = Setting(
    "baseline",
    "Compare with",
    tip="The group against which the others are compared. Automatic takes one such as control, or else the first.",
)
UNTIL = DateSetting(
    "until",
    "Observed until",
    tip="The day on which rows with no end were still going, such as 31 Dec 2026. Left empty, it is the latest date.",
)
SHAPE = positive(
    "shape", "Shape", "Above 1 the risk rises over time, and below 1 it falls (Weibull shape).", "LogNormal(0, 1)"
)
MEDIAN = positive("median_time", "Median time of each group", "The time by which half have ended.")
SLOPES = SlopePriors("the log of the risk (log hazard ratio)")

_STARTED = Hint(
    "Which column says when each row started?",
    "Such as the day on which a customer signed up.",
    called="(start(ed)?|sign(ed)? ?up|join(ed)?|created|opened|hired?)( date| at| on)?",
    suggests=r"start\w*|sign ?up|signed|join\w*|creat\w*|open\w*|hire\w*|begin|from|first|enrol\w*|install\w*",
    suggestion_settles=True,
)
_STOPPED = Hint(
    "Which column says when a row ended?",
    "It is empty for the rows that are still going.",
    called="(end(ed)?|cancel(l?ed)?|churn(ed)?|closed?|resolved|left)( date| at| on)?",
    suggests=r"end(ed)?|cancel\w*|churn\w*|close\w*|resolv\w*|left|leav\w*|terminat\w*|stop\w*|fail\w*|death|died",
    suggestion_settles=True,
)
GROUP = Role("group", "Group", ("text",), optional=True)
PREDICTORS = Role("predictors", "Predictors", ("number", "yes_no", "text"), optional=True, several=True, as_labels=True)
_EVENT = Role(
    "event",
    "Has ended",
    ("yes_no", "text"),
    success_option=SUCCESS.key,
    success_label="Ended when it is",
    own_hint=ENDED,
)
BY_TIME = Layout("How long each lasted", (Role("time", "Time", own_hint=DURATION), _EVENT, GROUP, PREDICTORS))
BY_DATES = Layout(
    "A start date and an end date",
    (
        Role("start", "Started", ("date",), own_hint=_STARTED),
        Role("end", "Ended", ("date",), own_hint=_STOPPED),
        GROUP,
        PREDICTORS,
    ),
)


def is_dated(recipe: Recipe) -> bool:
    """Whether two dates stand in place of a time. Quick, and safe on a wrong recipe."""
    table = recipe.outline
    if recipe.columns.get("time"):
        return False
    if recipe.columns.get("start") or recipe.columns.get("end"):
        return True
    return table is not None and not table.has("time") and table.has("start") and table.has("end")
