"""Our own JSON files, edited by hand, load or are refused in plain words."""

import json
from pathlib import Path

import pytest
from leprechaun import arena
from leprechaun._runs.record import RUN, Run
from leprechaun.arena._compare import BASELINES

FILES = Path(__file__).parent / "released" / "files"
SOURCES = ["scores-v1.json", "run-v1/run.json", "run-v2/run.json"]
SOURCES.append(BASELINES / "pacs-v0" / "greedy.json")


def load(source, text, folder, encoding="utf-8"):
    (folder / RUN).write_text(text, encoding=encoding)
    return arena.Scores.load(folder / RUN) if RUN not in str(source) else Run.load(folder)


def edits(value):
    """The value with one part replaced or left out, in each place near its start."""
    yield from (None, "x", -1.5, [], {}, [None], {"x": None})
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(min(1, len(value))):
            shorter = value.copy()
            del shorter[key]
            yield shorter
            for part in edits(value[key]):
                edited = value.copy()
                edited[key] = part
                yield edited


@pytest.mark.parametrize("source", SOURCES)
def test_any_edit_loads_or_names_the_file(source, tmp_path):
    refusals = []
    for edited in edits(json.loads((FILES / source).read_bytes())):
        try:
            repr(load(source, json.dumps(edited), tmp_path))
        except ValueError as error:
            refusals.append(str(error))
    assert len(refusals) > 50
    assert all(each.startswith(f"{tmp_path / RUN} does not ") for each in refusals)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editors_habits_change_nothing(source, encoding, tmp_path):
    text = (FILES / source).read_text(encoding="utf-8")
    saved = json.dumps(json.loads(text, parse_int=float), sort_keys=True, indent="\t")
    assert load(source, saved.replace("\n", "\r\n"), tmp_path, encoding) == load(
        source, text, tmp_path
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"steps": "many"}, r"Expected `int`, got `str` - at `\$.steps`"),
        ({"sead": 1}, "did you mean 'seed'"),
        ({"seed": -1}, "seed must be 0 or more"),
        ({"version": 99, "steps": "many"}, "upgrade"),
    ],
)
def test_a_refusal_names_the_field(change, words, tmp_path):
    fields = json.loads((FILES / SOURCES[2]).read_bytes()) | change
    with pytest.raises(ValueError, match=words):
        load(SOURCES[2], json.dumps(fields), tmp_path)
