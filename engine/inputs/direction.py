"""Whether an outcome's name shows that people want more of it, or less."""

import re

_WANTED = "purchase|order|sale|conversion|sign-?up|subscription|renewal|booking|click|win|profit|revenue|star|retention"
_DONE = "placed|made|booked|completed"
# The whole name must match, so that "order errors" and "cost per sale" are not taken for good things.
_WELCOME = re.compile(
    rf"net promoter score|order value|(average |total |rate of )?({_WANTED})s?( rate| rating| per \w+| ({_DONE}))?"
)
_UNWELCOME = re.compile(
    r"\b(crash|error|fail|refund|complain|bounce|churn|cancel|unsubscri|uninstall|defect|timeout|abandon|latenc)\w*"
    r"|\b(load|loading|response|wait) (time|ms|seconds|secs?)\b"
    r"|\b(support (ticket|call|contact|request)|chargeback|opt[ -]?out|spam report)s?\b"
)
_ABSENCE = re.compile(r"\b(no|not|non|free|without|fixed|resolved|avoided|prevented|recovered|saved|until|between)\b")


def is_welcome(name: str) -> bool:
    return bool(_WELCOME.fullmatch(name.lower()))


def is_unwelcome(name: str) -> bool:
    """Such as "app crashes", but not "crash-free sessions"."""
    return bool(_UNWELCOME.search(name.lower())) and not _ABSENCE.search(name.lower())
