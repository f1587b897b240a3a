"""Records the planner's games as a Minari dataset, for offline learning."""

import gymnasium
import leprechaun  # noqa: F401 (registers the environments)
import minari

# The actions are moves, so the planner must also be the one who trades.
env = minari.DataCollector(
    gymnasium.make("leprechaun/Cell-v0", obs="vector", info="full", trader="planner"),
    record_infos=True,
)
for seed in range(10):
    env.reset(seed=seed)
    terminated = False
    while not terminated:
        _, _, terminated, _, _ = env.step(env.unwrapped.advice("planner"))
env.create_dataset(
    "leprechaun/cell/planner-v0", algorithm_name="planner", description="Against three greedy."
)

dataset = minari.load_dataset("leprechaun/cell/planner-v0")
print(f"{sum(game.infos['trades'].sum() for game in dataset)} trades")
print(
    f"{dataset.total_episodes} games, mean return {sum(game.rewards.sum() for game in dataset) / 10:.2f}"
)
