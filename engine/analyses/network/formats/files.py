"""Reads a network's file, whichever format it is in."""

import re
from pathlib import Path
from typing import Any

from engine.analyses.network.formats.bif import read_bif
from engine.analyses.network.formats.hugin import read_net
from engine.errors import InputError, cannot_open
from engine.tables.decoding import text_of

LARGEST_FILE = 20_000_000  # bytes
_READERS = {".bif": read_bif, ".net": read_net}


def read_nodes(path: Path) -> dict[str, Any]:
    """As a recipe holds them."""
    read = _READERS.get(path.suffix.lower())
    if read is None or "\0" in str(path):
        raise InputError(f'"{path.name}" is not a network. Choose a file whose name ends in .bif or .net.')
    try:
        if not path.is_file() and path.exists():
            raise InputError(f'"{path.name}" is not a file. Choose a .bif or .net file.')
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f'"{path.name}" is over {LARGEST_FILE // 10**6} MB. Choose a smaller network.')
        text = text_of(path.read_bytes())
    except OSError as error:
        raise cannot_open(path, error) from error
    if re.match(r"\s*<", text):
        raise InputError(f'"{path.name}" is in XML, which cannot be read. Save it as plain BIF or as Hugin NET.')
    try:
        return read(text)
    except InputError as error:
        raise InputError(f'Line {error.line} of "{path.name}": {error.message}', line=error.line) from error
