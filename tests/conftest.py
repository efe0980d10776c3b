import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded and quick. No deadline, because a test's first example may compile a kernel.
settings.register_profile(
    "sie", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("sie")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora."""
    if not os.environ.get("SIE_CORPORA"):
        pytest.skip("needs the real corpora: set SIE_CORPORA to a folder of {corpus}/{file}")
    return Path(os.environ["SIE_CORPORA"]).resolve()


@pytest.fixture(scope="session")
def demo():
    """The demo corpus's folder."""
    return Path(__file__).parents[1] / "resources" / "demo"


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium. Naming the driver keeps Selenium from downloading one."""
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium or not (driver := shutil.which("chromedriver")):
        pytest.skip("needs a browser: install chromium and chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.add_argument("--headless")
    options.add_argument("--window-size=1200,900")
    options.add_argument("--disable-background-networking")
    if os.geteuid() == 0:  # Chromium's sandbox refuses to start as root.
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as window:
        yield window
