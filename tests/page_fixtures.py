"""Chromium on the real application, for the page's tests."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from test_server_support import serving


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a bot's page. A script error, a breach of the policy or a request elsewhere fails the test."""
    faults = []
    with ExitStack() as stack:

        def visit(bot, api_key=None, source=None, **screen):
            url = stack.enter_context(serving(bot, api_key=api_key, source=source)).url
            page = stack.enter_context(browser.new_context(locale="en-GB", **screen)).new_page()
            own = (url, f"blob:{url}")
            page.on("pageerror", faults.append)
            page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
            page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
            page.goto(url)
            if not api_key:
                expect(page.locator("#size")).not_to_be_empty()
            return page

        yield visit
    assert not faults
