"""What to do about a ranking."""

from engine.analyses.ranking.standings import Standings
from engine.wording.nouns import listed

_MOST_NAMED = 4


def advice(standings: Standings) -> str:
    one = standings.words.group.one
    sides = standings.leading_side, -standings.leading_side
    names = [standings.groups.names[group] for side in sides for group in standings.standing_out(side).tolist()]
    if not names:
        return f"Do not reward or blame any {one} on this ranking: the differences could be luck."
    return (
        f"Find out what sets {listed(names, _MOST_NAMED)} apart from the typical {one}. "
        f"Do not reward or blame any other {one} on its rank alone."
    )
