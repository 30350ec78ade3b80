"""Bytes to text, for data files and recipes alike."""


def text_of(data: bytes) -> str:
    from bs4 import UnicodeDammit  # slow to load, and not needed for the first plot

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
