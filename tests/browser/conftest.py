"""Real browsers. A test that takes `page` fails if a script on any of its pages throws."""

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import launch

# Generous, because a test that passes never waits this long.
PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop running in this thread, in which Django would refuse to query.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield launch(playwright)
        connections.close_all()  # those opened under the loop are out of reach once it stops


@pytest.fixture
def new_page(browser, live_server, transactional_db):
    """Opens a page in a fresh profile. Takes the options of Playwright's `new_context`."""
    contexts, errors = [], []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_page(**options):
        defaults = {"base_url": live_server.url, "viewport": {"width": 1280, "height": 720}, "locale": "en"}
        context = browser.new_context(**defaults | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda failure: errors.append(failure.error.stack or failure.error.message))
        context.on("console", note_violation)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(new_page):
    return new_page()
