"""The order in which a column's labels are shown, and the colour that each keeps.

This is for display only. A reference label, and the order of a stated `split`, follow first appearance.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.tables.contents import Contents
from engine.tables.labels import Labels, label_key, meaning
from engine.tables.table import Table

COLOURS = 8  # in a palette's series
_MOST_SORTED = 5000  # labels; more are identifiers, which nobody reads in order
_MONTHS = "january, february, march, april, may, june, july, august, september, october, november, december"
_WEEKDAYS = "monday, tuesday, wednesday, thursday, friday, saturday, sunday"
# Commas part the steps of a scale, and bars the names of one step.
_SCALES = (
    "none, very low|lowest, low, medium|med|mid|middle|moderate|normal|average, high, very high|highest, "
    "urgent, critical",
    "xxs, xs|extra small, s|small, m|medium, l|large, xl|extra large, xxl",
    "strongly disagree, disagree, somewhat disagree, slightly disagree, neutral|neither|undecided|"
    "neither agree nor disagree, slightly agree, somewhat agree, agree, strongly agree",
    "very dissatisfied|very unsatisfied, dissatisfied|unsatisfied, somewhat dissatisfied, neutral|neither|"
    "neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied",
    "very unlikely, unlikely, somewhat unlikely, neutral|neither, somewhat likely, likely, very likely",
    "terrible, very poor|very bad, poor|bad, fair|ok|okay|average|neutral, good, very good, great, excellent",
    "never, rarely|seldom, occasionally, sometimes, often|frequently, usually|very often, always",
    "none, mild|minor, moderate, severe|major, critical",
    "detractor, passive, promoter",
    "before|pre, during, after|post",
    "first, second, third, fourth, fifth",
)
_SIGNED = re.compile(r"[-+−]?\d+(?:[.,]\d+)?")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_RANGE = re.compile(
    r"(?:(?P<below><=?|≤|under|below|less than|up to)|(?P<above>>=?|≥|over|above|more than))? ?[$€£]?#k?"
    r"(?: ?(?:-|–|to) ?[$€£]?#k?)?(?:\W.*)?"
)
_PERIOD_AND_YEAR = re.compile(r"(?P<period>[qh]\d|[a-z]{3,9})[ /'-]*(?P<year>\d{4}|\d{2})")

Keys = Sequence[Any] | None  # to sort the labels by, or None if they do not all follow the rule


def _steps(scale: str) -> dict[str, int]:
    return {name: step for step, names in enumerate(scale.split(", ")) for name in names.split("|")}


def _abbreviated(scale: str) -> dict[str, int]:
    return {name[:length]: step for name, step in _steps(scale).items() for length in range(3, len(name) + 1)}


_MONTH_STEPS = _abbreviated(_MONTHS)
_ALL_STEPS = (_MONTH_STEPS, _abbreviated(_WEEKDAYS), *map(_steps, _SCALES))
_NO_ANSWER = {"other", "unknown", "don't know", "don’t know", "not sure", "n/a", "na", "prefer not to say"}


def _by_scale(labels: Sequence[str]) -> Keys:
    words = [label.replace("_", " ") for label in labels]
    for steps in _ALL_STEPS:
        if all(word in steps for word in words):
            return [steps[word] for word in words]
    return None


def _by_yes_and_no(labels: Sequence[str]) -> Keys:
    meanings = list(map(meaning, labels))
    return meanings if set(meanings) == {"no", "yes"} else None


def _by_value(labels: Sequence[str]) -> Keys:
    if not all(map(_SIGNED.fullmatch, labels)) or any(re.search(r",\d{3}$", label) for label in labels):
        return None
    return [float(label.replace("−", "-").replace(",", ".")) for label in labels]


def _by_period_and_year(labels: Sequence[str]) -> Keys:
    """Such as "Q4 2025" or "Jan 26"."""
    keys = []
    for label in labels:
        found = _PERIOD_AND_YEAR.fullmatch(label)
        if found is None:
            return None
        period = found["period"]
        step = int(period[1]) if period[1].isdigit() else _MONTH_STEPS.get(period)
        if step is None:
            return None
        keys.append((int(found["year"]), step))
    return keys


def _numbers_in(label: str) -> list[float]:
    return [float(number.replace(",", "")) for number in _NUMBER.findall(label)]


def _by_pattern(labels: Sequence[str]) -> Keys:
    """Labels that differ only in their numbers, such as "Q3" or "week 10"."""
    patterns = {_NUMBER.sub("#", label) for label in labels}
    return list(map(_numbers_in, labels)) if len(patterns) == 1 else None


def _by_range(labels: Sequence[str]) -> Keys:
    """Such as "under 18", "18-24" and "65+", or "1 star" and "2 stars"."""
    keys = []
    for label in labels:
        found = _RANGE.fullmatch(_NUMBER.sub("#", label))
        if found is None:
            return None
        side = -1 if found["below"] else 1 if found["above"] else 0
        keys.append((_numbers_in(label)[0], side))
    return keys


_RULES: tuple[Callable[[Sequence[str]], Keys], ...] = (
    _by_scale,
    _by_value,
    _by_yes_and_no,
    _by_period_and_year,
    _by_pattern,
    _by_range,
)


def is_scale(labels: Sequence[str]) -> bool:
    """Whether they are steps from less to more, such as low, medium and high, or ranges. Months and names are not."""
    keys = [label_key(label).replace("_", " ") for label in labels]
    return any(all(key in steps for key in keys) for steps in _ALL_STEPS[2:]) or bool(_by_range(keys))


def in_natural_order(labels: Sequence[str]) -> list[str]:
    """Sorted if they are numbers, periods or the steps of a scale, and otherwise as they are given.

    An answer such as "Don't know" follows the steps of a scale.
    """
    if len(labels) > _MOST_SORTED:
        return list(labels)
    steps = [label for label in labels if label_key(label) not in _NO_ANSWER]
    rest = [label for label in labels if label_key(label) in _NO_ANSWER]
    plain = list(map(label_key, steps))
    for rule in _RULES if len(steps) > 1 else ():
        if keys := rule(plain):
            return [steps[place] for place in sorted(range(len(steps)), key=keys.__getitem__)] + rest
    return list(labels)


class LabelOrder(NamedTuple):
    """The place of each label of a whole column, which a filter on its rows does not change."""

    places: dict[str, int]  # by `label_key`

    @classmethod
    def among(cls, labels: Iterable[str]) -> "LabelOrder":
        """Just as they are given."""
        keys = dict.fromkeys(map(label_key, labels))
        return cls({key: place for place, key in enumerate(keys)})

    @classmethod
    def of(cls, table: Table, name: str) -> "LabelOrder":
        """The order that the user gave to the column comes first, and the natural one follows."""
        contents = table.contents[table.index(name)]
        stated = table.settings_of(name).order
        return contents.once(("label order", stated), lambda: cls._of(contents, stated))

    @classmethod
    def _of(cls, contents: Contents, stated: Sequence[str]) -> "LabelOrder":
        return cls.among([*stated, *in_natural_order(contents.labels().names)])

    def _place(self, label: str) -> int:
        return self.places.get(label_key(label), len(self.places))

    def indices(self, labels: Sequence[str]) -> list[int]:
        """The indices of `labels` in the order in which to show them. Any that the column lacks come last."""
        return sorted(range(len(labels)), key=lambda index: self._place(labels[index]))

    def arranged(self, labels: Iterable[str]) -> list[str]:
        return sorted(labels, key=self._place)

    def of_rows(self, labels: Labels) -> Labels:
        """The same labels of some rows, numbered in the order in which to show them."""
        shown = self.indices(labels.names)
        renumbered = np.append(np.argsort(shown), -1)
        return Labels(renumbered[labels.codes], tuple(labels.names[index] for index in shown))

    def colours(self, labels: Sequence[str]) -> list[int]:
        """The `series` of each label of one plot. A label gives up its own only if another there has the same."""
        colours = [0] * len(labels)
        taken: set[int] = set()
        for index in self.indices(labels):
            if len(taken) == COLOURS:
                taken.clear()
            colour = self._place(labels[index]) % COLOURS
            while colour in taken:
                colour = (colour + 1) % COLOURS
            taken.add(colour)
            colours[index] = colour
        return colours
