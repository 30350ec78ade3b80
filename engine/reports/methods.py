"""How a finding was reached: in a footnote, and in a paragraph fit for a paper."""

from collections.abc import Callable, Iterable, Iterator

from engine import VERSION
from engine.contract.assumptions import checks_line
from engine.contract.finding import Finding
from engine.mcmc.snapshot import Snapshot
from engine.views.diagnostics import run_checks
from engine.wording.nouns import ROW, Noun, listed
from engine.wording.numbers import PERCENT
from engine.wording.printable import one_line

_CHAIN = Noun("chain", "chains")
_DRAW = Noun("draw", "draws")
_DIVERGENCE = Noun("divergent transition", "divergent transitions")
_SAMPLERS = {"NUTS": "hoffman2014", "Metropolis": "metropolis1953"}
_TERMS = {  # for departures whose key is not what a reviewer would call them
    "between": "confounding by group",
    "changing_effect": "non-proportional hazards",
    "changing_risk": "a changing hazard",
    "clusters": "clustering",
    "cohorts": "cohort effects",
    "curve": "nonlinearity",
    "impossible": "impossible predictions",
    "lumps": "bimodality",
    "pairs": "pairing",
    "pattern": "patterned residuals",
    "season": "seasonality",
    "shared_days": "shared day effects",
    "spread": "unequal variance",
    "steps": "structural breaks",
    "uneven_risk": "an irregular hazard",
    "uneven_split": "sample ratio mismatch",
    "varying_effect": "a heterogeneous effect",
    "zeros": "excess zeros",
}
_LONGEST_CLAUSE = 200  # characters of a model or its priors in a footnote


def sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!", "…")) else f"{text}."


def caution(finding: Finding) -> str:
    """Why nothing made from this finding should be relied on, if so."""
    line = checks_line(finding.checks)
    return " ".join(filter(None, [chains_caution(finding), "" if line is None or line.sound else str(line)]))


def context(finding: Finding, *, warnings: bool = True, checks: bool = True) -> str:
    """What must go wherever a figure or its cells go, beside any caution: the rows chosen, warnings and checks."""
    line = checks_line(finding.checks)
    parts = [finding.selection]
    if warnings:
        parts += [notice.text for notice in finding.warnings if not notice.of_chains]
    if checks and line is not None and line.sound:
        parts.append(str(line))
    return " ".join(filter(None, parts))


def chains_caution(finding: Finding) -> str:
    run = finding.sampling
    if run is None or (run.state == "done" and run.converged):
        return ""
    if not run.final:
        return "Provisional: sampling had not finished."
    stopped = f"Sampling was stopped early, at {_DRAW.counted(run.count)} a chain." if run.state == "stopped" else ""
    return f"{'' if run.converged else 'Not reliable: the sampler failed its checks.'} {stopped}".strip()


def listing(finding: Finding) -> str:
    """The model, if it is written in the model language rather than described in words."""
    return finding.model if "~" in finding.model else ""


def _brief(text: str) -> str:
    lines = filter(None, (line.partition("#")[0].strip() if "~" in text else line for line in text.splitlines()))
    joined = "; ".join(lines)
    return joined if len(joined) <= _LONGEST_CLAUSE else f"{joined[:_LONGEST_CLAUSE].rsplit(' ', 1)[0]} …"


def _chains(run: Snapshot) -> str:
    return f"{_CHAIN.counted(run.settings.chains)} of {_DRAW.counted(run.count)}"


def technical_note(finding: Finding) -> str:
    """The source, the model and how it was computed, in the field's words."""
    run = finding.sampling
    direct = f"{'simulation' if finding.simulated else 'exact'} ({finding.method})"
    method = direct if run is None else f"{run.method}, {_chains(run)}, seed {run.settings.seed}"
    parts = {"From": finding.source, "Model": _brief(finding.model), "Prior": _brief(finding.priors), "Method": method}
    return " ".join(sentence(f"{name}: {text}") for name, text in parts.items() if text)


def footnote(finding: Finding) -> str:
    skipped = f" ({ROW.counted(finding.rows_skipped)} skipped)" if finding.rows_skipped else ""
    data = sentence(f"Data: {finding.data}{skipped}") if finding.data or skipped else ""
    return f"{data} {technical_note(finding)} Priorwise {VERSION}.".lstrip()


def plain_footnote(finding: Finding, method: str) -> str:
    """With none of the model's notation. `method` is a sentence in plain words."""
    parts = [f"Data: {finding.data}" if finding.data else "", method, f"Made with Priorwise {VERSION}"]
    return one_line(" ".join(map(sentence, filter(None, parts))))


def _sampling(run: Snapshot, cite: Callable[[str], str]) -> list[str]:
    rhat, size, _ = (check.value for check in run_checks(run))
    checks = []
    if run.worst.rhat is not None:
        checks.append(f"the largest R-hat was {rhat}")
    if run.worst.ess_bulk is not None:
        checks.append(f"the smallest effective sample size (bulk or tail) was {size}")
    divergences = _DIVERGENCE.counted(run.divergences) if run.divergences else "no divergent transitions"
    warmup = f"{run.warmup_values.shape[-1]:,} warm-up iterations"
    source = next((cite(key) for name, key in _SAMPLERS.items() if name in run.method), "")
    diagnostics = f"; {' and '.join(checks)}{cite('vehtari2021')}" if checks else ""
    return [
        f"The posterior was sampled by Markov chain Monte Carlo, using {run.method}{source}, with {_chains(run)} "
        f"after {warmup}, from seed {run.settings.seed}",
        f"The run had {divergences}{diagnostics}",
    ]


def _checks(finding: Finding) -> Iterator[str]:
    if finding.checks:
        terms = [_TERMS.get(check.departure.key, check.departure.term) for check in finding.checks]
        yield f"The data were checked for {listed(terms, len(terms))}"
    for check in finding.checks:
        if check.allowed:
            yield f"To allow for {check.brief}, {check.remedy}"


def _joined(parts: Iterable[str]) -> str:
    return " ".join(map(sentence, filter(None, parts)))


def method_paragraphs(finding: Finding, approach: str = "", cite: Callable[[str], str] = lambda _: "") -> list[str]:
    """The model, the data, and the computation. `cite` gives the words that cite a reference, by its key."""
    run = finding.sampling
    level = PERCENT.exact(finding.interval)
    stated = "the model listed below" if listing(finding) else f"the following model: {finding.model}"
    model = [
        approach,
        f"{'The' if approach else 'This Bayesian'} analysis used {stated}" if finding.model else "",
        f"Priors: {finding.priors}" if finding.priors else "",
    ]
    rows = f" ({ROW.counted(finding.rows_used)} used, {finding.rows_skipped:,} skipped)"
    counted = rows if finding.rows_used or finding.rows_skipped else ""
    data = [
        f"Data: {finding.data}{counted}" if finding.data else "",
        f"They are from {finding.source}" if finding.source else "",
        finding.selection,
        *_checks(finding),
    ]
    direct = "The result was simulated" if finding.simulated else "The posterior was computed without sampling"
    computation = [f"{direct} ({finding.method})"] if run is None else _sampling(run, cite)
    computation.append(caution(finding))
    if finding.posterior.marginals:
        computation.append(
            f"Estimates are posterior medians and intervals are {level} highest-density intervals (HDI), unless they "
            "are labelled otherwise; central intervals are equal-tailed"
        )
    if central := [figure.label for figure in finding.key_figures if "central" in figure.tip]:
        computation.append(f"These key figures have central intervals: {'; '.join(central)}")
    computation.append(f"The analysis was carried out in Priorwise {VERSION}")
    return list(filter(None, map(_joined, (model, data, computation))))


def methods(finding: Finding) -> str:
    return " ".join(method_paragraphs(finding))
