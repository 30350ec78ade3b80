"""What a survival analysis asks for."""

from engine.bases.glm.outcome import SUCCESS
from engine.bases.sampled.priors import positive
from engine.contract.settings import OptionalNumber, Setting
from engine.inputs.role import DURATION, ENDED, Role

BEYOND = OptionalNumber(
    "threshold",
    "Chance of lasting beyond",
    low=0,
    refits=False,
    tip="You can also drag the dotted line on the plot. Left empty, it is about the middle of the times observed.",
)


BASELINE = Setting(
    "baseline",
    "Compare with",
    tip="The group against which hazard ratios are given. Automatic takes one such as control, or else the first.",
)
SHAPE = positive(
    "shape", "Shape", "Above 1 the risk rises with age, and below 1 it falls (Weibull shape).", "LogNormal(0, 1)"
)
MEDIAN = positive("median_time", "Median time of each group", "The time by which half have ended.")
ROLES = (
    Role("time", "Time", own_hint=DURATION),
    Role(
        "event",
        "Has ended",
        ("yes_no", "text"),
        success_option=SUCCESS.key,
        success_label="Ended when it is",
        own_hint=ENDED,
    ),
    Role("group", "Group", ("text",), optional=True),
)
