"""Makes a finding answer for its checks: what it allowed for, and a misfit in place of a confident number."""

from dataclasses import replace

from engine.contract.claims import MISFIT
from engine.contract.finding import Finding


def with_checks_accounted_for(finding: Finding) -> Finding:
    allowed = [check.departure.key for check in finding.checks if check.allowed]
    finding = replace(finding, allowed_for=list(dict.fromkeys([*finding.allowed_for, *allowed])))
    if MISFIT in finding.claims:  # it has said so in its own words
        return finding
    if not (misfits := [check.says for check in finding.checks if check.misfit]):
        return finding
    return replace(
        finding,
        headline="These data do not fit the model, so it has no answer to rely on.",
        detail=" ".join(misfits),
        key_figures=(),
        claims=[MISFIT],
    )
