"""JupyterLab and the HTML report in a real headless Chromium. RUBYLAB_SCREENSHOTS names a folder for pictures."""

import base64
import io
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

import notebooks
import website
from support import RECORDED, needs, wait_until

pytestmark = needs("chromedriver")
PHONE, PHONE_HEIGHT = 390, 844
QUIET = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Unlike the menu's command, this does not ask whether to save.
CLOSE_ALL = "[...(window.jupyterapp?.shell.widgets('main') ?? [])].forEach(widget => widget.dispose())"
IN_BACKGROUND = ["sh", "-c", 'trap "" INT; exec "$@"', "sh"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("browser")


@pytest.fixture
def browser(chromium):
    yield chromium
    chromium.execute_script(CLOSE_ALL)
    chromium.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    chromium.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "", "features": []})
    # Reading the log empties it.
    chromium.get_log("browser")


@pytest.fixture(scope="module")
def chromium(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser") or ""
    # The sandbox is not to be had in a container, and the pages are our own.
    for flag in [*QUIET, "--no-sandbox", "--window-size=1300,1500", f"--user-data-dir={folder / 'chromium'}"]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture(scope="module")
def lab_address(folder):
    """Serves unrun copies, so that every output on the page is one that this test caused.

    It starts as a shell's background job does, with SIGINT ignored, and without the environment on PATH.
    """
    for name in ("learn/03-bytes-characters-coderange", "analyze/bring-your-own-results"):
        notebooks.write(
            notebooks.for_students(notebooks.read(notebooks.NOTEBOOKS / f"{name}.ipynb")),
            folder / "root" / f"{name}.ipynb",
        )
    (folder / "root/manual.md").write_text("# A manual\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    settings = folder / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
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
        "--LanguageServerManager.autodetect=False",
    ]
    env = {
        "JUPYTERLAB_WORKSPACES_DIR": str(folder / "spaces"),
        "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"),
        "RUBYLAB_RUNS": str(folder / "runs"),
        "PATH": os.defpath,
        "SHELL": "/bin/sh",
    }

    log = folder / "jupyter.log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            [*IN_BACKGROUND, sys.executable, "-m", "jupyterlab", *flags],
            cwd=folder / "root",
            env=os.environ | env,
            stderr=output,
        ) as server,
    ):
        try:
            wait_until(lambda: "is running at" in log.read_text())
            yield f"http://127.0.0.1:{port}/lab?token={token}"
        finally:
            server.terminate()


@pytest.fixture
def jupyterlab(browser, lab_address):
    """Shows JupyterLab's launcher. Loading the page takes seconds, so it stays from one test to the next."""
    if not browser.execute_script("return Boolean(window.jupyterapp)"):
        browser.get(f"{lab_address}&reset")
    wait_for(browser, lambda: browser.find_elements(By.CSS_SELECTOR, ".jp-LauncherCard"))


def launch(browser, title):
    wait_for(browser, lambda: browser.find_elements(By.CSS_SELECTOR, f".jp-LauncherCard[title*='{title}']"))[0].click()


def screenshot(browser, name):
    if folder := os.environ.get("RUBYLAB_SCREENSHOTS"):
        browser.save_screenshot(Path(folder) / f"{name}.png")


def wait_for(browser, condition):
    wait = WebDriverWait(browser, 120, poll_frequency=0.4, ignored_exceptions=[StaleElementReferenceException])
    try:
        return wait.until(lambda _: condition())
    except TimeoutException:
        screenshot(browser, "gave-up")
        pytest.fail(f"gave up waiting. The outputs end with: {outputs(browser)[-3000:]}")


def outputs(browser):
    return browser.execute_script(
        "return [...document.querySelectorAll('.jp-OutputArea')].map(e => e.textContent).join()"
    )


def do(browser, command, **arguments):
    browser.execute_script("jupyterapp.commands.execute(arguments[0], arguments[1])", command, arguments)


def wait_for_kernel(browser):
    state = "return window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.connectionStatus"
    wait_for(browser, lambda: browser.execute_script(state) == "connected")


def run_all(browser, name):
    do(browser, "docmanager:open", path=f"{name}.ipynb")
    wait_for_kernel(browser)
    do(browser, "notebook:run-all-cells")


def run_cell(browser, code):
    script = "jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(arguments[0])"
    browser.execute_script(script, code)
    do(browser, "notebook:run-cell-and-insert-below")


def as_phone(browser):
    metrics = {"width": PHONE, "height": 1400, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def control(browser, title, tag="select"):
    path = f"//label[normalize-space()='{title}']/following-sibling::{tag}"
    element = browser.find_element(By.XPATH, path)
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element


def wait_until_idle(browser):
    status = "return jupyterapp.shell.currentWidget.sessionContext.session.kernel.status"
    wait_for(browser, lambda: browser.execute_script(status) == "idle")


def press(browser, text):
    # While figures still arrive above it, a button moves away from under the click.
    wait_until_idle(browser)
    element = browser.find_element(
        By.XPATH, f"//*[contains(@class, 'jp-OutputArea')]//*[starts-with(text(), '{text}')]"
    )
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    element.click()


def zoom_and_search(browser, name):
    """In the last flame graph of the page, which must have a box of that name that is not the whole width."""
    graph = browser.find_elements(By.CSS_SELECTOR, ".rubylab-flame")[-1]
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", graph)
    box = max(graph.find_elements(By.XPATH, f".//div[text()='{name}']"), key=lambda each: each.size["width"])
    before = box.size["width"]
    box.click()
    assert before < box.size["width"] == pytest.approx(graph.size["width"], abs=1)
    graph.find_element(By.TAG_NAME, "button").click()
    assert box.size["width"] == before
    graph.find_element(By.TAG_NAME, "input").send_keys(name.upper())
    share = float(graph.find_element(By.TAG_NAME, "output").text.partition("%")[0])
    assert 100 * before / graph.size["width"] - 1 < share < 100


def test_a_pages_flame_graph_zooms_and_searches_and_a_name_stays_text(browser, lab):
    stacks = [[0, 1], [0, 2]]
    names = ["main", "slow", "</script><img src=x>$a$"]
    sampled = {
        "profiles": [{"samples": stacks, "weights": [3e6, 1e6]}],
        "shared": {"frames": [{"name": each} for each in names]},
    }
    own = {"notes": [], "profiles": [{"variant": "<b>a</b>", "frames": "ruby", "lines": []}]}
    assert (
        lab.command("profile", lab.write("p.json", json.dumps(sampled | {"name": "x", "rubylab": own}))).returncode == 0
    )
    browser.get((lab.folder / "p-profile/index.html").as_uri())
    zoom_and_search(browser, "slow")
    assert browser.find_element(By.TAG_NAME, "output").text == "75.0% of the time"
    assert names[2] in browser.find_element(By.CSS_SELECTOR, ".rubylab-flame").text
    assert not browser.find_elements(By.CSS_SELECTOR, "img, b") and browser.get_log("browser") == []


@pytest.mark.usefixtures("jupyterlab")
def test_a_new_ruby_notebook_goes_from_a_block_to_a_figure_and_can_be_stopped(browser):
    launch(browser, "Ruby")
    wait_for_kernel(browser)
    run_cell(browser, 'require "rubylab"\nOrder = Struct.new(:cents)\norders = Array.new(500) { Order.new(_1) }; nil')
    blocks = "sum: -> { orders.sum(&:cents) }, sort: -> { orders.sort_by(&:cents).sum(&:cents) }"
    run_cell(browser, f"puts 'said before'; result = Rubylab.compare({blocks}, budget: 1)")
    wait_for(browser, lambda: "Baseline: sum." in outputs(browser))
    assert "said before" in outputs(browser) and not browser.find_elements(By.CSS_SELECTOR, ".jp-OutputArea progress")
    assert "regressed" in outputs(browser) and browser.find_elements(By.CSS_SELECTOR, "img[alt='Forest plot']")

    blocks = "sum: -> { orders.sum(&:cents) }, map: -> { orders.map(&:cents).sum }"
    run_cell(browser, f"Rubylab.compare({blocks}, rounds: 2, budget: 0.1).why(seconds: 0.3)")
    wait_for(browser, lambda: "the bytes of sum" in outputs(browser) or "and sum none" in outputs(browser))
    browser.execute_script("document.querySelector('.jp-OutputArea details').open = true")
    zoom_and_search(browser, "Array#map")
    screenshot(browser, "why")

    run_cell(browser, 'Rubylab.study("long") { _1.benchmark("x", code: { a: "1 + 1", b: "2 * 1" }) }.run(budget: 600)')
    wait_for(browser, lambda: "round 1 of" in outputs(browser) or " left" in outputs(browser))
    do(browser, "notebook:interrupt-kernel")
    wait_for(browser, lambda: "Interrupted" in outputs(browser))
    run_cell(browser, '"still #{orders.size} orders"')
    wait_for(browser, lambda: "still 500 orders" in outputs(browser))
    screenshot(browser, "new-notebook")
    do(browser, "application:toggle-left-area")
    as_phone(browser)
    screenshot(browser, "new-notebook-phone")


def link_to(browser, name):
    path = f"//*[contains(@class, 'jp-OutputArea')]//a[contains(., '{name}')]"
    return wait_for(browser, lambda: browser.find_elements(By.XPATH, path))[-1]


def text_behind(browser, link):
    """It opens in a window of its own."""
    first = browser.current_window_handle
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", link)
    link.click()
    wait_for(browser, lambda: len(browser.window_handles) == 2)
    browser.switch_to.window(next(handle for handle in browser.window_handles if handle != first))
    text = wait_for(browser, lambda: browser.find_element(By.TAG_NAME, "body").text)
    browser.close()
    browser.switch_to.window(first)
    return text


@pytest.mark.parametrize(
    ("kernel", "writing"),
    [
        ("Ruby", 'Rubylab.report(["{runs}"], "{path}")'),
        ("Python 3 (ipykernel)", 'import rubylab; rubylab.write_report(rubylab.load("{runs}"), "{path}")'),
    ],
    ids=["ruby", "python"],
)
@pytest.mark.usefixtures("jupyterlab")
def test_the_link_to_a_report_works_for_any_path_and_the_manual_opens_rendered(browser, folder, kernel, writing):
    runs = folder / "runs.csv"
    runs.write_text("variant,value,unit\nred,1,s\nblue,2,s\n")
    launch(browser, kernel)
    wait_for_kernel(browser)
    run_cell(browser, writing.format(runs=runs, path=folder / "root/a folder/100% inside.html"))
    assert "blue" in text_behind(browser, link_to(browser, "inside.html"))
    run_cell(browser, writing.format(runs=runs, path=folder / "outside.md"))
    content = link_to(browser, "outside.md").get_attribute("href").partition("base64,")[2]
    assert base64.b64decode(content) == (folder / "outside.md").read_bytes()

    do(browser, "notebook:change-cell-to-markdown")
    run_cell(browser, "[the manual](manual.md)")
    wait_for(browser, lambda: browser.find_elements(By.LINK_TEXT, "the manual"))[0].click()
    wait_for(browser, lambda: browser.find_elements(By.CSS_SELECTOR, ".jp-MarkdownViewer h1"))


@pytest.mark.usefixtures("jupyterlab")
def test_the_command_works_in_the_labs_terminal(browser, folder):
    launch(browser, "terminal")
    state = "return jupyterapp.shell.currentWidget?.content?.session?.connectionStatus"
    wait_for(browser, lambda: browser.execute_script(state) == "connected")
    keys = wait_for(browser, lambda: browser.find_elements(By.CSS_SELECTOR, ".xterm-helper-textarea"))[0]
    keys.send_keys("rubylab --version > part; mv part version\n")
    wait_until((folder / "root/version").exists)
    assert (folder / "root/version").read_text().startswith("rubylab ")


# The least contrast of any feedback's first word with its ground, as WCAG defines it.
LEAST_CONTRAST = """
const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
  .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
  .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
const ground = element => getComputedStyle(element).backgroundColor.startsWith('rgba')
  ? ground(element.parentElement) : getComputedStyle(element).backgroundColor;
const pairs = [...document.querySelectorAll('.jp-OutputArea p > b')]
  .map(word => [light(getComputedStyle(word).color), light(ground(word))]);
return pairs.length && Math.min(...pairs.map(pair => Math.max(...pair) / Math.min(...pair)));
"""


@pytest.mark.usefixtures("jupyterlab")
def test_a_ruby_notebook_runs_and_draws(browser):
    run_all(browser, "learn/03-bytes-characters-coderange")
    wait_for(browser, lambda: outputs(browser).count("Not answered yet") == 3)
    assert (
        outputs(browser).count("Checked") == 6
        and len(browser.find_elements(By.CSS_SELECTOR, ".jp-OutputArea img")) == 2
    )
    screenshot(browser, "ruby-notebook")
    do(browser, "notebook:insert-cell-below")
    run_cell(browser, 'exercise(hint: "") { false }')
    wait_for(browser, lambda: "Not yet" in outputs(browser))
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        do(browser, "apputils:change-theme", theme=theme)
        wait_for(
            browser, lambda theme=theme: browser.execute_script("return document.body.dataset.jpThemeName") == theme
        )
        assert browser.execute_script(LEAST_CONTRAST) >= 4.5
        screenshot(browser, theme)


def upload(browser, path):
    # The button's file input is not on the page, and would open a dialog that a headless browser lacks.
    browser.execute_script("HTMLInputElement.prototype.click = function () { document.body.append(this) }")
    press(browser, "Add files")
    browser.find_element(By.CSS_SELECTOR, "body > input[type=file]").send_keys(str(path))


@pytest.mark.usefixtures("jupyterlab")
def test_the_widgets_answer_and_take_an_upload_to_a_report(browser, folder):
    run_all(browser, "analyze/bring-your-own-results")
    wait_for(browser, lambda: "Metric: time. Baseline: JSON.generate." in outputs(browser))
    wait_for(browser, lambda: "Write the report" in outputs(browser))
    Select(control(browser, "Baseline")).select_by_visible_text("Oj")
    Select(control(browser, "Metric")).select_by_visible_text("allocations")
    wait_for(browser, lambda: "Metric: allocations. Baseline: Oj." in outputs(browser))
    screenshot(browser, "python-notebook")

    table = folder / "timings.csv"
    table.write_text("build,took (ms)\n" + "".join(f"red,{10 + n / 10}\nblue,{30 - n / 10}\n" for n in range(5)))
    press(browser, "Upload")
    wait_for(browser, lambda: "nothing is chosen yet" in outputs(browser))
    upload(browser, table)
    wait_for(browser, lambda: "This table has build, took (ms)." in outputs(browser))
    Select(control(browser, "Variant column")).select_by_visible_text("build")
    Select(control(browser, "Value column")).select_by_visible_text("took (ms)")
    wait_for(browser, lambda: "Baseline: red." in outputs(browser))
    Select(control(browser, "Baseline")).select_by_visible_text("blue")
    wait_for(browser, lambda: "red is 2.92x faster than blue" in outputs(browser))
    press(browser, "Paths")
    wait_for(browser, lambda: "nothing is chosen yet" in outputs(browser))
    press(browser, "Upload")
    wait_for(browser, lambda: "red is 2.92x faster than blue" in outputs(browser))

    more = folder / "more.csv"
    more.write_text("build,took (ms)\n" + "".join(f"red,{20 + n / 5}\nblue,{60 - n / 5}\n" for n in range(5)))
    upload(browser, more)
    boxes = By.CSS_SELECTOR, ".widget-text input[placeholder^='its own labels']"
    wait_for(browser, lambda: len(browser.find_elements(*boxes)) == 2 and "Baseline: blue." in outputs(browser))
    for at, name in enumerate(["old", "new"]):
        wait_until_idle(browser)
        browser.find_elements(*boxes)[at].send_keys(f"{name}\n")
        wait_for(
            browser, lambda name=name: name in [each.text for each in Select(control(browser, "Baseline")).options]
        )
    wait_for(browser, lambda: "new is slower than old on both benchmarks" in outputs(browser))
    screenshot(browser, "upload")
    press(browser, "Write the report")
    wait_for(browser, lambda: "Wrote report.html" in outputs(browser))
    screenshot(browser, "upload-report")
    assert "new is slower than old" in text_behind(browser, link_to(browser, "report.html"))


def test_on_a_phone_the_sites_diagrams_can_be_enlarged_and_a_wide_table_has_a_shadow(browser, tmp_path):
    source = Path("notebooks/learn/03b-labels-and-bytes.ipynb")
    for each in (source, source.with_name("03-bytes-characters-coderange.ipynb")):
        website.write_page(Path(f"{each.stem[:3]}.html"), tmp_path, title="", body=website.render(each))
    website.write_style(tmp_path)
    as_phone(browser)
    browser.get((tmp_path / "03-.html").as_uri())
    picture = browser.find_element(By.CSS_SELECTOR, ".picture img")
    assert picture.size["width"] < PHONE
    picture.click()
    assert picture.size["width"] == picture.get_property("naturalWidth") > PHONE
    assert browser.execute_script("return document.documentElement.scrollWidth") <= PHONE
    screenshot(browser, "site-diagram")

    browser.get((tmp_path / "03b.html").as_uri())
    table = browser.execute_script("return [...document.querySelectorAll('table')].find(e => e.scrollWidth > 420)")
    pixels = Image.open(io.BytesIO(table.screenshot_as_png)).convert("L")
    assert pixels.getpixel((pixels.width - 2, 2)) < 200 < pixels.getpixel((2, 2))
    screenshot(browser, "site-table")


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
    as_phone(browser)
    wait_for(browser, lambda: browser.execute_script("return [...document.images].every(e => e.naturalWidth < 600)"))
    assert browser.execute_script("return document.documentElement.scrollWidth") <= PHONE
    boxes = browser.execute_script("return [...document.images].map(image => image.getBoundingClientRect().toJSON())")
    assert all(box["left"] >= 0 and box["right"] <= PHONE for box in boxes) and boxes[0]["top"] < 2 * PHONE_HEIGHT
    screenshot(browser, "report-phone")


# The widest that any text or picture reaches, whether two runs of text overlap, and the smallest scale of a picture.
LAYOUT = """
const boxes = [], range = document.createRange();
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (walker.nextNode()) {
  range.selectNodeContents(walker.currentNode);
  if (walker.currentNode.data.trim() && !walker.currentNode.parentElement.closest('.rubylab-flame'))
    boxes.push(...[...range.getClientRects()].filter(box => box.width > 1));
}
const meet = (a, b) => a.left < b.right - 2 && b.left < a.right - 2 && a.top < b.bottom - 4 && b.top < a.bottom - 4;
const overprints = boxes.some((a, at) => boxes.slice(at + 1, at + 30).some(b => meet(a, b)));
const scales = [...document.images].map(image => image.width / image.naturalWidth);
return [document.documentElement.scrollWidth, overprints, Math.min(...scales, 1)];
"""


@pytest.mark.parametrize(
    "command",
    [
        ["history", RECORDED / "json-life.json.gz"],
        ["report", *(RECORDED / f"{name}.json.gz" for name in ("skip-plain-bytes", "strings-first"))],
        ["report", RECORDED / "json-life-loss.json.gz"],
    ],
    ids=["history", "steps", "explanation"],
)
def test_on_a_phone_nothing_overprints_shrinks_or_scrolls_sideways(browser, lab, command, request):
    assert lab.command(*command, "-o", "report.html").returncode == 0
    as_phone(browser)
    browser.get((lab.folder / "report.html").as_uri())
    width, overprints, scale = browser.execute_script(LAYOUT)
    screenshot(browser, f"phone-{request.node.callspec.id}")
    assert width <= PHONE and not overprints and scale > 0.6
