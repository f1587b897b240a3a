"""A replay as the data of its page. All that needs a rule is worked out here, and the page only draws."""

from typing import Any

from leprechaun._replay import Replay
from leprechaun.cell._native import COLORS, Game


def data(replay: Replay) -> dict[str, Any]:
    frames: list[dict[str, Any]] = []
    arrival: Game | None = None
    for game in replay.positions():
        if game.phase == "trade":
            arrival = game
            continue
        offers = arrival.offers if arrival else {}
        moved = (arrival or game).positions.tolist()
        leprechauns = game.leprechauns.tolist()
        events = game.events + (arrival.events if arrival else [])
        frames.append(
            {
                "positions": game.positions.tolist(),
                "moved": moved,
                "leprechauns": leprechauns,
                "sacks": game.sacks.tolist(),
                "status": game.status,
                "ranks": game.ranks(),
                "trades": [
                    {
                        "player": player,
                        "rates": rates.round(2).tolist(),
                        "change": (game.sacks - arrival.sacks)[player].tolist(),
                    }
                    for player, rates in offers.items()
                    if arrival
                ],
                "collisions": sorted(
                    {tuple(event["position"]) for event in events if event["kind"] == "collided"}
                ),
            }
        )
        arrival = None
    return {
        "colors": game.map.colors.tolist(),
        "colorNames": COLORS,
        "goal": game.goal,
        "maxTurns": game.max_turns,
        "frames": frames,
    }
