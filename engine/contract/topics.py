"""The themes under which the gallery lists the questions."""

from enum import StrEnum


class Topic(StrEnum):
    NUMBER = "Pin down a number"
    CHOICE = "Compare and choose"
    TIME = "Follow it over time"
    RELATION = "Find what lies behind it"
    REASONING = "Reason it through"
