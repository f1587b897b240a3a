"""Real browsers, found on PATH."""

import shutil

import pytest

SIZES = {"desktop": {"width": 1280, "height": 720}, "phone": {"width": 390, "height": 720}}


@pytest.fixture(scope="package")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def chromium(playwright):
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-quic", "--disable-gpu"]
    )


@pytest.fixture(scope="package")
def firefox(playwright):
    # This channel drives Mozilla's own build, through WebDriver BiDi.
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=path)


@pytest.fixture(params=["chromium-desktop", "chromium-phone", "firefox-desktop"])
def visit(request, tmp_path):
    """Opens HTML, and afterwards checks that it made no error, dialog or request."""
    browser, size = request.param.split("-")
    page = request.getfixturevalue(browser).new_page(viewport=SIZES[size])
    incidents, path = [], tmp_path / "page.html"
    page.on(
        "console",
        # Chromium remarks on the tests' own reading of pixels.
        lambda said: (
            said.type in ("error", "warning")
            and "getImageData" not in said.text
            and incidents.append(said.text)
        ),
    )
    page.on("pageerror", lambda error: incidents.append(error))
    page.on("dialog", lambda dialog: incidents.append(dialog.message) or dialog.dismiss())
    page.on(
        "request",
        lambda sent: sent.url not in (path.as_uri(), "data:,") and incidents.append(sent.url),
    )

    def visit(html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert incidents == []
