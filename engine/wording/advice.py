"""Sentences on what to do, which several analyses share."""

PRIOR_ONLY = "This is a starting belief only. Collect some evidence before you rely on it."
TRY_IT_FIRST = "Try any change in an experiment before you roll it out."


def plan_on(estimate: str, likely: str) -> str:
    """`likely` is the range as the headline has it, such as "very likely between 21% and 35%"."""
    span = likely.partition("between ")[2]
    ends = f"anywhere between {span}" if span else "over the whole of its range"
    return f"Plan on {estimate}, and check that the plan still works {ends}."
