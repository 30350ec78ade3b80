"""The line in the status bar."""

from engine.contract.assumptions import checks_line
from engine.contract.finding import Finding
from engine.wording.nouns import ROW

_STATES = {"done": "Not reliable", "stopped": "Stopped early", "paused": "Paused", "compiling": "Preparing"}


def status_of(finding: Finding) -> str:
    run = finding.sampling
    if run is None:
        parts = [f"{'Simulation' if finding.simulated else 'Exact result'} ({finding.method})"]
    else:
        parts = [
            "MCMC",
            "The chains agree" if run.state == "done" and run.converged else _STATES.get(run.state, "Sampling"),
        ]
    line = checks_line(finding.checks)
    if line is not None and line.sound and not finding.warnings and (run is None or run.converged):
        parts.append("Reliable")
    if finding.rows_used > 1 or finding.rows_skipped:
        parts.append(f"{ROW.counted(finding.rows_used)} used, {finding.rows_skipped:,} skipped")
    return "  ·  ".join(parts)
