"""Other languages give a vector a length. Ours names the column whose labels it runs over."""

import re
from collections.abc import Mapping, Sequence

_NAME = re.compile(r"(?<![\w.`])(?P<name>[^\W\d]\w*)\b(?:\[(?P<column>\w+)\])?(?![(=])")


def indexed(lines: Sequence[str], lengths: Mapping[str, str]) -> list[str]:
    """Vectors of one length get the column by which any of them is indexed, or else `row`."""
    uses = (found for line in lines for found in _NAME.finditer(line))
    columns = {lengths[use["name"]]: use["column"] for use in uses if use["column"] and use["name"] in lengths}

    def with_column(use: re.Match[str]) -> str:
        if use["column"] or use["name"] not in lengths:
            return use[0]
        return f"{use['name']}[{columns.get(lengths[use['name']], 'row')}]"

    return [_NAME.sub(with_column, line) for line in lines]
