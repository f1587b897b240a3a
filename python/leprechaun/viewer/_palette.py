"""Colours that stay apart for colour-blind readers: they differ in lightness too, and have a second cue."""

INK = "#16181d"
PAPER = "#fbfaf7"

MARBLES = ("#c23b22", "#009e73", "#7dbcf0", "#f7ec7a", "#5b3494", "#f0a030")
ON_MARBLES = (PAPER, INK, INK, INK, PAPER, INK)
LETTERS = "rgbypo"

WALL = "#56627a"
APPLE = "#d5482b"
BONUS = "#e0a800"
ROLE_LETTERS = {"eater": "E", "explorer": "X", "hunter": "H", "ghost": "G"}

FLOOR = "#efece4"
UNSEEN = "#b4b7bf"
MUTED = "#6b7080"
CLOVER = "#0b6b3a"
HOMES = ("#ffffff", "#9aa3b5")

LIGHT, DARK = f"bold {INK} on {PAPER}", f"bold {PAPER} on {INK}"
