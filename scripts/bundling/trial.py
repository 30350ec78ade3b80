"""Works a frozen app's commands, since only running it shows a module or file that was left out.

Usage: python -m scripts.bundling.trial PROGRAM [USER]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from scripts.bundling import lettering
from scripts.bundling.places import HERE, ROOT

EXAMPLES, SAMPLES = ROOT / "resources" / "examples", HERE / "samples"
_FROM_A_FILE = 'analysis = "rate"\ndata = "{}"\n[columns]\nsuccesses = "bought"\ntrials = "came"\n'
_IN_EVERY_SAMPLE = "7 purchases out of 30"
_SIGNATURES = {".png": b"\x89PNG", ".svg": b"<", ".html": b"<", ".pdf": b"%PDF", ".docx": b"PK", ".pptx": b"PK"}
_PATIENCE = 900  # seconds


@dataclass
class Trial:
    program: Path
    folder: Path
    user: str | None

    def run(self, *arguments: str | Path) -> str:
        apart = dict.fromkeys(("PRIORWISE_HOME", "HOME", "XDG_CACHE_HOME"), str(self.folder))
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.folder,
            env=os.environ | apart,
            user=self.user,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE,
        )
        if done.returncode or "Traceback" in done.stderr:
            sys.exit(f"`priorwise {' '.join(map(str, arguments))}` failed:\n{done.stderr}")
        return done.stdout

    def write(self, command: str, source: str, name: str, *options: str) -> None:
        self.run(command, source, name, *options)
        path = self.folder / name
        if not path.read_bytes().startswith(_SIGNATURES[path.suffix]):
            sys.exit(f"`priorwise {command} {source} {name}` wrote another kind of file.")


def example_of_each_analysis() -> dict[str, str]:
    paths = sorted(EXAMPLES.glob("*.toml"))
    return {tomllib.loads(path.read_text("utf-8"))["analysis"]: path.name for path in paths}


def _read_every_format(trial: Trial) -> None:
    recipes = []
    for sample in sorted(SAMPLES.glob("visits.*")):
        recipes.append(f"{sample.name}.toml")
        (trial.folder / recipes[-1]).write_text(_FROM_A_FILE.format(sample.name))
    findings = trial.run("run", *recipes, "--json").splitlines()
    for recipe, finding in zip(recipes, findings, strict=True):
        if _IN_EVERY_SAMPLE not in json.loads(finding)["summary"]:
            sys.exit(f"{recipe} was misread: {finding}")
    trial.run("run", "rain.bif", "rain.net")


def _write_every_format(trial: Trial) -> None:
    project = "Café.priorwise"
    trial.run("run", "visits.csv.toml", "--save", project, "--draws", "draws.csv", "--summaries", "summaries.csv")
    for ending in ("png", "svg", "pdf"):
        trial.write("figure", project, f"figure.{ending}")
    for form in ("brief", "paper", "full"):
        for ending in ("pdf", "docx", "html"):
            trial.write("report", project, f"{form}.{ending}", "--form", form)
    trial.write("report", project, "slides.pptx")


def _check_lettering(trial: Trial) -> None:
    for command in lettering.commands(trial.folder):
        trial.run(*command)
    if not lettering.has_letters(trial.folder):
        sys.exit("The text in a screenshot is not in a font with letters.")


def _show_every_analysis(trial: Trial) -> None:
    """A report draws every tab of an analysis, and a screenshot makes all its editors."""
    for analysis, example in example_of_each_analysis().items():
        print(f"  {analysis}", flush=True)
        trial.write("report", example, f"{analysis}.html")
        trial.write("screenshot", example, f"{analysis}.png")


def try_commands(program: Path, user: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for path in (*EXAMPLES.iterdir(), *SAMPLES.iterdir()):
            shutil.copyfile(path, Path(folder, path.name))
        if user:
            shutil.chown(folder, user)
        trial = Trial(program, Path(folder), user)
        for part in (_read_every_format, _write_every_format, _check_lettering, _show_every_analysis):
            part(trial)


if __name__ == "__main__":
    try_commands(Path(sys.argv[1]), *sys.argv[2:])
