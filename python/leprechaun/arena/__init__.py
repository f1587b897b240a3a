"""Tournaments and benchmarks, with every game on file and every figure with its interval."""

from leprechaun._config.suites import suite
from leprechaun._config.task import Task
from leprechaun._statistics import Estimate
from leprechaun.arena._benchmark import benchmark
from leprechaun.arena._compare import Comparison, compare
from leprechaun.arena._payoffs import Payoffs, payoffs
from leprechaun.arena._scores import Scores
from leprechaun.arena._standings import Standing, Standings
from leprechaun.arena._tournament import tournament

__all__ = [
    "Comparison",
    "Estimate",
    "Payoffs",
    "Scores",
    "Standing",
    "Standings",
    "Task",
    "benchmark",
    "compare",
    "payoffs",
    "suite",
    "tournament",
]
