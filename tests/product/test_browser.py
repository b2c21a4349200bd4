"""JupyterLab and the HTML report in a real headless Chromium. RUBYLAB_SCREENSHOTS names a folder for pictures."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

import notebooks
from support import RECORDED, needs, wait_until

pytestmark = needs("chromedriver")
QUIET = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def browser(tmp_path):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser") or ""
    for flag in [*QUIET, "--window-size=1300,1500", f"--user-data-dir={tmp_path / 'chromium'}"] + ["--no-sandbox"] * (
        os.geteuid() == 0
    ):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def jupyterlab(tmp_path):
    """Serves unrun copies, so that every output on the page is one that this test caused."""
    for name in ("learn/03-bytes-characters-coderange", "analyze/bring-your-own-results"):
        notebooks.write(
            notebooks.for_students(notebooks.read(notebooks.NOTEBOOKS / f"{name}.ipynb")),
            tmp_path / "root" / f"{name}.ipynb",
        )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    settings = tmp_path / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')
    flags = [
        f"--port={port}",
        "--ip=127.0.0.1",
        "--no-browser",
        "--allow-root",
        "--expose-app-in-browser",
        f"--IdentityProvider.token={token}",
    ]
    flags += [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    env = {
        "JUPYTERLAB_WORKSPACES_DIR": str(tmp_path / "spaces"),
        "JUPYTERLAB_SETTINGS_DIR": str(tmp_path / "settings"),
        "RUBYLAB_RUNS": str(tmp_path / "runs"),
    }
    log = tmp_path / "jupyter.log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *flags], cwd=tmp_path / "root", env=os.environ | env, stderr=output
        ) as server,
    ):
        try:
            wait_until(lambda: "is running at" in log.read_text())
            yield lambda name: f"http://127.0.0.1:{port}/doc/tree/{name}.ipynb?token={token}"
        finally:
            server.terminate()


def screenshot(browser, name):
    if folder := os.environ.get("RUBYLAB_SCREENSHOTS"):
        browser.save_screenshot(Path(folder) / f"{name}.png")


def wait_for(browser, condition):
    return WebDriverWait(browser, 120, ignored_exceptions=[StaleElementReferenceException]).until(lambda _: condition())


def outputs(browser):
    return browser.execute_script(
        "return [...document.querySelectorAll('.jp-OutputArea')].map(e => e.textContent).join()"
    )


def run_all(browser, url):
    browser.get(url)
    state = "return window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.connectionStatus"
    wait_for(browser, lambda: browser.execute_script(state) == "connected")
    browser.execute_script("jupyterapp.commands.execute('notebook:run-all-cells')")


def test_a_ruby_notebook_runs_and_draws(browser, jupyterlab):
    run_all(browser, jupyterlab("learn/03-bytes-characters-coderange"))
    wait_for(browser, lambda: outputs(browser).count("Not yet") == 2)
    assert (
        outputs(browser).count("Checked") == 4
        and len(browser.find_elements(By.CSS_SELECTOR, ".jp-RenderedSVG img")) == 2
    )
    screenshot(browser, "ruby-notebook")


def test_a_python_notebook_runs_and_its_widgets_answer(browser, jupyterlab):
    run_all(browser, jupyterlab("analyze/bring-your-own-results"))
    wait_for(browser, lambda: "Metric: time. Baseline: JSON.generate." in outputs(browser))
    baseline, metric = browser.find_elements(By.CSS_SELECTOR, ".widget-dropdown select")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", baseline)
    Select(baseline).select_by_visible_text("Oj")
    Select(metric).select_by_visible_text("allocations")
    wait_for(browser, lambda: "Metric: allocations. Baseline: Oj." in outputs(browser))
    screenshot(browser, "python-notebook")


def test_a_report_fits_a_phone_and_follows_dark_mode_but_prints_light(browser, lab):
    lab.command("report", RECORDED / "json-peers.json.gz", "-o", "report.html")
    browser.get((lab.folder / "report.html").as_uri())
    assert browser.execute_script("return [...document.images].filter(image => image.naturalWidth > 0).length") >= 3
    screenshot(browser, "report")

    def background(media):
        browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"media": media, "features": [{"name": "prefers-color-scheme", "value": "dark"}]},
        )
        screenshot(browser, f"report-dark-{media}")
        return browser.execute_script("return getComputedStyle(document.body).backgroundColor")

    assert (background("print"), background("screen")) == ("rgb(255, 255, 255)", "rgb(20, 24, 28)")
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride", {"width": 375, "height": 1400, "deviceScaleFactor": 1, "mobile": True}
    )
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 375
    screenshot(browser, "report-phone")
