"""The ways in which data can depart from a plain model, what checking for each found, and which are allowed for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from engine.contract.recipe import Recipe
from engine.contract.settings import ASSUMPTIONS, Choice, Setting
from engine.errors import InputError, suggestion
from engine.figures.figure import Figure
from engine.wording.nouns import listed


class Departure(NamedTuple):
    """`key` names it in recipes and in JSON, and `question` is what its check asks of the data."""

    key: str
    question: str
    of_data: bool = True  # as against one of what the user has stated

    @property
    def term(self) -> str:
        return self.key.replace("_", " ")


OVERDISPERSION = Departure("overdispersion", "Do rows vary more than chance explains?")
CLUSTERS = Departure("clusters", "Are there several rows for each person or thing?")
AUTOCORRELATION = Departure("autocorrelation", "Are rows that are close in time alike?")
OUTLIERS = Departure("outliers", "Is there a wild value among tame ones?")
SKEW = Departure("skew", "Do the values have a long tail?")
LUMPS = Departure("lumps", "Do the values lie in two lumps?")
CHANGING_RISK = Departure("changing_risk", "Does the risk change as the wait goes on?")
PAIRS = Departure("pairs", "Are the same people or things in every group?")
SHARED_DAYS = Departure("shared_days", "Do the groups share good and bad days?")
RARE_EVENTS = Departure("rare_events", "Would the default prior swamp rare events?")
MANY_LABELS = Departure("many_labels", "Would the default prior swamp many rare labels?")
CURVE = Departure("curve", "Do the numbers follow a curve, which a straight line would miss?")
SPREAD = Departure("spread", "Do some kinds of row vary more than others?")
IMPOSSIBLE = Departure("impossible", "Would the model predict impossible values?")
ZEROS = Departure("zeros", "Are there more zeros than the model expects?")
BETWEEN = Departure("between", "Is the link within groups unlike that between them?")
VARYING_SLOPES = Departure("varying_slopes", "Does an effect differ from group to group?")
VARYING_EFFECT = Departure("varying_effect", "Does the treatment do more for some than for others?")
INTERACTION = Departure("interaction", "Does the effect of one predictor depend on another?")
PATTERN = Departure("pattern", "Is there a pattern that no smooth curve follows?")
SEASON = Departure("season", "Is there a pattern that repeats?")
STEPS = Departure("steps", "Did the level jump, or the trend turn?")
DRIFT = Departure("drift", "Does the level move over time?")
AFFECTED_CONTROLS = Departure("affected_controls", "Did a control change at the start too?")
PARTING = Departure("parting", "Had it begun to part from its controls before the start?")
FALSE_ALARMS = Departure("false_alarms", "Does the same test too often see an effect when nothing was done?")
UNEVEN_RISK = Departure("uneven_risk", "Does each group's own curve need more than one smooth shape?")
CHANGING_EFFECT = Departure("changing_effect", "Does a predictor matter differently early on and later?")
COHORTS = Departure("cohorts", "Do recent starters fare differently from early ones?")
UNEVEN_SPLIT = Departure("uneven_split", "Do the sizes of the groups miss the intended split?")
DEPARTURES = (
    UNEVEN_SPLIT,
    OVERDISPERSION,
    CLUSTERS,
    AUTOCORRELATION,
    OUTLIERS,
    SKEW,
    LUMPS,
    CHANGING_RISK,
    UNEVEN_RISK,
    CHANGING_EFFECT,
    COHORTS,
    PAIRS,
    SHARED_DAYS,
    RARE_EVENTS,
    MANY_LABELS,
    CURVE,
    SPREAD,
    IMPOSSIBLE,
    ZEROS,
    BETWEEN,
    VARYING_SLOPES,
    VARYING_EFFECT,
    INTERACTION,
    PATTERN,
    SEASON,
    STEPS,
    DRIFT,
    AFFECTED_CONTROLS,
    PARTING,
    FALSE_ALARMS,
)


class Seen(Enum):
    NO = "no"
    UNSURE = "unsure"  # too few rows to tell, so the cautious reading is taken
    YES = "yes"


@dataclass(frozen=True, eq=False)
class Check:
    """One departure, looked for in the data.

    `says` is what the data show, in a sentence or two. `brief` completes "allows for …". `remedy` says for a methods
    paragraph how that is done, and is empty if there is none: a departure that is seen is then a misfit.
    """

    departure: Departure
    seen: Seen
    says: str
    brief: str
    remedy: str
    picture: Callable[[], Figure | None] = lambda: None
    allowed: bool = False
    stated: bool = False  # the user gave the role that it rests on, so even a textbook model allows for it
    cleared: str = ""  # what the line of checks says if it is not seen, where that is worth saying

    @property
    def ignored(self) -> bool:
        return self.seen is Seen.YES and not self.allowed

    @property
    def misfit(self) -> bool:
        return self.ignored and not self.remedy


@dataclass(frozen=True)
class _Allow(Setting):
    def read(self, recipe: Recipe) -> Mapping[str, bool]:
        stated = recipe.options.get(self.key, {})
        if not isinstance(stated, Mapping) or not all(isinstance(value, bool) for value in stated.values()):
            raise InputError("Write allow like { outliers = false, skew = true }.", field=self.field)
        known = [departure.key for departure in DEPARTURES]
        for key in stated.keys() - known:
            raise InputError(f'There is no "{key}" to allow for. {suggestion(key, known)}', field=self.field)
        return stated


ALLOW = _Allow("allow", "Allow for")
DISPERSION = Choice(
    "dispersion",
    "Extra variation",
    {"auto": "Allow if clear", "none": "Never allow"},
    tip="Real days and batches often differ more than chance alone explains. Allowing for that widens the interval.",
)


class Policy(NamedTuple):
    """What a recipe says about departures. It can key a cache.

    `clear_dispersion` is a textbook model that is to allow for extra variation where that is beyond doubt.
    """

    textbook: bool = False
    stated: frozenset[tuple[str, bool]] = frozenset()
    clear_dispersion: bool = False

    @classmethod
    def of(cls, recipe: Recipe) -> "Policy":
        textbook = ASSUMPTIONS.read(recipe) == "textbook"
        dispersion = DISPERSION.read(recipe) if DISPERSION.key in recipe.options else ""
        stated = {OVERDISPERSION.key: False} if dispersion == "none" else {}
        return cls(textbook, frozenset({**stated, **ALLOW.read(recipe)}.items()), textbook and dispersion == "auto")

    def wish(self, departure: Departure) -> bool | None:
        """None where the user has left it to the check."""
        return dict(self.stated).get(departure.key)

    def allows(self, check: Check) -> bool:
        if not check.remedy:
            return False
        if (wish := self.wish(check.departure)) is not None:
            return wish
        asked = check.stated or (self.clear_dispersion and check.departure is OVERDISPERSION)
        return check.seen is not Seen.NO and (asked or not self.textbook)


def switched(recipe: Recipe, check: Check, allow: bool) -> Recipe:
    """With one departure allowed for, or not. A wish is kept only where it differs from what would happen anyway."""
    if check.departure is OVERDISPERSION:
        recipe = DISPERSION.write(recipe, None)
    others = {key: value for key, value in ALLOW.read(recipe).items() if key != check.departure.key}
    unstated = ALLOW.write(recipe, others or None)
    if Policy.of(unstated).allows(check) == allow:
        return unstated
    return ALLOW.write(recipe, {**others, check.departure.key: allow})


class ChecksLine(NamedTuple):
    """The checks in one line. It is `sound` unless the data show a departure that is not allowed for."""

    sound: bool
    lead: str
    rest: str

    def __str__(self) -> str:
        return f"{self.lead}: {self.rest}."


def briefs(checks: Iterable[Check]) -> str:
    """As a list in words. Two checks may have found the same thing."""
    return listed(list(dict.fromkeys(check.brief for check in checks)))


def checks_line(checks: Sequence[Check]) -> ChecksLine | None:
    """None where there was nothing to check, such as in a single total."""
    if not checks:
        return None
    allowed = briefs(check for check in checks if check.allowed)
    if ignored := briefs(check for check in checks if check.ignored):
        rest = f"ignores {ignored}" + (f", but allows for {allowed}" if allowed else "")
        return ChecksLine(False, "The model does not fit the data", rest)
    cleared = listed([check.cleared for check in checks if check.cleared and check.seen is Seen.NO])
    lead = "Checked against the data" if any(check.departure.of_data for check in checks) else "Checked"
    if passed := "; ".join(filter(None, [cleared, allowed and f"allows for {allowed}"])):
        return ChecksLine(True, lead, passed)
    if unsure := listed([check.brief for check in checks if check.seen is Seen.UNSURE]):
        return ChecksLine(True, "Plain model", f"does not allow for {unsure}")
    return ChecksLine(True, lead, "nothing needed allowing for")
