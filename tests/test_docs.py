"""Every code block of the README and the manual runs, page by page, from another folder."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest
from helpers import run_cli, serving

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NEEDS_EXTRAS = r"leprechaun (train|serve)|learn\.train|import torch|sb3|openai"
LOCAL_SERVER = "http://localhost:8000/v1"
STUDENT = "def move(view): return view.legal_moves().argmax()"
SHORT_TRAINING = ["--steps", "32768", "--eval-games", "4"]


def blocks(page, language=None):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text(encoding="utf-8"), re.S | re.M)
    return [code for kind, code in found if language in (None, kind)]


def pages_with(language):
    def marks(page):
        return [pytest.mark.extras] * bool(re.search(NEEDS_EXTRAS, "".join(blocks(page, language))))

    pages = [page for page in PAGES if blocks(page, language)]
    return [pytest.param(page, id=page.name, marks=marks(page)) for page in pages]


def test_no_block_is_of_an_untested_kind():
    for page in PAGES:
        assert len(blocks(page)) == sum(len(blocks(page, k)) for k in ("python", "sh", "rust")), (
            page
        )


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_blocks_run(page, tmp_path, chat_server):
    script, code = tmp_path / "page.py", "\n".join(blocks(page, "python"))
    script.write_text(code.replace(LOCAL_SERVER, chat_server.address), encoding="utf-8")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run(page, tmp_path, chat_server):
    (tmp_path / "my_file.py").write_text("".join(blocks(page, "python")[:1]), encoding="utf-8")
    (tmp_path / "handed_in").mkdir()
    for name in "abcd":
        (tmp_path / f"handed_in/{name}.py").write_text(STUDENT, encoding="utf-8")
    for line in (
        "".join(blocks(page, "sh"))
        .replace("--games 2000", "--games 20")
        .replace("\\\n", "")
        .splitlines()
    ):
        program, *words = shlex.split(
            line.replace(LOCAL_SERVER, chat_server.address), comments=True
        )
        if program == "make":  # these run the tests, so they cannot be run from one
            assert f"make {words[0]}" in (ROOT / ".ci/run").read_text(encoding="utf-8").splitlines()
            continue
        assert program == "leprechaun"
        if words[0] == "serve":
            with serving(*words[1:], cwd=tmp_path) as (_, address), urlopen(address) as welcome:
                assert b"Start a game" in welcome.read()
            continue
        if words[0] == "train":
            words = re.sub(r" --(minutes|steps) \S+", "", shlex.join(words))
            words = shlex.split(words) + SHORT_TRAINING
        done = run_cli(*words, cwd=tmp_path)
        assert done.returncode == 0, (line, done.stderr)


@pytest.mark.parametrize("page", pages_with("rust"))
def test_rust_blocks_are_compiled_files(page):
    sources = {path.read_text(encoding="utf-8") for path in ROOT.glob("src/**/*.rs")}
    assert set(blocks(page, "rust")) <= sources
