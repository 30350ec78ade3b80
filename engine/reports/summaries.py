"""A finding's numbers at full precision, as CSV."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engine.contract.finding import Finding
from engine.files import write_file
from engine.reports.methods import caution
from engine.reports.result import result_object
from engine.tables.formulas import defused
from engine.wording.printable import one_line

_COLUMNS = (
    *("name", "label", "median", "mean", "sd", "q05", "q95", "interval", "hdi_low", "hdi_high", "hdi_parts"),
    *("eti_low", "eti_high", "rhat", "ess_bulk", "ess_tail", "mcse_mean", "value", "caution"),
)


def _rows(finding: Finding) -> Iterator[dict[str, Any]]:
    result = result_object(finding)
    for name, fields in result["quantities"].items():
        parts = fields["hdi"]
        row = fields | {"name": name, "label": finding.posterior.named[name].label, "interval": finding.interval}
        row["eti_low"], row["eti_high"] = fields["eti"]
        if len(parts) == 1:
            row["hdi_low"], row["hdi_high"] = parts[0]
        else:  # its outer ends would pass for one interval
            row["hdi_parts"] = " or ".join(f"[{low}, {high}]" for low, high in parts)
        yield row
    yield from ({"name": name, "value": value} for name, value in result["values"].items())


def write_summaries(finding: Finding, path: Path) -> None:
    """A row for each quantity, then one for each single value. Columns that would be empty are left out."""
    rows = [row | {"caution": caution(finding) or None} for row in _rows(finding)]
    columns = [name for name in _COLUMNS if name == "name" or any(row.get(name) is not None for row in rows)]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(defused(one_line(cell)) if isinstance(cell, str) else cell for cell in map(row.get, columns))
    write_file(path, text.getvalue().encode("utf-8-sig"))  # Excel needs the mark to read any other script
