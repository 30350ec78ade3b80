"""The house style that a command was given."""

from dataclasses import replace
from pathlib import Path

from engine.figures.house import NO_HOUSE_STYLE, HouseStyle
from engine.reports.house_file import read_house, saved_house


def house_named(style: str | None, template: Path | None = None) -> HouseStyle:
    """That of a file, or "none", or with no name the one that the window saved."""
    house = NO_HOUSE_STYLE
    if style is None:
        house = saved_house()
    elif style != "none":
        house = read_house(Path(style))
    return house if template is None else replace(house, template=str(template))
