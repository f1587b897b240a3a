"""Colours that stay apart for colour-blind readers, after Okabe and Ito, with a letter as second cue."""

MARBLES = ("#c23b22", "#009e73", "#3d8fd6", "#f5e663", "#6b3fa0", "#f0a030")
LETTERS = "rgbypo"
INK = "#16181d"
PAPER = "#fbfaf7"
ON_MARBLES = (PAPER, INK, INK, INK, PAPER, INK)
