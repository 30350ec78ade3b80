"""The nouns that a table's own headings suggest, so that a finding speaks of complaints and not of successes.

A heading is inflected only where that is safe. Any other is mentioned as it is written.
"""

import re
from functools import lru_cache

from engine.contract.recipe import Recipe
from engine.contract.roles import UNDECIDED
from engine.tables.labels import meaning
from engine.tables.settings import NO_SETTINGS, ColumnSettings
from engine.wording.chances import quoted, shortened
from engine.wording.names import LONGEST_NAME, mentioned, uncapitalised
from engine.wording.nouns import Noun
from engine.wording.printable import one_line

_COUNTING = re.compile(r"(?:(?:number|num|no\.?|count|n|#)(?: of)? |total )?(.+?)(?: count)?")
_WORDS = re.compile(r"(?:[a-z]+[ -])?[a-z]{3,}")
# Endings from which the singular is certain, unlike those of "movies", "diabetes" or "news".
_PLURAL_ENDING = re.compile(
    r"(?:[bdfghklmnprty]|[aeio]w|[ou]re|[ad]ge|[an]ce|ice|ate|ute|ote|ase|nse|ole|[aibp]le|[aio]ke|[aiu]me|ine|ue|"
    r"sse|she|[nrt]che|xe|[eu]rie|[lp]lie|eplie|[lnt]tie|itie|uirie)s$"
)
_NO_PLURALS = {"news", "series", "lens", "always", "perhaps"}
_NAMING = re.compile(r"([^\W\d]{3,}?)(?: (?:name|id|code)|(?<=[eo]r)id)?")
_NO_NOUNS = {"name", "label", "code", "key", "series"}
_SAYS_NOTHING = re.compile(
    r".?|outcome|result|value|count|count total|total|number|event|events|success|successes|trials|exposure|"
    r"time|response|data|column ?\d*"
)
_EVENTS = {
    "bought": "purchase",
    "bounced": "bounce",
    "canceled": "cancellation",
    "cancelled": "cancellation",
    "clicked": "click",
    "complained": "complaint",
    "completed": "completion",
    "converted": "conversion",
    "crashed": "crash",
    "defective": "defect",
    "died": "death",
    "failed": "failure",
    "opened": "open",
    "ordered": "order",
    "passed": "pass",
    "purchased": "purchase",
    "refunded": "refund",
    "relapsed": "relapse",
    "renewed": "renewal",
    "replied": "reply",
    "responded": "response",
    "signed up": "sign-up",
    "subscribed": "subscription",
    "uninstalled": "uninstall",
    "unsubscribed": "unsubscribe",
    "won": "win",
}
_THING = "|".join(sorted({*_EVENTS.values(), "demo", "trial", "call", "ticket", "review", "payment"}))
_DEED = re.compile(rf"(?P<verb>[a-z]+ed|made) (?:an? )?(?P<thing>{_THING})")
_PASSIVE_DEED = re.compile(rf"(?P<thing>{_THING})(?: (?P<verb>[a-z]+ed|made))?")
_PAST = re.compile(r"(?P<verb>[a-z]+[^e\W]ed)(?P<rest>(?: [a-z]+){0,2})")
_IRREGULAR = {"won": "winning", "lost": "losing", "left": "leaving", "paid": "paying", "bought": "buying"}
# What a row does, as against what is done to it.
_ACTIVE = re.compile(
    r"(answer|appl|attend|book|bounc|cancell?|churn|click|complain|complet|convert|crash|default|d|donat|download|"
    r"dropp|enroll?|exercis|fail|finish|graduat|improv|install|join|laps|open|opt|order|pass|purchas|recover|register|"
    r"relaps|renew|repl|resign|respond|return|sign|smok|stay|subscrib|surviv|switch|uninstall|unsubscrib|upgrad|us|"
    r"visit|vot|watch)i?ed"
)
_STATE = re.compile(r"(?:is |was )?(late|active|sold|sick|absent|defective|[a-z]+[^e\W]ed)")
_TITLE_CASE = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+)+")
_CURRENCY = re.compile(r" \(?(?:in )?(?:[£$€¥]|usd|eur|gbp)\)?$", re.IGNORECASE)
_TIME_UNITS = {
    "millisecond": "ms|milliseconds",
    "second": "secs?|seconds",
    "minute": "mins|minutes",
    "hour": "hrs?|hours",
    "day": "days",
    "week": "weeks",
    "month": "months",
    "year": "yrs|years",
}
_TIMED = re.compile(r"(.+?) \(?(?:in )?(ms|secs?|seconds|s(?=\)))\)?")
_TIME_UNIT = Noun("time unit", "time units")


def _settings(recipe: Recipe, role: str) -> ColumnSettings:
    name = recipe.columns.get(role, role)
    return recipe.data.reached.settings_of(name) if recipe.data is not None and isinstance(name, str) else NO_SETTINGS


def heading_of(recipe: Recipe, role: str) -> str:
    """The display name of the role's column, or else its own name if the role is stated. Otherwise it is empty."""
    name = recipe.columns.get(role) if recipe.data is not None else None
    return title_of(recipe, role) or (one_line(name) if isinstance(name, str) and name != UNDECIDED else "")


def spoken_heading(recipe: Recipe, role: str) -> str:
    """For the middle of a sentence. Empty if the role has no heading."""
    heading = heading_of(recipe, role)
    return heading and mentioned(heading)


def title_of(recipe: Recipe, role: str) -> str:
    """The display name that the user gave to the role's column."""
    return one_line(_settings(recipe, role).title)


def unit_of(recipe: Recipe, role: str) -> str:
    """The unit or currency that the user gave to the role's column, or else that of its cells."""
    name = recipe.columns.get(role, role)
    rows = recipe.data.reached if recipe.data is not None else None
    if rows is not None and rows.names.count(name) == 1:
        return one_line(rows.column(name).unit)
    return one_line(_settings(recipe, role).unit)


def _plain(heading: str) -> str:
    return heading.replace("_", " ").strip().lower()


def _as_written(text: str) -> Noun:
    return Noun(mentioned(text), mentioned(text))


def _cases_of(name: str) -> Noun:
    """For a word that has no plural, such as "late"."""
    return Noun(name, f"cases of {name}")


def counted_in(recipe: Recipe, role: str) -> Noun | None:
    """What a column of counts or of sizes counts, such as "calls". None if its heading does not say."""
    heading = heading_of(recipe, role)
    plain = _plain(heading)
    if _SAYS_NOTHING.fullmatch(plain):
        return None
    found = _COUNTING.fullmatch(plain)
    words = found[1] if found else plain
    if is_plural(words):
        return Noun.of(words)
    return Noun.of(_EVENTS[words]) if words in _EVENTS else _as_written(heading)


def is_plural(heading: str) -> bool:
    """Plainly so, as "calls" is and "weight" or "news" is not."""
    words = _plain(heading)
    return bool(_WORDS.fullmatch(words) and _PLURAL_ENDING.search(words)) and words not in _NO_PLURALS


def doing(heading: str) -> str:
    """A yes/no column as a noun: "switching" for "switched", or "being approved". Empty if it is not such a word."""
    plain = _plain(heading).removesuffix("?")
    deed = plain.removeprefix("has ")
    if deed in _IRREGULAR:
        return _IRREGULAR[deed]
    if (past := _PAST.fullmatch(deed)) and _ACTIVE.fullmatch(past["verb"]):
        stem = re.sub(r"i$", "y", past["verb"].removesuffix("ed"))
        return f"{stem}ing{past['rest']}"
    return f"being {state[1]}" if (state := _STATE.fullmatch(plain)) else ""


def marked_in(recipe: Recipe, role: str, option: str) -> Noun | None:
    """What a yes in a column marks. The option `option` may name the labels that count as one."""
    heading = heading_of(recipe, role)
    given = recipe.options.get(option, [])
    labels = [one_line(str(label)) for label in (given if isinstance(given, list | tuple) else [given]) if label != ""]
    if any(meaning(label) != "yes" for label in labels):
        return _counted_labels(heading or role, labels) if recipe.data is not None else None
    plain = _plain(heading)
    if _SAYS_NOTHING.fullmatch(plain):
        return None
    event = re.sub(r"^(is|has|was) |\?$", "", plain)
    if event in _EVENTS or event in _EVENTS.values():
        return Noun.of(_EVENTS.get(event, event))
    if event in ("churn", "churned"):
        return _cases_of("churn")
    if labels == ["1"]:
        return _cases_of(quoted(f"{heading} = 1", LONGEST_NAME))
    return _cases_of(doing(event) or mentioned(heading))


@lru_cache(maxsize=256)  # every redraw asks for the same few, many times
def spoken_column(name: str, title: str = "", *, one: bool = False) -> str:
    """A column as the object of a sentence, such as "purchases" for "purchased". Its display name comes first."""
    words = one_line(title or _CURRENCY.sub("", name.replace("_", " "))).strip()
    words = words.removesuffix("?") or words
    event = re.sub(r"^(is|has|was) ", "", words.lower())
    if not title and event in _EVENTS:
        noun = Noun.of(_EVENTS[event])
        return noun.one if one else noun.many
    if deed := not title and (_DEED.fullmatch(event) or _PASSIVE_DEED.fullmatch(event)):
        noun = Noun.of(deed["thing"])
        return f"{noun.one if one else noun.many} {deed['verb'] or ''}".strip()
    if timed := not title and _TIMED.fullmatch(words.lower()):
        return timed[1] if re.search("time|latency|duration", timed[1]) else f"{timed[1]} time"
    if not title and _TITLE_CASE.fullmatch(words):
        words = words.lower()
    if one and _PLURAL_ENDING.search(words) and words not in _NO_PLURALS:
        words = Noun.of(words).one
    return shortened(uncapitalised(words), LONGEST_NAME)


def unit_in_name(name: str) -> str:
    """Such as "ms" for "load_ms", which `spoken_column` leaves out."""
    timed = _TIMED.fullmatch(_plain(name))
    return "" if timed is None else "ms" if timed[2] == "ms" else "s"


def named_in(heading: str) -> Noun | None:
    """What a column of labels names, such as users in "user_id"."""
    naming = _NAMING.fullmatch(_plain(heading))
    return Noun.of(naming[1]) if naming and naming[1] not in _NO_NOUNS else None


def _counted_labels(heading: str, labels: list[str]) -> Noun:
    """A word such as "late" speaks for itself. A code or a no needs its column's name."""
    either = " or ".join(labels)
    speaks = all(re.search(r"[^\W\d]{3}", label) and meaning(label) not in ("yes", "no") for label in labels)
    return _cases_of(quoted(either if speaks else f"{heading} = {either}", LONGEST_NAME))


def time_unit_of(recipe: Recipe, role: str) -> Noun | None:
    """What a column of durations is in. If its heading names no unit, none is made up."""
    unit = unit_of(recipe, role)
    plain = _plain(unit or heading_of(recipe, role))
    named = [unit for unit, spellings in _TIME_UNITS.items() if re.search(rf"\b({spellings})\b", plain)]
    if len(named) == 1:
        return Noun.of(named[0])
    if unit:
        return Noun.of(unit) if len(unit) > 3 else Noun(unit, unit)  # a symbol has no plural
    return None if plain in ("", role) else _TIME_UNIT


def period_of(recipe: Recipe, role: str) -> Noun | None:
    """What an exposure is in: what its heading says, or else the period by which rows were counted."""
    tally = recipe.select.tally
    if tally is not None and tally.date and recipe.columns.get(role, role) == role:
        return Noun.of(tally.period)
    return counted_in(recipe, role)


def with_column_words(recipe: Recipe) -> Recipe:
    """With the heading of the groups as the word for a group, unless the user gave one."""
    naming = _NAMING.fullmatch(_plain(heading_of(recipe, "group")))
    if not naming or naming[1] in _NO_NOUNS or str(recipe.words.get("group", "")).strip():
        return recipe
    return recipe.with_value("words", "group", naming[1])
