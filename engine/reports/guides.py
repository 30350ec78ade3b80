"""What reports say of each kind of analysis, whatever its data: from resources/reports/guides.toml."""

from functools import cache
from importlib.resources import files

import msgspec


class Guide(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`approach` is for a paper, with the key of each reference in braces. The rest is in plain words."""

    method: str = ""
    limits: str = ""
    advice: str = ""  # where the finding gives none of its own
    advice_if_claimed: str = ""  # likewise, where it makes a claim
    approach: str = "Inference was Bayesian {gelman2013}."


@cache
def _guides() -> dict[str, Guide]:
    return msgspec.toml.decode(files("resources").joinpath("reports/guides.toml").read_bytes(), type=dict[str, Guide])


def guide_to(analysis: str) -> Guide:
    return _guides().get(analysis, Guide())
