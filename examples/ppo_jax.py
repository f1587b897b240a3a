"""Masked PPO on CELL's hex grid, with each rollout and its update inside one `jax.jit`. Copy this
file, and change whatever you like.

    python ppo_jax.py --steps 3000000 --out agent.safetensors
"""

import argparse
import itertools
import json

import jax
import jax.numpy as jnp
import leprechaun.jax
from leprechaun import arena, learn

GAMES, STEPS = 1024, 16
RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 3e-3, 0.97, 0.85, 0.2, 0.01


def flat(observation):
    """A native policy reads the arrays in the same way: flat, in the order of their names."""
    parts = [observation[key].reshape(GAMES, -1) for key in sorted(observation)]
    return jnp.concatenate(parts, axis=1, dtype=jnp.float32), observation["action_mask"]


def decide(layers, inputs, mask):
    """The last layer gives the logits, and then the value."""
    for weights, biases in layers[:-1]:
        inputs = jax.nn.relu(inputs @ weights + biases)
    outputs = inputs @ layers[-1][0] + layers[-1][1]
    return jax.nn.log_softmax(jnp.where(mask, outputs[:, :-1], -1e9)), outputs[:, -1]


def of_actions(log_probs, actions):
    return (log_probs * jax.nn.one_hot(actions, log_probs.shape[1])).sum(axis=1)


def loss(layers, inputs, mask, actions, old_log_probs, advantages, returns):
    log_probs, values = decide(layers, inputs, mask)
    ratio = jnp.exp(of_actions(log_probs, actions) - old_log_probs)
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    gain = jnp.minimum(ratio * advantages, ratio.clip(1 - CLIP, 1 + CLIP) * advantages).mean()
    entropy = -(jnp.exp(log_probs) * log_probs).sum(axis=1).mean()
    return 0.25 * ((values - returns) ** 2).mean() - gain - ENTROPY * entropy


def adam(learner, gradients, rate):
    layers, means, squares, count = learner
    norm = jnp.sqrt(sum((each**2).sum() for each in jax.tree.leaves(gradients)))
    gradients = jax.tree.map(lambda each: each * jnp.minimum(1, 0.5 / norm), gradients)
    means = jax.tree.map(lambda old, new: 0.9 * old + 0.1 * new, means, gradients)
    squares = jax.tree.map(lambda old, new: 0.999 * old + 0.001 * new**2, squares, gradients)

    def moved(weights, mean, square):
        return weights - rate * mean / (1 - 0.9**count) / (
            jnp.sqrt(square / (1 - 0.999**count)) + 1e-5
        )

    return jax.tree.map(moved, layers, means, squares), means, squares, count + 1


def iterate(env, learner, state, now, key, rate):
    def act(carry, key):
        state, now = carry
        log_probs, values = decide(learner[0], *now)
        actions = jax.random.categorical(key, log_probs)
        state, step = env.step(state, actions)
        decision = *now, actions, of_actions(log_probs, actions)
        return (state, flat(step.observation)), (decision, (values, step.reward, step.terminated))

    def look_back(onward, outcome):
        values, rewards, ended = outcome
        advantages = rewards + GAMMA * ~ended * onward - values
        return values + LAMBDA * advantages, (advantages, advantages + values)

    def learn_from(learner, minibatch):
        return adam(learner, jax.grad(loss)(learner[0], *minibatch), rate), None

    (state, now), (decisions, outcomes) = jax.lax.scan(
        act, (state, now), jax.random.split(key, STEPS)
    )
    _, targets = jax.lax.scan(look_back, decide(learner[0], *now)[1], outcomes, reverse=True)
    # The games are independent, so one step of all games is a fair minibatch, and needs no shuffle.
    learner, _ = jax.lax.scan(learn_from, learner, (*decisions, *targets))
    return learner, state, now


def train(env, updates, seed):
    """Yields the layers after each update."""
    state, step = env.reset(seed=seed * GAMES)
    now, key, layers = flat(step.observation), jax.random.key(seed), []
    for shape in itertools.pairwise([now[0].shape[1], 64, 64, now[1].shape[1] + 1]):
        key, drawing = jax.random.split(key)
        scale = 0.01 if len(layers) == 2 else shape[0] ** -0.5
        layers.append((scale * jax.random.normal(drawing, shape), jnp.zeros(shape[1])))
    zeros = jax.tree.map(jnp.zeros_like, layers)
    learner, compiled = (layers, zeros, zeros, jnp.ones(())), jax.jit(iterate, static_argnums=0)
    for done, acting in enumerate(jax.random.split(key, updates)):
        learner, state, now = compiled(
            env, learner, state, now, acting, RATE * (1 - done / updates)
        )
        yield learner[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--obs", default="centered", choices=["centered", "vector"])
    parser.add_argument("--out", default="cell_agent.safetensors")
    parser.add_argument(
        "--settings", type=json.loads, default={}, help="the environment's, as JSON"
    )
    arguments = parser.parse_args()
    settings = arguments.settings | {"obs": arguments.obs}
    env = leprechaun.jax.make("leprechaun/Cell-v1", num_envs=GAMES, **settings)
    for layers in train(env, max(1, arguments.steps // (GAMES * STEPS)), arguments.seed):
        *trunk, (weights, biases) = layers

    # The file is a player wherever a strategy's name is: `opponents=[path]` seats it in a batch.
    learn.export([*trunk, (weights[:, :-1], biases[:-1])], arguments.out, "cell", obs=arguments.obs)
    entrants = [arguments.out, "greedy", "greedy", "greedy"]
    standings = arena.tournament("cell", entrants, maps="generated:test", seeds=500, progress=False)
    print(standings)
    print(f"won {standings[arguments.out].win_rate.value:.2f}")
