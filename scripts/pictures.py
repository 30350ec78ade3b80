"""Makes every picture of the docs afresh from the real window: .venv/bin/python scripts/pictures.py"""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "docs" / "pictures"
PICTURES = {
    "window.png": ["resources/examples/sign-ups.toml"],
    "comparison.png": ["docs/pictures/comparison.toml"],
    "regression.png": ["resources/examples/shop-sales.toml", "--tab", "Fitted curve", "--theme", "dark"],
}


def make(name: str, folder: Path) -> None:
    recipe, *flags = PICTURES[name]
    with tempfile.TemporaryDirectory() as scratch:
        shot = Path(scratch) / name
        command = [sys.executable, "main.py", "screenshot", recipe, str(shot), "--size", "1280x720", *flags]
        subprocess.run(command, cwd=ROOT, check=True)
        with Image.open(shot) as picture:  # a palette makes it a third of the size
            few = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
            few.save(folder / name, optimize=True)


if __name__ == "__main__":
    for name in PICTURES:
        make(name, FOLDER)
