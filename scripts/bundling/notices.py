"""The licences of what a bundle holds, gathered from the packages that its files came from."""

import json
import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path
from typing import Any

from scripts.bundling.contents import Entry, from_system
from scripts.bundling.places import HERE

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def notices(entries: list[Entry]) -> str:
    sources = {Path(source).resolve() for _, source, _ in entries}
    packages = [each for each in distributions() if each.name != "priorwise" and _gave(each, sources)]
    packages.append(distribution("pyinstaller"))  # the launcher is its work
    named = {package.name.lower(): package for package in packages}
    sections = [
        (f"Python {platform.python_version()}", _python_licence()),
        *((f"{package.name} {package.version}", _terms(package)) for _, package in sorted(named.items())),
        *_system_libraries([entry[1] for entry in entries if from_system(entry)]),
        *((name, _read(HERE / "licences" / name)) for name in ("LGPL-3", "GPL-3")),
    ]
    rule = "=" * 100
    texts = (f"{rule}\n{title}\n{rule}\n\n{text.strip()}\n" for title, text in sections)
    return "\n".join([_read(HERE / "licences" / "preface.txt"), *texts])


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")


def _gave(package: Distribution, sources: set[Path]) -> bool:
    home = Path(str(package.locate_file(""))).resolve()
    return any(home / file in sources for file in package.files or ())


def _python_licence() -> str:
    folders = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    return _read(next(path for folder in folders for path in folder.glob("LICENSE*.txt")))


def _terms(package: Distribution) -> str:
    files = [file for file in package.files or () if not file.suffix.startswith(".py")]
    texts = [_read(Path(file.locate())) for file in files if _LICENCE_FILE.match(file.name)]
    declared = package.metadata.get("License-Expression") or package.metadata.get("License") or ""
    bills = [Path(file.locate()) for file in files if file.match("sboms/*dx.json")]
    declared = declared or ", ".join(filter(None, map(_own_terms, bills)))
    if not texts and not declared:
        sys.exit(f"{package.name} states no licence, so it cannot be shipped.")
    parts = {line for bill in bills for line in _parts(bill)}
    if parts and any(file.suffix in (".so", ".pyd") for file in package.files or ()):
        texts.append("\n".join(["Its makers list these parts:", *sorted(parts)]))
    return "\n\n".join(dict.fromkeys([f"Licence: {declared}" if 0 < len(declared) < 200 else "", *texts]))


def _own_terms(bill: Path) -> str:
    """Some packages state their licence only in their bill of materials."""
    return _stated(json.loads(_read(bill)).get("metadata", {}).get("component", {}))


def _stated(part: dict[str, Any]) -> str:
    stated = [each.get("license", each) for each in part.get("licenses", [])]
    return ", ".join(each.get("expression") or each.get("id") or each.get("name", "") for each in stated)


def _parts(bill: Path) -> Iterator[str]:
    """What was compiled into a package, from its CycloneDX bill of materials."""
    for part in json.loads(_read(bill)).get("components", []):
        terms = _stated(part)
        facts = [
            f"{part['name']} {part.get('version', '')}".strip(),
            terms,
            part.get("copyright") or part.get("author"),
        ]
        if terms:
            yield "  " + "; ".join(" ".join(fact.split()) for fact in facts if fact)


def _system_libraries(paths: list[str]) -> Iterator[tuple[str, str]]:
    if paths:
        patterns = [f"*/{Path(path).parent.name}/{Path(path).name}" for path in paths]  # /lib may be /usr/lib
        owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True, check=True)
        for name in sorted({line.split(":")[0] for line in owners.stdout.splitlines()}):
            yield name, _read(Path("/usr/share/doc", name, "copyright"))
