"""The README's pictures: `make pictures`."""

from pathlib import Path

from leprechaun import cell, pacs, viewer

replays = {
    "cell": (cell.play("pinwheel", ["search", "planner", "learned", "greedy"], seed=2).replay, 20),
    "pacs": (pacs.play("orchard", "tactician", "tactician", seed=2).replay, 60),
}
for name, (replay, turn) in replays.items():
    viewer.to_image(replay.game_at(turn), replay.players).quantize(200).save(
        Path(__file__).with_name(f"{name}.png")
    )
