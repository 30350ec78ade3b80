"""Shows a long list of quantities a few at a time."""

from collections.abc import Sequence

from engine.analyses.contract.finding import Pick, Picks


def some_of(names: Sequence[str], picks: Picks, most: int) -> tuple[Sequence[str], list[Pick]]:
    """The names to show, and a control that chooses others if there are more."""
    if len(names) <= most:
        return names, []
    groups = [names[start : start + most] for start in range(0, len(names), most)]
    titled = {group[0] if len(group) == 1 else f"{group[0]} to {group[-1]}": group for group in groups}
    title = picks["shown"] if picks.get("shown") in titled else next(iter(titled))
    return titled[title], [Pick("shown", "Show", title, list(titled))]
