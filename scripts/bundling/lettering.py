"""Whether the window draws its text in letters. In an icon font, or in none, capitals look just like small letters."""

from pathlib import Path

from PIL import Image

_NAMES = {"small": "weekly figures", "capital": "WEEKLY FIGURES"}
_SIDEBAR = (0, 0, 180, 400)  # it shows the analysis's name, and nothing that differs from run to run


def commands(folder: Path) -> list[list[str | Path]]:
    """Screenshots of two recipes that differ only in the case of their name."""
    for case, name in _NAMES.items():
        (folder / f"{case}.toml").write_text(f'analysis = "rate"\nname = "{name}"')
    return [["screenshot", folder / f"{case}.toml", folder / f"{case}.png"] for case in _NAMES]


def has_letters(folder: Path) -> bool:
    small, capital = (Image.open(folder / f"{case}.png").crop(_SIDEBAR).tobytes() for case in _NAMES)
    return small != capital
