"""Finds installed fonts for any script, and measures text in them."""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

_ALWAYS_THERE = "DejaVu Sans"  # it comes with matplotlib
_PREFERRED = ("Inter", "Segoe UI", "Helvetica Neue", "Arial", "Noto Sans", "Liberation Sans", _ALWAYS_THERE)
_MEASURED_AT = 100  # points
_TURN = threading.RLock()
_CHOSEN = ContextVar("family", default="")

logging.getLogger(font_manager.__name__).setLevel(logging.ERROR)  # it remarks on every font that has no bold


@contextmanager
def taking_turns(family: str | None = None) -> Iterator[None]:
    """Matplotlib's settings and caches are shared by all threads. Text is set in `family` meanwhile, if it is there."""
    with _TURN, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it draws a box, and `fontless` tells the user
        token = _CHOSEN.set(_CHOSEN.get() if family is None else installed_as(family))
        try:
            yield
        finally:
            _CHOSEN.reset(token)


@cache
def installed_as(family: str) -> str:
    """The font's own spelling of its name, or nothing if it is not installed."""
    return next((name for name in installed_families() if name.casefold() == family.casefold()), "") if family else ""


def installed_families() -> list[str]:
    with _TURN:
        return sorted({font.name for font in _fallbacks() if not font.name.startswith(".")}, key=str.casefold)


def families_with_letters() -> list[str]:
    """Those that a user might choose for text, and not fonts of symbols or of one script alone."""
    with _TURN:
        return [name for name in installed_families() if all(map(_opened(name).get_char_index, b"Aa1%"))]


def body_family() -> str:
    return _CHOSEN.get() or _usual_family()


@cache
def _usual_family() -> str:
    """The first of the preferred fonts that has a bold of its own."""
    bold = {font.name for font in fontManager.ttflist if font.weight == 700 and font.style == "normal"}
    return next(name for name in _PREFERRED if name in bold)


@lru_cache(maxsize=16)
def _opened(family: str) -> FT2Font:
    path = font_manager.findfont(FontProperties(family=[family]))
    return FT2Font(path, face_index=path.face_index)


def _holds(font: FontEntry, character: str) -> bool:
    try:
        return bool(FT2Font(font.fname, face_index=font.index).get_char_index(ord(character)))
    except (OSError, RuntimeError):  # removed or damaged since matplotlib listed it
        return False


@cache
def _fallbacks() -> list[FontEntry]:
    """Plain upright fonts, sans-serif ones first. Matplotlib's saved list lacks any that were installed after it."""
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):
            fontManager.addfont(path)
    plain = [font for font in fontManager.ttflist if font.style == "normal" and font.weight == 400]
    plain = [font for font in plain if not font.name.replace(" ", "").lstrip(".").startswith(("LastResort", "cm"))]
    return sorted(
        plain, key=lambda font: ("Sans" not in font.name, "Mono" in font.name, "JP" not in font.name, font.name)
    )


_found: list[str] = []  # families that earlier characters needed, which the next ones probably need too


def family_for(character: str) -> str | None:
    """None if no installed font has the character."""
    return _family_for(character, body_family())


@cache
def _family_for(character: str, body: str) -> str | None:
    for family in (body, _usual_family(), *_found):
        if _opened(family).get_char_index(ord(character)):
            return family
    font = next((font for font in _fallbacks() if _holds(font, character)), None)
    if font is not None and font.name not in _found:
        _found.append(font.name)
    return font.name if font else None


def families_for(text: str) -> list[str]:
    return list(dict.fromkeys([body_family(), *filter(None, map(family_for, dict.fromkeys(text)))]))


def fontless(text: str) -> str:
    """The characters that no installed font has, each once."""
    with taking_turns():
        return "".join(each for each in dict.fromkeys(text) if each.isprintable() and family_for(each) is None)


def font_for(text: str, size: float, bold: bool) -> FontProperties:
    """The closing generic family serves those who open an SVG without these fonts."""
    return FontProperties(family=[*families_for(text), "sans-serif"], size=size, weight="bold" if bold else "normal")


def width_in_ems(text: str, bold: bool) -> float:
    return _width_in_ems(text, bold, _CHOSEN.get())


@lru_cache(maxsize=20_000)
def _width_in_ems(text: str, bold: bool, family: str) -> float:
    with taking_turns(family):
        font = font_for(text, _MEASURED_AT, bold)
        return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]) / _MEASURED_AT
