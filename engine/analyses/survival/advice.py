"""What to do about how long things last. Where nothing is linked with that, the guide to the analysis speaks."""

from engine.analyses.survival.claims import SurvivalEvidence
from engine.analyses.survival.reading import Lives
from engine.wording.advice import TRY_IT_FIRST
from engine.wording.names import mentioned
from engine.wording.nouns import listed

_MOST_NAMED = 4


def advice(lives: Lives, evidence: SurvivalEvidence) -> str:
    titles = [each.title for each in evidence.drivers]
    if lives.group_column and evidence.comparison and evidence.comparison.clear:
        titles.insert(0, lives.group_column.title)
    if not titles:
        return ""
    names = listed([mentioned(title) for title in titles], _MOST_NAMED)
    return f"To predict or change how long they last, look first at {names}. {TRY_IT_FIRST}"
