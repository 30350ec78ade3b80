"""The line in the status bar: what the finding rests on, and whether it can be relied on."""

from engine.contract.assumptions import checks_line
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.wording.nouns import ROW

_LONGEST_ACCOUNT = 100  # characters
_STATES = {"stopped": "Stopped early", "paused": "Paused", "compiling": "Preparing"}


def status_of(finding: Finding, recipe: Recipe) -> str:
    """Bad news comes first, where a narrow window cannot cut it off."""
    basis, standing = _basis(finding, recipe), _standing(finding)
    return "  ·  ".join(filter(None, (standing, basis) if finding.caveat else (basis, standing)))


def method_of(finding: Finding) -> str:
    """For the tooltip, where technical terms belong."""
    if finding.sampling is not None:
        return f"Sampled by MCMC: {finding.method}" if finding.method else ""
    return f"{'Simulation' if finding.simulated else 'Exact result'}: {finding.method}"


def _basis(finding: Finding, recipe: Recipe) -> str:
    """A long account of the data gives way to a count of rows."""
    data = finding.data[:1].upper() + finding.data[1:]
    used = f"{ROW.counted(finding.rows_used)} used"
    if finding.rows_skipped:
        return f"{used}, {finding.rows_skipped:,} skipped"
    if finding.rows_used > 1 and not 0 < len(data) <= _LONGEST_ACCOUNT:
        return f"{used}, none skipped"
    if data and recipe.data is not None:
        return f"{data}, no rows skipped"
    return data or ("Worked out from your inputs" if finding.simulated else "")


def _standing(finding: Finding) -> str:
    run = finding.sampling
    if run is not None and run.state != "done":
        return _STATES.get(run.state, "Still working it out")
    if finding.caveat:
        return "Not reliable"
    line = checks_line(finding.checks)
    return "Reliable" if line is not None and line.sound and not finding.warnings else ""
