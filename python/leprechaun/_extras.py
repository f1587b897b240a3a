import importlib
import platform
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Imports a heavy library, or says which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        message = f'this needs {error.name}: pip install "leprechaun-gym[{extra}]"'
        raise ModuleNotFoundError(message, name=error.name) from error


def require_pettingzoo() -> None:
    """PettingZoo is installed with this package, except on a Python that PettingZoo does not allow."""
    try:
        importlib.import_module("pettingzoo")
    except ModuleNotFoundError as error:
        if error.name != "pettingzoo":
            raise
        raise ModuleNotFoundError(
            "this needs pettingzoo. leprechaun-gym installs it only up to Python 3.14, since "
            f"PettingZoo 1.25 to 1.28 allow no later one, and this is Python {platform.python_version()}. "
            'Use an earlier Python, or try: pip install "pettingzoo>=1.25". '
            "The Gymnasium environments and parallel_vector_env work without it",
            name=error.name,
        ) from error
