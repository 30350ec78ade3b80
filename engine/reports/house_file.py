"""Reads and writes a house style, as one TOML file that can be handed to a colleague."""

import io
import tomllib
from base64 import b64decode, b64encode
from pathlib import Path

import msgspec

from engine.errors import InputError, cannot_open
from engine.figures.house import MOST_COLOURS, NO_HOUSE_STYLE, HouseStyle, checked_colour
from engine.files import write_file
from engine.project.folders import own_folder
from engine.tables.decoding import text_of
from engine.wording.printable import one_line

_LARGEST_FILE = 20_000_000  # bytes
_LOGO_PIXELS = 900  # along its longer side, which is sharp at any size that a logo is printed
_MOST_PIXELS = 50_000_000


class _Written(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    colours: list[str] = []
    font: str = ""
    template: str = ""
    logo: str = ""  # the name of a picture file
    logo_png: str = ""  # or the picture itself, in Base64


def saved_path() -> Path:
    return own_folder() / "house-style.toml"


def saved_house() -> HouseStyle:
    """The one that every export uses."""
    return read_house(saved_path()) if saved_path().exists() else NO_HOUSE_STYLE


def save_house(house: HouseStyle) -> None:
    try:
        own_folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_open(own_folder(), error) from error
    write_house(house, saved_path())


def write_house(house: HouseStyle, path: Path) -> None:
    import tomli_w

    written = _Written(list(house.colours), house.font, house.template, logo_png=b64encode(house.logo).decode())
    write_file(path, tomli_w.dumps(msgspec.to_builtins(written)).encode("utf-8", "replace"))


def read_house(path: Path) -> HouseStyle:
    """Other files that it names are looked for beside it."""
    text = text_of(_contents(path))
    try:
        written = msgspec.convert(tomllib.loads(text), _Written)
        if len(written.colours) > MOST_COLOURS:
            raise InputError(f"It has {len(written.colours)} colours, and {MOST_COLOURS} is the most")
        colours = tuple(map(checked_colour, written.colours))
        logo = _as_logo(b64decode(written.logo_png), "logo_png") if written.logo_png else b""
        logo = read_logo(path.parent / written.logo) if written.logo else logo
    except (InputError, ValueError, RecursionError) as error:
        reason = str(error).replace("$.", "").removesuffix(".")
        raise InputError(
            f'"{path}" is not a usable house style. {reason}. Correct it, or save it again from Export › House style.'
        ) from error
    template = str((path.parent / written.template).absolute()) if written.template else ""
    return HouseStyle(colours, one_line(written.font), logo, template)


def read_logo(path: Path) -> bytes:
    """A picture of any common kind, as a PNG file of a modest size."""
    return _as_logo(_contents(path), path.name)


def _contents(path: Path) -> bytes:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f'"{path.name}" is over {_LARGEST_FILE // 10**6} MB. Choose a smaller file.')
        return path.read_bytes()
    except OSError as error:
        raise cannot_open(path, error) from error


def _as_logo(contents: bytes, name: str) -> bytes:
    from PIL import Image, ImageOps

    too_large = InputError(f'"{name}" is too large a picture for a logo. Choose a smaller one.')
    try:
        with Image.open(io.BytesIO(contents), formats=["PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF"]) as picture:
            if picture.width * picture.height > _MOST_PIXELS:
                raise too_large
            picture.load()
            if (picture.format, picture.mode) == ("PNG", "RGBA") and max(picture.size) <= _LOGO_PIXELS:
                return contents
            logo = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f'"{name}" is not a picture that can be read. Choose a PNG or JPEG file.') from error
    logo.thumbnail((_LOGO_PIXELS, _LOGO_PIXELS))
    png = io.BytesIO()
    logo.save(png, "PNG", icc_profile=None)
    return png.getvalue()
