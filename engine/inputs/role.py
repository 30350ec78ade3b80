"""The part that a column plays in an analysis, how a column's name shows that it does, and how to ask for one."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.tables.labels import evident_success
from engine.tables.notation import folded


class Hint(NamedTuple):
    """The patterns are matched against a heading in lower case, with spaces between its words."""

    question: str
    detail: str = ""
    called: str = ""  # whole headings that leave no doubt
    suggests: str = ""  # words of a heading that point to the role
    suggestion_settles: bool = False  # if only one column has such a word
    worded: bool = False  # the role's label is the user's word for it, so a column of that name is meant
    by_name_only: bool = False  # being the only column of its kind is not enough, if the table holds anything else
    counts: bool = False  # it holds whole numbers, 0 or more
    none: str = ""  # the answer that says that there is no such column
    reversed_by: str = ""  # whole headings under which the no, not the yes, is what the role asks for
    which_label: str = ""  # asks which label is the yes, with {} for the column's name

    def is_suggested_by(self, heading: str) -> bool:
        return bool(self.suggests and re.search(rf"\b({self.suggests})\b", _words_of(heading)))


GROUP = Hint(
    "Which column names the groups?",
    "Rows with the same label belong together. If each group has a column of its own, such as Before and After, "
    "first use Show table › Add step › Stack columns.",
    called="group|variant|arm|treatment",
    suggests="group|variant|arm|treatment|version",
    worded=True,
)
YES_OR_NO = Hint(
    "Which outcome do you want to count?",
    "Choose the column that says, for each row, whether it happened.",
    called="outcome|result|success|converted|conversion",
    suggests=r"outcome|result|status|success|bought|won|conversion|purchase|order|click|churn|sign ?up|\w+[^e]ed",
    which_label="Which label of {} do you want to count?",
)
SUCCESSES = Hint(
    "Which column says how many times it happened?",
    "Such as the orders, out of so many visitors.",
    called="successes",
    suggests=r"(success|conver|sign ?up|click|purchase|order|defect|fail|repl|win|won|open|complain)\w*",
    worded=True,
    suggestion_settles=True,
    counts=True,
)
TRIALS = Hint(
    "Out of how many?",
    "Choose the column that says how many chances there were, such as the visitors.",
    called="trials|n|total",
    suggests=r"(trial|visit|session|user|attempt|sent|tested|inspected|impression|views|leads|sample)\w*",
    worded=True,
    suggestion_settles=True,
    counts=True,
)
EVENTS = Hint(
    "Which column holds the counts?", "It says how many there were in each row.", "count", counts=True, worded=True
)
_SPANS = "exposure|hours|days|weeks|months|years|miles|km|population"
EXPOSURE = Hint(
    "Does a column say how long or how large each row is?",
    "If so, the counts are taken per unit of it.",
    called="exposure",
    suggests=_SPANS,
    worded=True,
    none="No, the rows are all alike",
)
FREQUENCY = Hint(
    "Does a column say how many each row stands for?",
    "If so, each row is counted that many times.",
    called="count|counts|freq|n|how many",
    suggests="count|counts|freq|frequency|n|number|total|weight|how many",
    counts=True,
    none="No, count each row once",
)
MEASURED = Hint("Which column holds the values?", "Choose what was measured.", called="value")
SPENT = Hint(
    "Which column holds the amount spent?",
    "It is 0 for someone who bought nothing.",
    called="value|revenue|amount|spend|spent|sales|order value",
    suggests="revenue|amount|spend|spent|sales|value|price|total|paid",
    by_name_only=True,
)
RECOMMENDING = Hint("Which column says how likely they are to recommend you?", suggests="nps|recommend|net promoter")
RATING = Hint(
    "Which column holds the ratings?",
    "Such as stars from 1 to 5.",
    called="value|ratings?",
    suggests=f"ratings?|stars?|satisfaction|csat|{RECOMMENDING.suggests}",
    suggestion_settles=True,
)
DURATION = Hint(
    "Which column says how long each row lasted?",
    "For a row that has not ended, that is how long it has lasted so far.",
    called="time|duration",
    suggests=r"time|tenure|duration|lifetime|wait\w*|seconds|minutes|hours|days|weeks|months|years",
    suggestion_settles=True,
    by_name_only=True,
)
ENDED = Hint(
    "Which column says whether a row has ended?",
    "Rows that are still going count as lasting at least so long.",
    called="(has |is )?(event|closed|resolved|ended|finished|completed|done|failed|died|dead|death|relapsed?|"
    "churn(ed)?|cancell?ed)",
    suggests=r"status|event|censor\w*|active|alive|open|ended|closed|churn\w*",
    by_name_only=True,
    reversed_by=r"(is |still )?(censor(ed)?|active|alive|open|ongoing|retained|survived)",
    none="Every row has ended",
    which_label="Which label of {} means that a row has ended?",
)
_BY_KEY = {
    "group": GROUP,
    "successes": SUCCESSES,
    "trials": TRIALS,
    "count": FREQUENCY,
    "repeats": FREQUENCY,
    "exposure": EXPOSURE,
    "value": MEASURED,
    "mean": Hint("Which column holds the averages?", called="mean|average|avg", by_name_only=True),
    "sd": Hint(
        "Which column holds the standard deviations?",
        "That is the spread of single values, not the standard error.",
        called="sd|std|stdev|std dev|standard deviation",
        by_name_only=True,
    ),
    "n": Hint("Which column says how many values each average is of?", called="n|count|size|how many", counts=True),
    "category": Hint("Which column holds the categories?", "Its labels are counted.", called="category"),
    "x": Hint("Which is the first column?", "You want to know whether two columns go together."),
    "y": Hint("And which is the second?"),
    "rows": Hint("Which column names the rows?", "Every other column is taken to hold counts."),
    "hypothesis": Hint("Which column names the possible explanations?"),
    "prior": Hint(
        "Which column says how likely each was beforehand?",
        suggests="prior|chance|probability|weight|base rate",
        suggestion_settles=True,
        by_name_only=True,
    ),
}


def _words_of(heading: str) -> str:
    return " ".join(re.split(r"[\W_]+", folded(heading))).strip()


class Role(NamedTuple):
    """`kinds` are the kinds of column that suit it, best first. A yes/no role names the option for its success."""

    key: str
    label: str
    kinds: Sequence[str] = ("number",)
    optional: bool = False
    success_option: str = ""
    several: bool = False  # takes a list of columns
    success_label: str = "Count when it is"
    own_hint: Hint | None = None  # in place of the usual one for its key
    automatic: str = ""  # if the analysis finds a column by itself while none is stated: a sentence on how
    only_if_stated: bool = False  # a column is never taken for it by its name
    as_labels: bool = False  # its columns of numbers can be read as labels; the analysis then has `AS_LABELS`
    evident_label: Callable[[Sequence[str]], str | None] = evident_success  # the yes, if the labels say so themselves

    @property
    def hint(self) -> Hint:
        return self.own_hint or _BY_KEY.get(self.key) or Hint(f"Which column is “{self.label}”?")

    @property
    def own_names(self) -> list[str]:
        """The headings that name it outright, folded, and the surest first."""
        return [folded(self.label), self.key] if self.hint.worded else [self.key]

    def is_called(self, heading: str) -> bool:
        words = _words_of(heading)
        called = self.hint.called
        return folded(heading) in self.own_names or bool(called and re.fullmatch(called, words))

    def is_reversed_by(self, heading: str) -> bool:
        return bool(self.hint.reversed_by and re.fullmatch(self.hint.reversed_by, _words_of(heading)))

    def is_suggested_by(self, heading: str) -> bool:
        return self.is_called(heading) or self.hint.is_suggested_by(heading)
