"""Bytes to text, for data files and recipes alike."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE


def text_of(data: bytes) -> str:
    if data in (b"", BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE):  # which the decoder would log as undecodable
        return ""
    from bs4 import UnicodeDammit  # slow to load, and not needed for the first plot

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
