"""Trades as people and models name them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from leprechaun.cell._native import View


def trade_to(view: View, wanted: Sequence[int]) -> tuple[Any, Any]:
    """The trade that leads to this sack, or a `ValueError` if the offer does not pay for it."""
    change = np.array(wanted) - view.sack
    trade, nothing = (np.maximum(-change, 0), np.maximum(change, 0)), ([0] * 6, [0] * 6)
    # The rules judge it, in an imagined game.
    game = view.imagine(0, calibrated=False)
    game.trade({player: trade if player == view.player else nothing for player in game.offers})
    if game.status[view.player] == "disqualified":
        excess = change @ np.asarray(view.rates)
        raise ValueError(f"that is worth {excess:.3g} more than your sack")
    return trade
