"""A few rounds of masked PPO in TorchRL, on the native batch."""

import gymnasium
import leprechaun  # noqa: F401 (registers the environments)
import torch
from gymnasium.vector import AutoresetMode
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

torch.manual_seed(0)
# TorchRL resets games itself. It refuses next-step autoreset, and its reader of same-step
# autoreset fails on dict observations.
batch = gymnasium.make_vec(
    "leprechaun/Cell-v0", 128, obs="vector", opponents=[], autoreset_mode=AutoresetMode.DISABLED
)
env = GymWrapper(batch, categorical_action_encoding=True)
env.set_seed(0)

network = TensorDictSequential(
    TensorDictModule(MLP(100, 6, num_cells=[64]), ["observation"], ["logits"]),
    TensorDictModule(lambda mask: mask.bool(), ["action_mask"], ["mask"]),
)
actor = ProbabilisticActor(
    network, ["logits", "mask"], distribution_class=MaskedCategorical, return_log_prob=True
)
critic = ValueOperator(MLP(100, 1, num_cells=[64]), ["observation"])
advantage = GAE(gamma=0.9, lmbda=0.8, value_network=critic)
objective = ClipPPOLoss(actor, critic, normalize_advantage=True)
optimizer = torch.optim.Adam(objective.parameters(), 3e-3)

for _ in range(15):
    with torch.no_grad():
        steps = advantage(env.rollout(32, actor, break_when_any_done=False)).reshape(-1)
    for indices in torch.randperm(len(steps)).split(512):
        losses = objective(steps[indices])
        optimizer.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimizer.step()
    print(f"mean reward {steps['next', 'reward'].mean():.5f}")
