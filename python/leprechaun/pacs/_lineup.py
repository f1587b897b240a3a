from typing import Any

from leprechaun._players.ensembles import Ensemble, assemble
from leprechaun._players.spec import name_of
from leprechaun.pacs._native import ROLES


class Lineup(Ensemble):
    """A team made of other players, by role. Each member plays its roles just as it would in a team of
    its own, and natively if it does there. As text, it is `DEFAULT+ROLE=PLAYER+messages=mute`.

    Args:
        default: Plays the roles that are not named.
        messages: `"mute"` drops what the team says, and `"scramble"` replaces it by seeded noise.
    """

    def __init__(
        self,
        default: Any,
        eater: Any = None,
        explorer: Any = None,
        hunter: Any = None,
        ghost: Any = None,
        messages: str | None = None,
    ) -> None:
        given = zip((*ROLES, "messages"), (eater, explorer, hunter, ghost, messages), strict=True)
        parts = {part: value for part, value in given if value is not None}
        super().__init__(**vars(assemble(ROLES, default, parts, name_of)))

    def __repr__(self) -> str:
        return f"<PACS lineup {self.name}>"
