"""Starts Priorwise. The window and each command are imported only when they are asked for."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from engine import VERSION, startup
from engine.commands.refusal import REFUSED, refusal
from engine.commands.streams import ReaderLeft, safe_streams
from engine.errors import InputError

_SMALLEST = (800, 500)
_LARGEST = (8000, 8000)


def _size(text: str) -> tuple[int, int]:
    size = tuple(map(int, text.split("x"))) if re.fullmatch(r"\d{1,5}x\d{1,5}", text) else (0, 0)
    if not all(low <= side <= high for low, side, high in zip(_SMALLEST, size, _LARGEST, strict=True)):
        raise ArgumentTypeError("give a width and height from 800x500 to 8000x8000, such as 1440x900")
    return size[0], size[1]


def _parser() -> tuple[ArgumentParser, list[str]]:
    parser = ArgumentParser(
        prog="priorwise", description="Update a belief with data. `priorwise [FILE]` alone opens the window."
    )
    parser.add_argument("--version", action="version", version=f"Priorwise {VERSION}")
    commands = parser.add_subparsers(required=True)

    def command(name: str, function: str, purpose: str, files: str | None = None) -> ArgumentParser:
        """`files` is how many it takes, as argparse's `nargs`."""
        added = commands.add_parser(name, help=purpose, description=purpose)
        added.add_argument("files" if files == "+" else "file", type=Path, nargs=files, help="a recipe or project")
        added.add_argument("--analysis", type=int, metavar="N", help="which of a project's analyses, from 1")
        added.set_defaults(function=function)
        return added

    command("open", "gui.app:open_window", "open the window (the default)", files="?")

    run = command("run", "engine.commands.run:run", "compute each file's analysis and print the finding", files="+")
    run.add_argument("--json", action="store_true", help="print JSON instead: a line for each of several files")
    run.add_argument("--timing", action="store_true", help="print the JSON with the seconds that it took")
    run.add_argument("--draws", type=Path, metavar="FILE.csv", help="also write the posterior draws")
    run.add_argument("--summaries", type=Path, metavar="FILE.csv", help="also write the estimates at full precision")
    run.add_argument("--save", type=Path, metavar="OUT.priorwise", help="also write a project, with its draws")
    run.add_argument("--share", type=Path, metavar="OUT.priorwise", help="the same, with only the data in use")

    figure = command("figure", "engine.commands.figure:figure", "save one tab as a picture for print")
    figure.add_argument("out", type=Path, metavar="OUT.png|svg|pdf")
    figure.add_argument("--tab", metavar="NAME", help="the tab to draw; the first unless given")
    figure.add_argument("--preset", choices=("page", "slide", "column", "square"), default="page", help="the size")
    figure.add_argument("--dpi", type=int, default=300, help="the dots an inch of a PNG; 300 unless given")
    figure.add_argument("--greyscale", action="store_true", help="use no colour")
    figure.add_argument("--transparent", action="store_true", help="leave the background clear")

    report = command("report", "engine.commands.report:report", "write a report of one analysis, or a whole project")
    report.add_argument("out", type=Path, metavar="OUT.html|pdf|docx|pptx")
    report.add_argument("--form", choices=("brief", "paper", "full"), default="full", help="full unless given")
    report.add_argument("--paper", type=str.lower, choices=("a4", "letter"), default="a4", help="a4 unless given")
    report.add_argument("--tab", action="append", metavar="NAME", help="a tab to include, or the figure of a brief")
    report.add_argument("--title", metavar="TEXT", help="in place of the analysis's or the project's name")
    report.add_argument("--template", type=Path, metavar="FILE.potx", help="a PowerPoint file to put the slides on")
    for styled in (figure, report):
        styled.add_argument("--style", metavar="FILE.toml", help="a house style, or none; the saved one unless given")

    screenshot = command("screenshot", "gui.screenshot:screenshot", "save a picture of the window; needs no display")
    screenshot.add_argument("out", type=Path, metavar="OUT.png")
    screenshot.add_argument("--tab", metavar="NAME", help="the tab to show")
    screenshot.add_argument("--size", type=_size, default="1440x900", metavar="1440x900")
    screenshot.add_argument("--theme", choices=("light", "dark"), default="light")

    purpose = "add Priorwise to your menu, and have it open .priorwise files"
    shortcut = commands.add_parser("shortcut", help=purpose, description=purpose)
    shortcut.add_argument("--remove", action="store_true", help="take it out again")
    shortcut.set_defaults(function="gui.desktop.shortcut:shortcut")
    return parser, list(commands.choices)


def parse_arguments(words: list[str]) -> Namespace:
    parser, commands = _parser()
    named = words and words[0] in (*commands, "-h", "--help", "--version")
    return parser.parse_args(words if named else ["open", *words])


def start(module: str) -> ModuleType:
    """Readies the process, and imports the window or a command."""
    startup.start_no_blas_threads()
    startup.share_memory_between_threads()
    with startup.collector_paused():
        if module.startswith("gui."):
            with startup.import_hook_removed():
                import_module("PySide6.QtCore")
        return import_module(module)


def _obey(arguments: Namespace) -> int:
    module, function = arguments.function.split(":")
    try:
        return int(getattr(start(module), function)(arguments))
    except InputError as error:
        print(f"priorwise: {refusal(error)}", file=sys.stderr)
        return REFUSED


def main(words: list[str] | None = None) -> int:
    try:
        with safe_streams():
            return _obey(parse_arguments(sys.argv[1:] if words is None else words))
    except ReaderLeft:
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
