import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Imports a heavy library, or says which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        message = f'this needs {error.name}: pip install "leprechaun-gym[{extra}]"'
        raise ModuleNotFoundError(message, name=error.name) from error
