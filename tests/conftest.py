import os
from pathlib import Path

import pytest
from chat import ChatServer

# Gymnasium's checker tries every render mode, and "human" would open a real window.
os.environ["SDL_VIDEODRIVER"] = "dummy"


def pytest_addoption(parser):
    parser.addoption("--refresh-golden", action="store_true", help="rewrite tests/golden")
    parser.addoption("--screenshots", help="a folder for pictures of the pages that tests visit")


@pytest.fixture(scope="session")
def class_2012():
    """The folder with the class's maps and games, which are not ours to ship."""
    if "LEPRECHAUN_CLASS_2012" not in os.environ:
        pytest.skip("set LEPRECHAUN_CLASS_2012 to the folder of the class's data")
    return Path(os.environ["LEPRECHAUN_CLASS_2012"])


@pytest.fixture
def golden(request):
    def compare(name, lines):
        path, text = Path(__file__).parent / "golden" / name, "\n".join(lines) + "\n"
        if request.config.getoption("--refresh-golden"):
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8")

    return compare


@pytest.fixture
def chat_server(monkeypatch):
    """No test may reach any other server, whatever the environment names."""
    with ChatServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.address)
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        yield server
