"""Bytes to text, for data files and recipes alike."""

import codecs
import locale
import logging
from typing import NamedTuple

from engine.errors import InputError

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16-le": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp932": "Japanese (Shift-JIS)",
    "gb18030": "Chinese, simplified (GB 18030)",
    "cp950": "Chinese, traditional (Big5)",
    "cp949": "Korean (Windows-949)",
}
CHOOSE_ENCODING = "choose its encoding in the import preview"

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # lost letters are ours to report


class Decoded(NamedTuple):
    text: str
    encoding: str  # as Python names it
    lost_letters: bool


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    """A byte-order mark overrules `encoding`."""
    from bs4 import UnicodeDammit  # slow to load, and not needed for the first plot

    encodings = [codec_name(encoding)] if encoding else ["utf-8", locale.getencoding(), "cp1252"]
    found = UnicodeDammit(data, user_encodings=encodings, exclude_encodings=["windows-1252"])
    text = found.unicode_markup or ""
    lost_letters = found.contains_replacement_characters and bool(text)
    return Decoded(text, codec_name(found.original_encoding or "utf-8"), lost_letters)


def text_of(data: bytes) -> str:
    """For a file that cannot state its encoding."""
    decoded = decode(data)
    if decoded.lost_letters:
        raise InputError("Some letters of this file cannot be read in its encoding. Save it as UTF-8.")
    return decoded.text


def codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        message = f'There is no encoding "{encoding[:60]}". Name one such as "utf-8", "cp1252" or "cp932".'
        raise InputError(message, field="encoding") from None
    return codecs.lookup(encoding).name
