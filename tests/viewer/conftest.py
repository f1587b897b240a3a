"""Real browsers, found on PATH."""

import shutil

import pytest

SIZES = {"desktop": {"width": 1280, "height": 720}, "phone": {"width": 390, "height": 720}}
TOUCH = {"desktop": {}, "phone": {"has_touch": True}}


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
def tab(request):
    """A page, which must make no error."""
    browser, size = request.param.split("-")
    page = request.getfixturevalue(browser).new_page(viewport=SIZES[size], **TOUCH[size])
    errors = []
    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.is_phone = size == "phone"
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def visit(tab, tmp_path):
    """Opens HTML, and afterwards checks that it made no warning, dialog or request."""
    incidents, path = [], tmp_path / "page.html"
    tab.on(
        "console",
        # Chromium remarks on the tests' own reading of pixels.
        lambda said: (
            said.type in ("error", "warning")
            and "getImageData" not in said.text
            and incidents.append(said.text)
        ),
    )
    tab.on("dialog", lambda dialog: incidents.append(dialog.message) or dialog.dismiss())
    tab.on(
        "request",
        lambda sent: sent.url not in (path.as_uri(), "data:,") and incidents.append(sent.url),
    )

    def visit(html):
        path.write_text(html, encoding="utf-8")
        tab.goto(path.as_uri())
        return tab

    yield visit
    assert incidents == []


@pytest.fixture
def photograph(tab, request):
    """With `--screenshots FOLDER`, it saves what the page shows, for a person to look at."""

    def save(name):
        if folder := request.config.getoption("--screenshots"):
            tab.screenshot(path=f"{folder}/{name}-{request.node.callspec.params['tab']}.png")

    return save
