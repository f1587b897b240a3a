"""Settings as JSON holds them."""

import os
from typing import Any

import numpy as np

from leprechaun._players.ensembles import Ensemble, is_text
from leprechaun._players.kinds import name_of

NOT_STORED = "python_object"


def stored(value: Any) -> Any:
    """The `default` of `json.dumps`. Of an object, only the name is kept."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Ensemble) and is_text(value):
        return value.name
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return {NOT_STORED: name_of(value)}
