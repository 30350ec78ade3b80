"""What to do about how long things last. Where nothing is linked with that, the guide to the analysis speaks."""

from engine.analyses.survival.claims import SurvivalEvidence
from engine.analyses.survival.contrasts import surest_contrast
from engine.analyses.survival.fit import Lifetimes
from engine.wording.advice import TRY_IT_FIRST
from engine.wording.names import mentioned
from engine.wording.nouns import listed

_MOST_NAMED = 4


def advice(found: Lifetimes, evidence: SurvivalEvidence) -> str:
    lives = found.lives
    titles = [each.title for each in evidence.drivers]
    if lives.group_column and evidence.comparison and evidence.comparison.clear:
        titles.insert(0, lives.group_column.title)
    if not titles:
        return ""
    names = listed([mentioned(title) for title in titles], _MOST_NAMED)
    aim = "how long they last" if lives.ending == "ending" else f"the risk of {lives.ending}"
    contrast = surest_contrast(found, evidence.drivers[0]) if evidence.drivers else None
    start = f", starting {contrast.where}" if contrast else ""
    return f"To predict or change {aim}, look first at {names}{start}. {TRY_IT_FIRST}"
