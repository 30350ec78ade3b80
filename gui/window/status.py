"""The line in the status bar: what the finding rests on, and whether it can be relied on."""

from engine.contract.assumptions import checks_line
from engine.contract.finding import Finding
from engine.wording.nouns import ROW

_LONGEST_ACCOUNT = 100  # characters
_STATES = {"stopped": "Stopped early", "paused": "Paused", "compiling": "Preparing"}


def status_of(finding: Finding) -> str:
    return "  ·  ".join(filter(None, (_basis(finding), _standing(finding))))


def method_of(finding: Finding) -> str:
    """For the tooltip, where technical terms belong."""
    if finding.sampling is not None:
        return f"Sampled by MCMC: {finding.method}" if finding.method else ""
    return f"{'Simulation' if finding.simulated else 'Exact result'}: {finding.method}"


def _basis(finding: Finding) -> str:
    """A long account of the data gives way to a count of rows."""
    data = finding.data[:1].upper() + finding.data[1:]
    used = f"{ROW.counted(finding.rows_used)} used"
    if finding.rows_skipped:
        return f"{used}, {finding.rows_skipped:,} skipped"
    if finding.rows_used > 1:
        return f"{data}, no rows skipped" if 0 < len(data) <= _LONGEST_ACCOUNT else f"{used}, none skipped"
    return data


def _standing(finding: Finding) -> str:
    run = finding.sampling
    if run is not None and run.state != "done":
        return _STATES.get(run.state, "Still working it out")
    if finding.caveat:
        return "Not reliable"
    line = checks_line(finding.checks)
    return "Reliable" if line is not None and line.sound and not finding.warnings else ""
