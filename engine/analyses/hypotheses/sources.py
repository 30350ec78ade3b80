"""Clues that share a source, which count as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.contract.recipe import Recipe
from engine.contract.settings import Setting
from engine.errors import InputError, suggestion
from engine.figures.marks import Values
from engine.tables.notation import folded
from engine.wording.nouns import listed


class PieceOfEvidence(NamedTuple):
    """`chances` has one for each row. Those of evidence that is not yet known may be missing (NaN)."""

    name: str
    chances: Values
    state: str


class SharedSource(NamedTuple):
    """One clue and its reports. Its chances are the average of theirs, or of those that have come in."""

    reports: Sequence[PieceOfEvidence]

    @property
    def known(self) -> list[PieceOfEvidence]:
        return [report for report in self.reports if report.state != "unknown"]

    @property
    def chances(self) -> Values:
        return np.mean([report.chances for report in self.known or self.reports], axis=0)

    @property
    def share_seen(self) -> float:
        return sum(report.state == "seen" for report in self.known) / len(self.known)

    @property
    def as_one(self) -> PieceOfEvidence:
        """Reports that disagree each get an equal say."""
        name = listed([report.name for report in self.known or self.reports], 4)
        states = {report.state for report in self.known} or {"unknown"}
        if len(states) == 1:
            return PieceOfEvidence(name, self.chances, states.pop())
        split = self.share_seen * self.chances + (1 - self.share_seen) * (1 - self.chances)
        return PieceOfEvidence(f"{name} disagree", split, "seen")


@dataclass(frozen=True)
class _Groups(Setting):
    def typed(self, recipe: Recipe) -> list[list[str]]:
        """One group may be written without the outer brackets."""
        stated = recipe.options.get(self.key, [])
        groups = stated if isinstance(stated, list | tuple) else [stated]
        nested = all(isinstance(group, list | tuple) for group in groups)
        return [list(map(str, group)) for group in (groups if nested else [groups])]


SAME_SOURCE = _Groups("same_source", "Share a source")


def lookalikes(sources: Sequence[SharedSource]) -> list[str]:
    """The first clues that count separately though they have the same chances and came out the same way."""
    alike: dict[tuple[str, bytes], list[str]] = {}
    for (piece,) in (source.reports for source in sources if len(source.reports) == 1):
        if piece.state != "unknown" and np.ptp(piece.chances) > 0:
            alike.setdefault((piece.state, piece.chances.tobytes()), []).append(piece.name)
    return next((names for names in alike.values() if len(names) > 1), [])


def by_source(recipe: Recipe, pieces: Sequence[PieceOfEvidence]) -> list[SharedSource]:
    """Every piece is in one. Most have a source to themselves."""
    names = [piece.name for piece in pieces]
    known = set(map(folded, names))
    groups: dict[str, int] = {}
    for place, group in enumerate(SAME_SOURCE.typed(recipe)):
        for name in group:
            if folded(name) not in known:
                hint = suggestion(name, names) or "Remove it."
                raise InputError(f'"{name}" shares a source, but is not evidence. {hint}', field=SAME_SOURCE.field)
            if groups.setdefault(folded(name), place) != place:
                raise InputError(f'"{name}" is listed under two sources. Keep one.', field=SAME_SOURCE.field)
    sources: dict[int | str, list[PieceOfEvidence]] = {}
    for piece in pieces:
        sources.setdefault(groups.get(folded(piece.name), piece.name), []).append(piece)
    return [SharedSource(reports) for reports in sources.values()]
