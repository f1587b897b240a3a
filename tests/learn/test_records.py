"""Training never loses or misstates work."""

import copy
import json
import shutil

import gymnasium
import numpy as np
import pytest
from leprechaun import cell, learn
from leprechaun._runs.record import Run

pytestmark = pytest.mark.extras
SMALL = {"n_envs": 16, "n_steps": 8, "batch_size": 64}


def train(out, steps=256, ppo=(), game="cell", **options):
    options = {"eval_games": 2, "max_turns": 9, "threads": 1, "progress": False} | options
    return learn.train(game, out, steps=steps, ppo=SMALL | dict(ppo), **options)


def model_in(folder):
    from leprechaun._runs.model import Model

    return Model.load(Run.load(folder))


def own_network(*between):
    import torch

    class Mine(torch.nn.Module):
        def __init__(self, observation_space, action_space):
            super().__init__()
            self.actor, self.critic = torch.nn.Linear(8, 6), torch.nn.Linear(8, 1)
            self.trunk = torch.nn.Sequential(
                torch.nn.Linear(observation_space["observation"].shape[0], 8), *between
            )

        def forward(self, observations):
            hidden = self.trunk(observations["observation"])
            return self.actor(hidden), self.critic(hidden)

    return Mine


@pytest.mark.parametrize(("steps", "ppo"), [(128, {"batch_size": 128}), (1024, {})])
def test_a_run_that_diverges_fails_and_keeps_its_checkpoint(steps, ppo, tmp_path):
    train(tmp_path, obs="vector")
    files = {
        name: (tmp_path / name).read_bytes() for name in ("model.safetensors", "policy.safetensors")
    }
    with pytest.raises(ValueError, match=r"diverged .* checkpoint of step 256"):
        train(tmp_path, steps, ppo | {"learning_rate": 1e30}, resume=True)
    assert files == {name: (tmp_path / name).read_bytes() for name in files}
    assert train(tmp_path, ppo={"learning_rate": 1e-3}, resume=True).steps == 512


def test_a_last_minibatch_of_one_is_learned_from(tmp_path):
    assert train(tmp_path, 130, {"n_envs": 13, "n_steps": 5}).sessions[0]["updates"] == 2
    with pytest.raises(ValueError, match="one step is too few"):
        train(tmp_path / "other", ppo={"n_envs": 1, "n_steps": 1})


def test_a_resumed_optimizer_goes_on_from_its_state(tmp_path):
    train(tmp_path)
    train(tmp_path, resume=True)
    first = model_in(tmp_path)
    train(tmp_path, 128, {"batch_size": 128, "max_grad_norm": 1e-20}, resume=True)
    second = model_in(tmp_path)
    assert (first.counts["optimizer_steps"], second.counts["optimizer_steps"]) == (8, 9)
    for name, mean in first.means.items():
        assert second.means[name].numpy() == pytest.approx(0.9 * mean.numpy(), 1e-6, 1e-9)
    assert first.means["critic.weight"].any()


@pytest.mark.parametrize(
    ("name", "obs", "inner"),
    [
        ("EntitiesNetwork", "entities", ["own", "target", "inner", "summary"]),
        ("BoardNetwork", "board", ["own", "target", "inner", "summary"]),
        ("VectorNetwork", "centered", ["trunk.0", "trunk.2"]),
    ],
)
def test_muon_moves_every_inner_layer_of_our_networks_alone_or_wrapped(name, obs, inner):
    import torch
    from leprechaun._networks import prepare
    from leprechaun.learn._optimizer import inner_weights

    envs = gymnasium.make_vec("leprechaun/Cell-v1", 2, obs=obs)
    network = getattr(learn.networks, name)(envs.single_observation_space, envs.single_action_space)
    sample = prepare(network, envs.reset(seed=0)[0])
    assert inner_weights(network, sample) == [f"{layer}.weight" for layer in inner]

    class Wrapper(learn.networks.Network):
        def __init__(self):
            super().__init__()
            self.ours, self.scale = network, torch.nn.Linear(1, 1)

        def decide(self, prepared):
            logits, values = self.ours.decide(prepared)
            return logits, self.scale(values[:, None])

    assert inner_weights(Wrapper(), sample) == [f"ours.{layer}.weight" for layer in inner]


def test_muon_leaves_a_users_output_layers_alone():
    import torch
    from leprechaun.learn._optimizer import inner_weights

    network = own_network()({"observation": np.zeros(3)}, None)
    assert inner_weights(network, {"observation": torch.ones(2, 3)}) == ["trunk.0.weight"]


@pytest.mark.parametrize("ppo", [{}, {"clip_range_vf": 0.1, "normalize_advantage": False}])
def test_our_loss_is_that_of_stable_baselines(ppo):
    import torch
    from leprechaun.learn._options import Hyper
    from leprechaun.learn._ppo import LOSSES, ppo_loss
    from sb3_contrib import MaskablePPO

    ppo = ppo | {
        "ent_coef": 0.1,
        "vf_coef": 0.3,
        "clip_range": 0.01,
        "n_epochs": 1,
        "batch_size": 64,
    }
    envs = learn.sb3_vec_env("leprechaun/Cell-v1", 8, obs="vector", trade="reserves")
    model = MaskablePPO(learn.networks.ActorCritic, envs, 0.03, n_steps=8, seed=0, **ppo).learn(64)
    (batch,) = model.rollout_buffer.get(64)  # its update has moved the policy away from it
    with torch.no_grad():
        choices, values = model.policy._decide(batch.observations, batch.action_masks)
    rollout = batch.actions, batch.old_log_prob, batch.old_values, batch.returns, batch.advantages
    ours = ppo_loss(Hyper(**ppo), choices, values[:, 0], rollout)[1].tolist()
    model.train()
    assert ours == pytest.approx(
        [float(model.logger.name_to_value[f"train/{name}"]) for name in LOSSES], abs=1e-4
    )
    assert ours[LOSSES.index("clip_fraction")] > 0


def test_our_adam_moves_as_torchs():
    import torch
    from leprechaun.learn._optimizer import Optimizer

    ours, inputs = torch.nn.Linear(3, 2), torch.randn(5, 3)
    theirs = copy.deepcopy(ours)
    flat, stock = Optimizer(ours), torch.optim.Adam(theirs.parameters(), 0.1, eps=1e-5)
    for _ in range(5):
        flat.step(flat.gradient(ours(inputs).square().mean()), 0.1)
        stock.zero_grad()
        theirs(inputs).square().mean().backward()
        stock.step()
    assert ours.weight.allclose(theirs.weight, atol=1e-5)


@pytest.mark.parametrize("obs", ["vector", "window"])
def test_a_resumed_league_has_the_same_members_or_is_refused(obs, tmp_path):
    first = train(tmp_path, 2048, league=True, obs=obs)
    members = [name for name in first.league if name.startswith("step")]
    kept = train(tmp_path, 128, resume=True).league
    assert (len(members), len(set(members) - set(kept))) == (8, 1)  # one made way for the newest
    shutil.rmtree(tmp_path / "checkpoints")
    with pytest.raises(ValueError, match="the league has lost its member"):
        train(tmp_path, resume=True)


def test_a_league_meets_policies_that_share_a_name(tmp_path):
    met = set()

    def policy(number):
        return cell.Policy(lambda seen: met.add(number) or seen["action_mask"].argmax(axis=1))

    one, two = policy(1), policy(2)
    run = train(tmp_path, league=True, opponents=[one, two, one])
    assert met == {1, 2}
    assert [name for name in run.league if "Policy" in name] == ["Policy", "Policy (2)"]


def test_the_files_say_what_happened(tmp_path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    options = {"imitate": "greedy", "imitate_share": 0.25, "eval_games": 1}
    train(tmp_path, np.int64(1024), {"learning_rate": 0.01}, **options)
    run = json.loads((tmp_path / "run.json").read_text(encoding="utf-8"), parse_constant=refuse)
    model, (session,) = model_in(tmp_path), run["sessions"]
    assert (run["imitation_steps"], run["steps"], session["updates"]) == (256, 768, 6)
    assert (model.counts["imitation_steps"], model.counts["steps"]) == (256, 768)
    assert session["learning_rates"] == pytest.approx([0.003 * 5 / 8, 0.003 * 0.02])
    resumed = train(tmp_path, 1024, resume=True).sessions[1]
    assert resumed["learning_rates"][0] == pytest.approx(0.003 * 7 / 8)


def test_a_hyper_parameter_that_was_edited_in_the_file_is_applied_or_refused(tmp_path):
    run = train(tmp_path)
    run.ppo["gamma"] = 0.5
    run.save()
    assert train(tmp_path, resume=True).ppo["gamma"] == 0.5
    run.ppo["gamma"] = "high"
    run.save()
    with pytest.raises(ValueError, match=r"run\.json: the hyper-parameter gamma"):
        train(tmp_path, resume=True)


@pytest.mark.parametrize(
    "options",
    [
        {"task": "cell-v0/solo", "max_turns": 100, "steps": 100},
        {"imitate": "greedy", "steps": 150},
        {"steps": 127},
    ],
)
def test_a_budget_without_an_update_is_refused(options, tmp_path):
    with pytest.raises(ValueError, match="one update takes 128 steps"):
        train(tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_only_updates_run_in_training_mode(tmp_path):
    import torch

    class Spy(torch.nn.Module):
        def forward(self, hidden):
            assert self.training == torch.is_grad_enabled() or (
                len(hidden) == SMALL["n_envs"] and not self.training
            )
            return hidden

    assert train(tmp_path, 1024, network=own_network(Spy()), imitate="greedy").evaluation


def test_tensorboard_has_every_update(tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    train(tmp_path, 384, game="pacs", obs="vector", max_turns=100, tensorboard=True)
    losses = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("train/loss")
    assert [each.step for each in losses] == [128, 256, 384]


def test_one_model_exports_to_the_same_bytes(tmp_path):
    env = gymnasium.make("leprechaun/Cell-v0", obs="vector")
    network, files = learn.networks.VectorNetwork(env.observation_space, env.action_space), set()
    for order in (1, -1, 1):
        settings = [("marbles", 9), ("opponents", [cell.Policy(print)])][::order]
        learn.export(network, tmp_path / "a.safetensors", "cell", **dict(settings))
        files.add((tmp_path / "a.safetensors").read_bytes())
    assert len(files) == 1


@pytest.mark.parametrize("trade", ["auto", "reserves"])
def test_our_policy_answers_as_the_librarys_own(trade):
    from sb3_contrib import MaskablePPO

    envs = learn.sb3_vec_env("leprechaun/Cell-v0", 3, obs="vector", trade=trade)
    seen, masks = envs.reset(), envs.action_masks()
    theirs, ours = (
        MaskablePPO(kind, envs, device="cpu").policy
        for kind in ("MultiInputPolicy", learn.networks.ActorCritic)
    )
    inputs = ours.obs_to_tensor(seen)[0]
    assert ours.extract_features(inputs).equal(theirs.extract_features(inputs))
    found = ours.get_distribution(inputs, masks)
    assert type(found) is type(theirs.get_distribution(inputs, masks))
    actions = found.sample()
    assert found.log_prob(actions).allclose(ours.evaluate_actions(inputs, actions, masks)[1])
    likeliest = ours.predict(seen, deterministic=True, action_masks=masks)[0]
    assert np.array_equal(found.mode(), likeliest)
