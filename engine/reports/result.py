"""A finding as the JSON object that `priorwise run --json` prints."""

import math
from typing import Any

from engine.contract.finding import Finding


def _finite(value: Any) -> Any:
    """Strict JSON has no infinity or NaN."""
    if isinstance(value, list | tuple):
        return [_finite(part) for part in value]
    return None if value is None or not math.isfinite(value) else value if isinstance(value, int) else float(value)


def _quantity(finding: Finding, name: str) -> dict[str, Any]:
    belief = finding.posterior.named[name].belief
    run = finding.sampling
    fields = {
        "mean": belief.mean,
        "sd": belief.sd,
        "median": belief.median,
        "q05": belief.quantile(0.05),
        "q95": belief.quantile(0.95),
        "eti": belief.eti(finding.interval),
        "hdi": belief.hdi(finding.interval),
    }
    if run is not None:
        found = run.diagnostics(name) if name in run.names else None  # a prediction has no chain of its own
        fields |= {key: getattr(found, key, None) for key in ("rhat", "ess_bulk", "ess_tail", "mcse_mean")}
    return {key: _finite(value) for key, value in fields.items()}


def result_object(finding: Finding) -> dict[str, Any]:
    run = finding.sampling
    return {
        "method": "mcmc" if run is not None else "simulation" if finding.simulated else "exact",
        "rows_used": finding.rows_used,
        "rows_skipped": finding.rows_skipped,
        **({} if run is None else {"converged": run.converged, "divergences": run.divergences}),
        "quantities": {name: _quantity(finding, name) for name in finding.posterior.named},
        "values": {name: _finite(value) for name, value in finding.named_values().items()},
        "claims": [str(claim) for claim in finding.claims],
        "allowed_for": list(finding.allowed_for),
        "summary": f"{finding.headline} {finding.detail}".strip(),
        "warnings": [warning.text for warning in finding.warnings],
    }
