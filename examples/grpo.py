"""Trains a language model to play CELL, with TRL's `GRPOTrainer`. It needs `pip install trl`.

The model's chat template must support tools. All games of a group share their row's seed.
"""

import argparse

import torch
from datasets import Dataset
from leprechaun import text
from trl import GRPOConfig, GRPOTrainer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="Qwen/Qwen3-0.6B")
parser.add_argument("--steps", type=int, default=1000)
parser.add_argument(
    "--tokens", type=int, default=8192, help="for a whole game, with what it is shown"
)
arguments = parser.parse_args()

prompt = [{"role": "user", "content": "Play this game as well as you can."}]
trainer = GRPOTrainer(
    model=arguments.model,
    train_dataset=Dataset.from_list([{"prompt": prompt, "seed": seed} for seed in range(10_000)]),
    environment_factory=lambda: text.Environment(
        "cell", map="generated:side=4", opponents=["greedy"], max_turns=20
    ),
    args=GRPOConfig(
        "runs/grpo",
        max_steps=arguments.steps,
        max_completion_length=arguments.tokens,
        num_generations=4,
        per_device_train_batch_size=4,
        logging_steps=1,
        use_cpu=not torch.cuda.is_available(),
        bf16=torch.cuda.is_available(),
    ),
)
trainer.train()
rewards = [entry["reward"] for entry in trainer.state.log_history if "reward" in entry]
print(f"Steps: {trainer.state.global_step}. Mean reward: {sum(rewards) / len(rewards):.3f}")
