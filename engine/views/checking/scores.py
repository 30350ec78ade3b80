"""A model's leave-one-out score and its evidence, or the reason why it has none."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from engine.checks.bridge import Evidence, evidence
from engine.checks.leave_one_out import LeaveOneOut, leave_one_out
from engine.checks.pareto import FEWEST_DRAWS
from engine.checks.remembered import check
from engine.checks.work import Steps, finish
from engine.contract.comparable import EVIDENCE, LOO
from engine.contract.finding import Finding, KeyFigure, Notice
from engine.contract.recipe import Recipe
from engine.formulas.keys import Key
from engine.mcmc.snapshot import Snapshot
from engine.model.model import Model
from engine.wording.nouns import ROW, listed
from engine.wording.numbers import PLAIN

Result = TypeVar("Result")
LOO_TIP = (
    "How well each row is predicted from all the others, as a sum of logs, with its standard error. Higher is better."
)
EVIDENCE_TIP = "The log of the chance that the model and its priors gave to these data, with its sampling error."


class CheckedRun(NamedTuple):
    model: Model
    run: Snapshot
    scaled_priors: bool

    @classmethod
    def of(cls, finding: Finding) -> "CheckedRun":
        assert finding.sampled is not None and finding.sampling is not None
        return cls(finding.sampled, finding.sampling, finding.scaled_priors)

    @property
    def too_early(self) -> str:
        if not self.run.final:
            return "This is worked out when sampling ends."
        few = self.run.divergent.size < FEWEST_DRAWS or self.run.count < 16
        return "There are too few draws to check the model. Draw more." if few else ""

    def check(self, compute: Callable[..., Steps[Result]], *more: Hashable) -> Steps[Result]:
        return check(compute, self.model, self.run, *more)

    def leave_one_out(self) -> Steps[LeaveOneOut | str]:
        """Text completes "There is no leave-one-out score, because …"."""
        if len(self.model.scored_rows) < 2 or not any(line.per_row for line in self.model.observations):
            return "that needs a column with two or more rows to be observed"
        return "there are too few draws" if self.too_early else (yield from self.check(leave_one_out))

    def evidence(self) -> Steps[Evidence | str]:
        """Text completes "There is no log evidence, because …"."""
        if flat := [f'"{each.name}"' for each in self.model.latents if not each.distribution.proper]:
            return f"the prior on {listed(flat)} is flat (improper). State a prior with a range"
        if self.scaled_priors:
            return "a default prior was scaled to these very data. To get one, state every prior under Priors"
        found = None if self.too_early else (yield from self.check(evidence))
        return found or "the draws do not pin it down. Draw more, or simplify the model"

    def doubts(self, scores: LeaveOneOut) -> str:
        """Empty if the Pareto k of every row is sound."""
        if not len(rows := scores.doubtful):
            return ""
        numbers = listed([str(self.model.data.row_number(row)) for row in self.model.scored_rows[rows]], 5)
        return (
            f"The leave-one-out score is not reliable, and probably too high: {ROW.counted(len(rows))} ({numbers}) "
            f"{'sways' if len(rows) == 1 else 'sway'} the fit too much (Pareto k above {scores.highest_k:.2g})."
        )


def with_error(value: float, error: float) -> str:
    error = max(error, 0.01)
    return f"{PLAIN.estimate(value, error, 1 if error < 1 else 2)} ± {PLAIN.exact(error, 1 if error < 1 else 2)}"


class Asked(NamedTuple):
    values: dict[Key, float]
    key_figures: list[KeyFigure]
    warnings: list[str]


def asked_for(recipe: Recipe, checked: CheckedRun) -> Asked:
    """What the options `loo` and `evidence` add. This can take long."""
    asked = Asked({}, [], [])
    scores = finish(checked.leave_one_out()) if LOO.read(recipe) else None
    if isinstance(scores, LeaveOneOut):
        asked.values.update({Key("elpd_loo"): scores.total.value, Key("elpd_loo_se"): scores.total.error})
        asked.values[Key("pareto_k_max")] = float(scores.pareto_k.max())
        asked.key_figures.append(KeyFigure(LOO.label, with_error(*scores.total), LOO_TIP))
        asked.warnings.append(checked.doubts(scores))
    elif scores:
        asked.warnings.append(f"There is no leave-one-out score, because {scores}.")
    found = finish(checked.evidence()) if EVIDENCE.read(recipe) else None
    if isinstance(found, Evidence):
        asked.values.update({Key("log_evidence"): found.log, Key("log_evidence_error"): found.error})
        asked.key_figures.append(KeyFigure("Log evidence", with_error(*found), EVIDENCE_TIP))
    elif found:
        asked.warnings.append(f"There is no log evidence, because {found}.")
    return asked


def with_scores(recipe: Recipe, finding: Finding) -> Finding:
    """For those who can wait. The window shows the same under Compare models."""
    _, key_figures, warnings = asked_for(recipe, CheckedRun.of(finding))
    notices = [Notice(text) for text in warnings if text]
    return replace(finding, key_figures=[*finding.key_figures, *key_figures], warnings=[*finding.warnings, *notices])
