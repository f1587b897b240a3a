"""The viewer in the output of a real JupyterLab."""

import json
import os
import socket
import subprocess
import sys

import pytest

pytestmark = pytest.mark.extras
CELLS = [
    "from leprechaun import Replay, cell, pacs\n"
    "Replay.of(cell.play('pond', ['greedy'] * 2, seed=0).game, ['</iframe><b>', '$x$'])",
    "pacs.play(seed=0, max_turns=3).replay",
]


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook on a server of our own."""
    import nbformat

    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    (tmp_path / "viewer.ipynb").write_text(
        json.dumps(nbformat.v4.new_notebook(cells=cells, metadata=kernel)), encoding="utf-8"
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [
        f"--port={port}",
        "--ip=127.0.0.1",
        "--allow-root",
        "--no-browser",
        "--expose-app-in-browser",
        "--IdentityProvider.token=test",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    folders = {
        f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")
    }
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=tmp_path,
        env=os.environ | folders,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert any("is running at" in line for line in server.stderr)
            yield f"http://127.0.0.1:{port}/lab/tree/viewer.ipynb?token=test"
        finally:
            server.terminate()
            server.communicate()


def test_two_viewers_in_one_notebook_keep_apart(chromium, lab):
    page = chromium.new_page(viewport={"width": 1280, "height": 1800})
    page.set_default_timeout(90_000)
    page.goto(lab)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    first, second = (page.frame_locator(".jp-OutputArea iframe").nth(index) for index in range(2))
    second.locator("#last").click()
    first.locator("#next").click()
    page.keyboard.press("ArrowRight")
    clocks = [frame.locator("#clock").inner_text() for frame in (first, second)]
    assert clocks == ["Turn 2 of 100", "Turn 3 of 3"]
    assert first.locator(".row .name").all_inner_texts() == ["</iframe><b>", "$x$"]
    assert first.locator("#board").bounding_box()["height"] > 300
    page.close()
