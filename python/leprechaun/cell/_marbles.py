from operator import index


def suggested_marbles(side: int, leprechauns: int) -> int:
    """Starting marbles with which games are neither lost to the map nor decided by luck.

    The law was fitted to four players on mixed maps, with sides from 5 to 15 and from 3 to 16
    leprechauns. `notebooks/5-marbles.ipynb` derives it, and checks it on other settings.
    """
    side, leprechauns = index(side), index(leprechauns)
    if not 2 <= side <= 256:
        raise ValueError(f"side must be from 2 to 256, not {side}")
    most = 3 * side * (side - 1)
    if not 1 <= leprechauns <= most:
        raise ValueError(
            f"leprechauns must be from 1 to {most} with side {side}, not {leprechauns}"
        )
    marbles: float = 5 * side**0.91 * leprechauns**-0.58
    return max(1, round(marbles))
