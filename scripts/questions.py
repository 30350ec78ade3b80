"""Writes the gallery's index of questions afresh, from the analyses themselves."""

import tomli_w

from engine.project.listings import QUESTION_INDEX, card_of
from engine.running.catalogue import analysis_names

if __name__ == "__main__":
    cards = tomli_w.dumps({name: card_of(name) for name in analysis_names()})
    QUESTION_INDEX.write_text(f"# Written by scripts/questions.py. Do not edit.\n\n{cards}", "utf-8", newline="\n")
