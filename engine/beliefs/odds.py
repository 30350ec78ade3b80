"""The odds against "nothing there" that any finding needs before it claims that there is something."""

import math

ODDS_TO_CLAIM = 10
LOG_ODDS_TO_CLAIM = math.log(ODDS_TO_CLAIM)
