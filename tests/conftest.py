import os
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--refresh-golden", action="store_true", help="rewrite tests/golden")


@pytest.fixture(scope="session")
def class_2012():
    """The folder with the class's maps and games, which are not ours to ship."""
    if "LEPRECHAUN_CLASS_2012" not in os.environ:
        pytest.skip("set LEPRECHAUN_CLASS_2012 to the folder of the class's data")
    return Path(os.environ["LEPRECHAUN_CLASS_2012"])
