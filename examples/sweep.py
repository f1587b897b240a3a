"""A sweep over learning rates that prunes by the median: a trial stops once it ranks worse than half
of the earlier trials did at the same step. The stopped runs are saved, and can be resumed."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import median

from leprechaun import learn

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=1_000_000, help="of each trial")
parser.add_argument("--out", type=Path, default=Path("runs/sweep"))
arguments = parser.parse_args()
ranks_at = defaultdict(list)


def is_promising(progress):
    if "rank" not in progress.figures:
        return True
    rank, earlier = progress.figures["rank"], list(ranks_at[progress.steps])
    ranks_at[progress.steps].append(rank)
    # The early ranks are mostly noise, and the last part is cheap to finish.
    is_judged = 0.5 < progress.spent < 0.8 and len(earlier) >= 2
    return not (is_judged and rank > median(earlier))


for rate in (8e-3, 2e-3, 2e-2, 1e-5):
    run = learn.train(
        "cell",
        arguments.out / f"rate-{rate}",
        obs="vector",
        steps=arguments.steps,
        ppo={"learning_rate": rate},
        callback=is_promising,
        threads=1,
    )
    result = f"ranks {run.evaluation[1]['rank'].value:.2f}" if run.evaluation else "is pruned"
    print(f"{rate} {result} after {run.steps:,} steps")
