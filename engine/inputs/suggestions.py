"""Suggests a column for each role, from the columns' names and kinds."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from engine.tables.cells import written
from engine.tables.labels import meaning
from engine.tables.notation import folded
from engine.tables.selection import COUNT, LENGTHS
from engine.tables.table import Table

if TYPE_CHECKING:
    from engine.inputs.entries import Role

_IDENTIFIER = re.compile(r"(.*[ _-])?(id|no\.?|nr\.?|#|index|key|code|zip|year)")
_ALSO_CALLED = {"trials": ("n", "total"), "group": ("variant", "arm")}
_NAMES = {
    "outcome": re.compile(
        r"\b(outcome|result|status|success|bought|won|conversion|purchase|order|click|sign[ -]?up|\w+[^e]ed)\b"
    ),
    "successes": re.compile(r"\b(success|conver|sign[ -]?up|click|purchase|order|defect|fail|repl|win|won|open)"),
    "trials": re.compile(r"\b(trial|visit|session|user|attempt|sent|tested|inspected|impression|views|leads|sample)"),
    "exposure": re.compile(r"\b(exposure|hours|days|weeks|months|years|miles|km|population)\b"),
    "event": re.compile(r"^(has |is )?(closed|resolved|ended|finished|completed|done|failed|died|churned)\W*$"),
    "prior": re.compile(r"\b(prior|chance|probability|weight|base rate)\b"),
}
_BATCH = ("successes", "trials")
_MOST_COLUMNS = 200  # looked into; a wider table is matched by name alone beyond these
_MOST_OF_SEVERAL = 5


def suggest_among(layouts: Sequence[Sequence["Role"]], table: Table) -> dict[str, Any]:
    """The columns for the layout that the table fills best, and if possible without taking amounts for labels."""
    suggested = [(roles, suggest_columns(roles, table)) for roles in layouts]
    filled = [(roles, found) for roles, found in suggested if all(found.values())] or suggested[:1]

    def strained(roles: Sequence["Role"], found: dict[str, Any]) -> bool:
        labels = [found.get(role.key) for role in roles if role.kinds[0] == "text" and not role.several]
        return any(name and _holds_amounts(table, table.index(name)) for name in labels)

    return min(filled, key=lambda each: (strained(*each), -_signs_of_a_rate(table, *each)))[1]


def _signs_of_a_rate(table: Table, roles: Sequence["Role"], found: dict[str, Any]) -> int:
    """Tells an outcome from a label such as `page`, and successes out of trials from any two numbers."""
    outcome = next((role.key for role in roles if role.success_option), None)
    names = {"outcome": found.get(outcome)} if outcome else {key: found.get(key) for key in _BATCH}
    if not all(names.values()):
        return 0
    places = [table.index(str(name)) for name in names.values()]
    named = all(_is_named(key, str(name)) for key, name in names.items())
    yes_no = bool(outcome) and table.contents[places[0]].likely_kind() == "yes_no"
    return 2 * named + yes_no + (max(places) == len(table.names) - 1)


def _is_named(key: str, name: str) -> bool:
    return key in _NAMES and bool(_NAMES[key].search(folded(name).replace("_", " ")))


def _holds_amounts(table: Table, place: int) -> bool:
    """Numbers that mostly differ, unlike those that are codes for groups."""
    contents = table.contents[place]
    cells = contents.cells.sample()
    return contents.likely_kind() == "number" and 2 * len(set(cells)) > len(cells)


def suggest_columns(roles: Sequence["Role"], table: Table) -> dict[str, Any]:
    """Each role takes the column of its label or name. A needed one otherwise takes the last free one that suits it.

    Tables tend to start with identifiers and dates, and end in what was measured.
    """
    names = [folded(name) for name in table.names]
    places = {name: place for place, name in enumerate(names) if names.count(name) == 1}
    chosen: dict[str, Any] = {}
    for role in roles:
        known = (folded(role.label), role.key, *_ALSO_CALLED.get(role.key, ()))
        if not role.several and (name := next((name for name in known if name in places), None)):
            chosen[role.key] = table.names[places.pop(name)]
    # The outline of a tally has no rows, and the lengths of its periods are not what was measured.
    free = [place for name, place in list(places.items())[:_MOST_COLUMNS] if table.rows or name not in LENGTHS]
    unnamed = [role for role in roles if role.key in _BATCH and role.key not in chosen and not role.optional]
    if unnamed and table.rows:
        chosen |= _counts_by_name(unnamed, table, free)
        free = [place for place in free if table.names[place] not in chosen.values()]
    for role in sorted(roles, key=lambda role: (role.several, -roles.index(role))):
        if role.key not in chosen and not role.optional:
            taken = _suitable(role, roles, table, free)[: _MOST_OF_SEVERAL if role.several else 1]
            if role.several:
                taken = sorted(place for place in taken if not identifies_rows(table, place))
            free = [place for place in free if place not in taken]
            found = [table.names[place] for place in taken]
            chosen[role.key] = found if role.several else next(iter(found), "")
    _put_part_before_whole(chosen, table)
    return chosen | _evident_optionals(roles, chosen, table, free)


def _evident_optionals(
    roles: Sequence["Role"], chosen: dict[str, Any], table: Table, free: list[int]
) -> dict[str, str]:
    """Columns without which the rows would be misread: whether a wait is over, and how often a label was seen."""
    found = {}
    for role in roles:
        if role.optional and role.key not in chosen and role.key in ("event", "count"):
            places = [place for place in _suitable(role, roles, table, free) if not identifies_rows(table, place)]
            if role.key == "event":
                places = [place for place in places if _is_named(role.key, table.names[place])]
            if len(places) == 1 and (role.key == "event" or _lists_each_once(table, list(chosen.values()))):
                found[role.key] = table.names[places[0]]
    return found


def _lists_each_once(table: Table, names: list[str]) -> bool:
    if not all(names):
        return False
    rows = list(zip(*(table.contents[table.index(name)].cells.sample() for name in names), strict=False))
    return len(set(rows)) == len(rows) > 1


def _counts_by_name(roles: Sequence["Role"], table: Table, free: list[int]) -> dict[str, str]:
    """Any two number columns make a rate that looks sound. So where there are more, only a name picks one out."""
    places = _suitable(roles[0], roles, table, free)
    numbers = [table.names[place] for place in places if not identifies_rows(table, place)]
    if len(numbers) <= len(roles):
        return {}
    chosen: dict[str, str] = {}
    for role in roles:
        named = [name for name in numbers if _is_named(role.key, name)]
        chosen[role.key] = named[0] if len(named) == 1 and named[0] not in chosen.values() else ""
    return chosen


def _suitable(role: "Role", roles: Sequence["Role"], table: Table, free: list[int]) -> list[int]:
    """Best first."""
    kinds = {place: kind for place in free if (kind := table.contents[place].likely_kind()) in role.kinds}
    if role.success_option:
        kinds = {place: kind for place, kind in kinds.items() if kind != "text" or _has_two_labels(table, place)}

    def misgivings(place: int) -> tuple[int, ...]:
        name = table.names[place]
        amounts = role.kinds[0] == "text" and _holds_amounts(table, place)
        anothers = any(_is_named(other.key, name) for other in roles if other.optional)
        named = role.key != "outcome" and _is_named(role.key, name)  # "married" reads like one, but seldom is
        return amounts, identifies_rows(table, place), not named, anothers, role.kinds.index(kinds[place]), -place

    return sorted(kinds, key=misgivings)


def _has_two_labels(table: Table, place: int) -> bool:
    contents = table.contents[place]
    return len(set(map(meaning, contents.present(tuple(set(contents.cells.sample())))))) == 2


def identifies_rows(table: Table, place: int) -> bool:
    """By its name, or by holding a label or a running number that no two rows share."""
    if _IDENTIFIER.fullmatch(folded(table.names[place])):
        return True
    contents = table.contents[place]
    cells = [written(cell) for cell in contents.cells.sample()[:200]]
    if contents.likely_kind() == "text":
        return len(set(cells)) == len(cells) > 1
    return len(cells) > 4 and cells == [str(number) for number in range(1, len(cells) + 1)]


def _put_part_before_whole(chosen: dict[str, Any], table: Table) -> None:
    """Tables have `visitors` before `sign-ups` as often as after. Successes are the smaller of the two."""
    names = [chosen.get("successes"), chosen.get("trials")]
    if all(names) and not table.rows and names[0] == COUNT:
        chosen["trials"], chosen["successes"] = names
    elif all(names) and not (table.has("successes") or table.has("trials")):
        successes, trials = (table.column(str(name)).contents.sampled_numbers().values for name in names)
        if successes[successes > 0].sum() > trials[trials > 0].sum():
            chosen["trials"], chosen["successes"] = names
