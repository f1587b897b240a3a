"""Gives each fuzz target some valid inputs to start from."""

from pathlib import Path

from leprechaun import cell, pacs

hive = cell.play("hive", ["greedy", "planner"], max_turns=4, seed=0)
yard = pacs.play("generated:width=3:height=3", max_turns=2, seed=0)
games = [*list(hive.replay.positions())[:4], *list(yard.replay.positions())[::15]]
corpus = {
    "map": [cell.Map.load("hive").to_text().encode(code) for code in ("utf-8", "utf-16")],
    "maze": [yard.game.maze.to_text().encode()],
    "replay": [result.replay.to_json().encode() for result in (hive, yard)],
    "pickle": [thing.__reduce__()[1][0] for thing in (*games, games[-1].view("white_eater"))],
}
for target, inputs in corpus.items():
    folder = Path(__file__).parent / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for index, content in enumerate(inputs):
        (folder / f"seed-{index}").write_bytes(content)
