"""Works the frozen app's commands, since only running it shows a module or file that was left out."""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from scripts.bundling.places import ROOT

_EXAMPLES = ROOT / "resources" / "examples"
_FROM_A_FILE = 'analysis = "rate"\ndata = "visits.csv"\n[columns]\nsuccesses = "bought"\ntrials = "came"\n'


def _commands(folder: Path) -> list[list[str | Path]]:
    """A report draws every tab of an analysis, and a screenshot makes all its editors."""
    examples = {tomllib.loads(path.read_text("utf-8"))["analysis"]: path for path in sorted(_EXAMPLES.glob("*.toml"))}
    (folder / "visits.csv").write_bytes("café,came,bought\na,10,2\nb,20,5\n".encode("cp1252"))
    (folder / "visits.toml").write_text(_FROM_A_FILE)
    return [
        ["run", "visits.toml", "--json", "--save", "visits.priorwise"],
        *(["figure", "visits.priorwise", f"figure.{ending}"] for ending in ("png", "svg")),
        *(["report", "visits.priorwise", f"report.{ending}"] for ending in ("pdf", "docx")),
        *(["report", path, "report.html"] for path in examples.values()),
        *(["screenshot", path, "window.png"] for path in examples.values()),
    ]


def try_commands(program: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        apart = os.environ | {"PRIORWISE_HOME": folder, "XDG_CACHE_HOME": folder}
        for command in _commands(Path(folder)):
            done = subprocess.run([program, *command], cwd=folder, env=apart, capture_output=True, timeout=600)
            if done.returncode or b"Traceback" in done.stderr:
                sys.exit(f"`priorwise {' '.join(map(str, command))}` failed:\n{done.stderr.decode(errors='replace')}")
