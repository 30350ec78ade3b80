"""What an analysis must say for Priorwise to judge whether more data are worth collecting."""

from typing import NamedTuple

from engine.contract.settings import Number, OptionalNumber
from engine.decisions.more_data import Plan
from engine.wording.nouns import Noun

COST = Number(
    "observation_cost",
    "Cost of one more observation",
    low=0,
    refits=False,
    tip="In the same money as the payoffs under Decide.",
)
FURTHER = OptionalNumber(
    "further",
    "Look ahead as far as",
    empty="automatic",
    low=0,
    inclusive=False,
    refits=False,
    tip="The most observations that you could add. Left empty, it is ten times what your belief is now worth.",
)
FURTHER_SETTINGS = (COST, FURTHER)


class Further(NamedTuple):
    """`noun` names one observation. `settled` says in words when the plan's own rule, if any, reaches a decision."""

    plan: Plan
    noun: Noun
    settled: str = ""
