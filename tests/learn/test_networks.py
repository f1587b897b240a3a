"""The networks, and what is exported of them."""

import gymnasium
import numpy as np
import pytest
from leprechaun import OneOf, cell, learn
from modes import CELL, PACS

pytestmark = pytest.mark.extras


def decided(network):
    """As far from uniform as a trained one."""
    import torch

    torch.manual_seed(0)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.15)
    return network


def observations_of(env_id, steps=12, **settings):
    envs = gymnasium.make_vec(env_id, 64, **settings)
    envs.reset(seed=0)
    return envs, [envs.step(envs.advice("greedy", partial=True))[0] for _ in range(steps)][-1]


@pytest.mark.parametrize(
    ("env_id", "name", "modes", "others"),
    [
        (
            CELL,
            "BoardNetwork",
            {"trade": "portfolio"},
            {"map": "steppe", "leprechauns": OneOf([0, 30]), "opponents": ["greedy"] * 12},
        ),
        (CELL, "BoardNetwork", {"obs": "window"}, {"map": "hive", "opponents": []}),
        (
            CELL,
            "EntitiesNetwork",
            {"obs": "entities", "trade": "reserves"},
            {"leprechauns": 0, "opponents": []},
        ),
        (PACS, "MazeNetwork", {"talk": True}, {"maze": "warren", "max_ghosts": 7}),
        (PACS, "DestinationsNetwork", {"obs": "destinations"}, {"maze": "warren", "max_ghosts": 7}),
    ],
)
def test_a_network_takes_any_board_and_number_of_players(env_id, name, modes, others):
    from sb3_contrib import MaskablePPO

    model = MaskablePPO(
        learn.networks.ActorCritic, learn.sb3_vec_env(env_id, 4, **modes), n_steps=16, n_epochs=1
    )
    network = model.learn(64).policy.network
    assert type(network) is getattr(learn.networks, name)
    observations = observations_of(env_id, **modes, **others)[1]
    logits, values = network(observations)
    assert (logits.shape, values.shape) == (observations["action_mask"].shape, (64,))
    assert logits.isfinite().all()
    alone = network({key: rows[5] for key, rows in observations.items()})[0]
    assert alone.detach().numpy() == pytest.approx(logits[5].detach().numpy(), abs=1e-4)


def test_the_board_network_turns_with_the_board():
    envs, observations = observations_of(CELL)
    network = decided(
        learn.networks.BoardNetwork(envs.single_observation_space, envs.single_action_space)
    )
    playing = observations["observation"][:, 6].any(axis=(1, 2))
    logits = network(observations)[0].detach().numpy()[playing]
    for k, directions in enumerate(cell.SYMMETRIES):
        turned = network(cell.transform(observations, k))[0].detach().numpy()[playing]
        assert turned[:, directions] == pytest.approx(logits, abs=1e-3)
    assert logits.std(axis=1).mean() > 0.02


def test_the_hexagonal_convolution_reaches_the_neighbours():
    import torch

    planes = torch.zeros(1, 1, 5, 5)
    planes[0, 0, 2, 2] = 1
    reached = learn.networks.HexConv2d(1, 1, bias=False)(planes)[0, 0].nonzero() - 2
    assert set(map(tuple, reached.tolist())) == {(0, 0), *cell.STEPS}


@pytest.mark.parametrize("trade", ["auto", "reserves", "portfolio"])
def test_the_native_entities_network_agrees_with_torch(trade, tmp_path):
    envs, observations = observations_of(
        CELL, obs="entities", trade=trade, leprechauns=OneOf([0, 1, 5, 12])
    )
    network = decided(
        learn.networks.EntitiesNetwork(envs.single_observation_space, envs.single_action_space)
    )
    learn.export(network, path := tmp_path / "p.safetensors", "cell", trade=trade)
    expected = network(observations)[0].detach().numpy()
    assert np.abs(learn.logits(path, observations) - expected).max() < 1e-4 < expected.std()
    assert observations["observation"][:, 0].any() == (trade != "auto")


def test_the_native_destinations_network_agrees_with_torch(tmp_path):
    envs, observations = observations_of(PACS, 200, obs="destinations", maze="generated")
    network = decided(
        learn.networks.DestinationsNetwork(envs.single_observation_space, envs.single_action_space)
    )
    learn.export(network, path := tmp_path / "p.safetensors", "pacs")
    there = observations["action_mask"] != 0
    expected = network(observations)[0].detach().numpy()[there]
    assert np.abs(learn.logits(path, observations)[there] - expected).max() < 1e-4 < expected.std()


def test_an_export_is_the_same_policy_or_is_refused(tmp_path):
    import torch
    from stable_baselines3 import DQN, PPO
    from stable_baselines3.common.torch_layers import CombinedExtractor
    from stable_baselines3.common.vec_env import VecNormalize

    class Doubled(CombinedExtractor):
        def forward(self, observations):
            return 2 * super().forward(observations)

    def envs(**settings):
        return learn.sb3_vec_env(CELL, 2, obs="vector", **settings)

    hooked = torch.nn.Sequential(torch.nn.Linear(106, 6, bias=False))
    learn.export(hooked, tmp_path / "fine.safetensors", "cell")
    hooked.register_forward_hook(lambda *arguments: -arguments[-1])
    for model, settings, words in [
        (DQN("MultiInputPolicy", envs(), buffer_size=9), {}, "no actor"),
        (
            PPO("MultiInputPolicy", envs(), policy_kwargs={"features_extractor_class": Doubled}),
            {},
            "would differ",
        ),
        (PPO("MultiInputPolicy", VecNormalize(envs())), {}, "VecNormalize"),
        (
            PPO("MultiInputPolicy", envs(trader="planner")),
            {"trader": "greedy"},
            "learned with trader='planner'",
        ),
        (hooked, {}, "would differ"),
    ]:
        with pytest.raises(ValueError, match=words):
            learn.export(model, tmp_path / "p.safetensors", "cell", **settings)
    assert [path.name for path in tmp_path.iterdir()] == ["fine.safetensors"]
