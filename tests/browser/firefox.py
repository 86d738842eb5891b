"""The system's Firefox, which Playwright cannot drive, through Marionette and behind the same few calls."""

import os
import shutil
from contextlib import contextmanager

from marionette_driver import By
from marionette_driver.marionette import Marionette

PREFERENCES = {"full-screen-api.warning.timeout": 0, "intl.accept_languages": "en"}


def executable():
    found = filter(None, map(shutil.which, ("firefox-esr", "firefox")))
    return os.environ.get("SALITRACE_FIREFOX") or next(found, None)


class Page:
    def __init__(self, driver, base_url):
        self.driver, self.base_url, self.mouse = driver, base_url, self

    def goto(self, path):
        self.driver.navigate(self.base_url + path)

    def evaluate(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0])", [argument], sandbox=None)

    def click(self, selector):
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def move(self, x, y):
        self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).pointer_move(
            x, y
        ).perform()


@contextmanager
def open_page(base_url, folder, port):
    options = {"gecko_log": str(folder / "firefox.log"), "workspace": str(folder), "prefs": PREFERENCES}
    driver = Marionette(bin=executable(), headless=True, port=port, **options)
    try:
        driver.start_session()
        yield Page(driver, base_url)
    finally:
        driver.instance.close(clean=True)
        driver.cleanup()
