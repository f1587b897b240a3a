"""`Policy` opponents inside the batch."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from helpers import assert_same, legal_actions, pick
from leprechaun import OneOf, arena, cell, pacs
from modes import CELL, PACS


def by_content(sizes):
    """A policy that depends on all of its observation, and on nothing else."""

    def act(observations):
        masks = observations["action_mask"]
        salt = sum(
            abs(values).reshape(len(masks), -1).astype(float).sum(axis=1)
            for values in observations.values()
        )
        merit = masks * (1 + (salt[:, None] * 977 + np.arange(masks.shape[1]) * 31).round() % 13)
        actions = np.stack(
            [part.argmax(axis=1) for part in np.split(merit, np.cumsum(sizes)[:-1], axis=1)], axis=1
        )
        return actions if len(sizes) > 1 else actions[:, 0]

    return act


class OneByOne:
    """Plays a policy as a plain agent."""

    def __init__(self, policy):
        self.move = policy.move
        if hasattr(policy, "trade"):
            self.trade = policy.trade


SEATS = [
    (CELL, lambda player: {"opponents": [player, "greedy", player]}, cell, {"obs": "vector"}, [6]),
    (
        CELL,
        lambda player: {"opponents": [player] * 2, "trade": "portfolio"},
        cell,
        {"trader": "planner"},
        [6],
    ),
    (
        CELL,
        lambda player: {"opponents": [OneOf([player, None])] * 3},
        cell,
        {"obs": "entities", "trade": "reserves"},
        [6] + [16] * 6,
    ),
    (
        PACS,
        lambda player: {"opponent": player},
        pacs,
        {"obs": "window", "talk": True},
        [9, 95, 95, 95],
    ),
    (
        PACS,
        lambda player: {"opponent": player, "teammates": player, "control": "ghost"},
        pacs,
        {"obs": "vector"},
        [9],
    ),
]
each_seating = pytest.mark.parametrize(("env_id", "seat", "module", "modes", "sizes"), SEATS)


def make(env_id, games, **settings):
    small = (
        {"map": "hive", "max_turns": 9} if env_id == CELL else {"maze": "courtyard", "max_turns": 2}
    )
    return gymnasium.make_vec(env_id, games, **small | settings)


def step(envs, seed):
    return envs.step(
        legal_actions(envs.single_action_space, envs.action_masks(), np.random.default_rng(seed))
    )


@each_seating
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_policy_plays_as_if_it_were_asked_view_by_view(env_id, seat, module, modes, sizes, mode):
    policy = module.Policy(by_content(sizes), **modes)
    both = [
        make(env_id, 7, num_threads=2, autoreset_mode=mode, info="full", **seat(player))
        for player in (policy, OneByOne(policy))
    ]
    assert [envs.num_threads for envs in both] == [2, 1]
    assert_same(*(envs.reset(seed=0) for envs in both))
    for seed in range(45):
        assert_same(*(step(envs, seed) for envs in both))


def test_one_call_serves_all_seats_and_games_and_nothing_is_copied():
    class Network:
        rows = []  # noqa: RUF012

        def __call__(self, observations):
            self.rows.append(len(observations["observation"]))
            return observations["action_mask"].argmax(axis=1)

        def __deepcopy__(self, memo):
            raise AssertionError("copied")

    envs = make(CELL, 50, opponents=[cell.Policy(Network())] * 3)
    envs.reset(seed=0)
    step(copy.deepcopy(envs), 0)
    assert Network.rows == [150]
    Network.rows.clear()
    arena.tournament(
        "cell", [cell.Policy(Network())], players=3, seeds=16, threads=1, progress=False
    )
    assert max(Network.rows) == 6


@each_seating
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_policy_that_raises_moves_no_game(env_id, seat, module, modes, sizes, mode):
    calls_left = [np.inf]

    def fragile(observations):
        calls_left[0] -= 1
        if calls_left[0] < 0:
            raise KeyError("oops")
        return by_content(sizes)(observations)

    both = [
        make(
            env_id,
            5,
            copy=False,
            record=True,
            autoreset_mode=mode,
            **seat(module.Policy(function, **modes)),
        )
        for function in (fragile, by_content(sizes))
    ]
    held, failures = [envs.reset(seed=0) for envs in both], 0
    for seed in range(40):
        before = copy.deepcopy(held[0]), [both[0].replay(game).to_json() for game in range(5)]
        for allowed in (0, 1, 3, np.inf):
            calls_left[0] = allowed
            try:
                held[0] = step(both[0], seed)
                break
            except KeyError:
                failures += 1
                assert_same(
                    (held[0], [both[0].replay(game).to_json() for game in range(5)]), before
                )
        assert_same(held[0], step(both[1], seed))
    assert failures > 10


def test_buffers_agree_when_a_pacs_opponent_speaks_twice():
    class Talkative:
        def move(self, view):
            return view.legal_actions().argmax(), "hi!"

    envs = make(
        PACS, 4, copy=False, opponent=OneOf([Talkative(), "random"]), max_turns=50, obs="vector"
    )
    seed = next(seed for seed in range(999) if not fails(lambda seed=seed: envs.reset(seed=seed)))
    observations, before = envs.reset(seed=seed)[0], None
    while before is None or not fails(lambda: step(envs, 0)):
        before = copy.deepcopy(observations)
    assert_same(observations, before)


def fails(call):
    try:
        call()
    except ValueError as error:
        return "already sent" in str(error)
    return False


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda rows: np.zeros(rows + 1, int), r"mine must return whole numbers of shape \(6,\)"),
        (lambda rows: np.zeros(rows), "not float64"),
        (lambda rows: np.full(rows, 6), "mine, as player 1 of game 0"),
    ],
)
def test_a_wrong_answer_is_named_and_changes_nothing(answer, words):
    def mine(observations):
        return answer(len(observations["action_mask"]))

    envs = make(CELL, 3, opponents=[cell.Policy(mine)] * 2)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match=words):
        step(envs, 0)
    assert [envs.game(game).turn for game in range(3)] == [0] * 3


class Recurrent:
    """Its choice depends on its memory and on its seed."""

    def __init__(self):
        self.memory = np.zeros(100_000, np.int64)

    def __call__(self, observations, context):
        assert len(set(context.slot)) == len(context["slot"])
        self.memory[context.slot] = (
            np.where(context.first, 0, self.memory[context.slot]) + context.seed % 7
        )
        rows = zip(observations["action_mask"], self.memory[context.slot], strict=True)
        return np.array([pick(mask, np.random.default_rng(memory)) for mask, memory in rows])


@pytest.mark.parametrize(
    ("env_id", "module", "name"), [(CELL, cell, "opponents"), (PACS, pacs, "opponent")]
)
def test_a_policy_with_memory_plays_alike_in_every_form(env_id, module, name):
    policy = module.Policy(Recurrent(), context=True, obs="vector")
    settings = {name: [policy] * 2 if module is cell else policy, "max_turns": 3}
    both = [gymnasium.make_vec(env_id, 3, mode, **settings) for mode in (None, "sync")]
    assert_same(*(envs.reset(seed=0) for envs in both))
    for seed in range(70):
        actions = pick(both[0].action_masks(), np.random.default_rng(seed))
        assert_same(*(envs.step(actions) for envs in both))

    standings = arena.tournament(
        module.__name__.split(".")[1],
        {"it": policy, "greedy": "greedy"},
        seeds=20,
        settings={"max_turns": 6},
        progress=False,
    )
    *_, replayed = standings.replay(2).positions()
    played = (
        cell.play("meadow", [policy, "greedy"], max_turns=6, seed=1)
        if module is cell
        else pacs.play("orchard", policy, max_turns=6, seed=1)
    )
    assert replayed.key() == played.game.key()
    with pytest.raises(ValueError, match="does not tell which game"):
        policy.move(played.game.view(0 if module is cell else "white_eater"))


def first_legal(observations):
    return observations["action_mask"].argmax(axis=1)


def test_a_pickled_batch_keeps_its_policy():
    envs = make(CELL, 4, opponents=[cell.Policy(first_legal)])
    envs.reset(seed=0)
    twin = pickle.loads(pickle.dumps(envs))
    assert_same(step(twin, 0), step(envs, 0))


@each_seating
def test_a_policy_that_writes_to_reused_arrays_spoils_no_step(env_id, seat, module, modes, sizes):
    held = []

    def scribble(observations):
        for array in held:
            array.fill(1)
        return by_content(sizes)(observations)

    reusing, copying = (
        make(env_id, 40, copy=copies, **seat(module.Policy(function, **modes)))
        for copies, function in [(False, scribble), (True, by_content(sizes))]
    )
    shown = reusing.reset(seed=0)[0]
    assert_same(shown, copying.reset(seed=0)[0])
    for seed in range(20):
        held[:] = shown.values()
        result = step(reusing, seed)
        assert_same(result, step(copying, seed))
        shown = result[0]


def test_a_choice_of_weight_zero_keeps_the_threads():
    agent = OneByOne(cell.Policy(by_content([6])))
    threads = [
        make(CELL, 8, opponents=[OneOf(["greedy", agent], [1, weight])], num_threads=2).num_threads
        for weight in (0, 1)
    ]
    assert threads == [2, 1]
