"""Writes the notebooks, as they are committed, and the manual as a static site that needs no network."""

import functools
import os
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import jinja2
import nbconvert
import nbformat
from bs4 import BeautifulSoup, Tag
from pygments.formatters import HtmlFormatter

import notebooks
import solutions

ROOT = notebooks.ROOT
TEMPLATES = Path(__file__).parent / "website"
PAGES = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
PAGE_SUFFIXES = {".ipynb", ".md"}
COURSE = Path("notebooks/learn/00-index.ipynb")
MENU = {"The course": COURSE, "The tour": Path("notebooks/00-start-here.ipynb"), "The manual": Path("README.md")}
WIDGET = "application/vnd.jupyter.widget-view+json"
SHOWN_TYPES = ["text/html", "text/markdown", "image/svg+xml", "image/png", "text/plain"]


def sources() -> list[Path]:
    found = [
        ROOT / "README.md",
        ROOT / "CHANGELOG.md",
        ROOT / "data/README.md",
        *(ROOT / "docs").glob("*.md"),
        *notebooks.NOTEBOOKS.rglob("*.ipynb"),
    ]
    return sorted(path.relative_to(ROOT) for path in found if ".ipynb_checkpoints" not in path.parts)


def as_notebook(source: Path) -> notebooks.Notebook:
    if source.suffix == ".ipynb":
        return notebooks.read(ROOT / source)
    version: Any = nbformat.v4
    return version.new_notebook(cells=[version.new_markdown_cell((ROOT / source).read_text(encoding="utf-8"))])


def fold_solutions(notebook: notebooks.Notebook) -> None:
    """An exercise shows the student's cell. The solved one follows it, and the template folds that away."""
    version: Any = nbformat.v4
    cells = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            unsolved = solutions.blank(cell.source, notebook.metadata.kernelspec.language)
            if unsolved != cell.source:
                cells.append(version.new_code_cell(unsolved))
                cell.metadata["folded"] = True
        cells.append(cell)
    notebook.cells = cells


def describe_outputs(notebook: notebooks.Notebook) -> None:
    """Gives each figure its text for a screen reader, and each widget a word on why it is missing."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if WIDGET in data:
                data.setdefault("text/html", "<p><i>In the lab, there are controls here.</i></p>")
            elif data:
                output.metadata["alt"] = data.get("text/plain", "")


@functools.cache
def exporter() -> Any:
    """One for all pages, so that its templates are compiled once."""
    html_exporter: Any = nbconvert.HTMLExporter
    return html_exporter(
        template_name="basic",
        raw_template=(TEMPLATES / "cells.html.j2").read_text(encoding="utf-8"),
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
        config={"NbConvertBase": {"display_data_priority": SHOWN_TYPES}},
    )


def render(source: Path) -> BeautifulSoup:
    notebook = as_notebook(source)
    fold_solutions(notebook)
    describe_outputs(notebook)
    body = BeautifulSoup(exporter().from_notebook_node(notebook)[0], "html.parser")
    let_pictures_grow(body)
    return body


def let_pictures_grow(body: BeautifulSoup) -> None:
    """On a phone, a tap gives a picture its full size. A checkbox does that without a script."""
    for picture in body.select("img"):
        label = picture.wrap(body.new_tag("label", attrs={"class": "picture"}))
        picture.wrap(body.new_tag("span"))
        label.insert(0, body.new_tag("input", attrs={"type": "checkbox"}))


def anchor(heading: Tag) -> str:
    """The name that GitHub gives a heading, which is what the pages link to."""
    kept = "".join(letter for letter in heading.get_text().strip().lower() if letter.isalnum() or letter in " -_")
    return kept.replace(" ", "-")


def relink(body: BeautifulSoup, source: Path, folder: Path) -> None:
    """Points links at pages, and copies in the other files that are linked to."""
    for heading in body.select("h1, h2, h3"):
        heading["id"] = anchor(heading)
    # An output may link to a file that its run wrote, such as a report, which the site does not have.
    for link in body.select(".output_wrapper a[href]"):
        if not urlsplit(str(link["href"])).scheme:
            link.unwrap()
    for selector, attribute in [("a[href]", "href"), ("img[src]", "src")]:
        for element in body.select(selector):
            address = urlsplit(str(element[attribute]))
            if address.scheme or not address.path:
                continue
            if Path(address.path).suffix in PAGE_SUFFIXES:
                element[attribute] = address._replace(path=str(Path(address.path).with_suffix(".html"))).geturl()
            else:
                target = folder / os.path.normpath(source.parent / address.path)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(ROOT / source.parent / address.path, target)


def write_page(page: Path, folder: Path, **content: object) -> None:
    top = os.path.relpath(".", page.parent)
    menu = {name: target.with_suffix(".html").as_posix() for name, target in MENU.items()}
    (folder / page).parent.mkdir(parents=True, exist_ok=True)
    text = PAGES.get_template("page.html.j2").render(top=top, menu=menu, **content)
    (folder / page).write_text(text, encoding="utf-8")


def build(folder: Path) -> None:
    titles = {}
    for source in sources():
        body = render(source)
        relink(body, source, folder)
        page = source.with_suffix(".html")
        titles[page] = body.select("h1")[0].get_text()
        write_page(page, folder, title=titles[page], body=body)
    contents = {
        heading: {page.as_posix(): title for page, title in titles.items() if page.parent.name == name}
        for heading, name in {"Lessons": "learn", "Analyses": "analyze"}.items()
    }
    write_page(Path("index.html"), folder, title="rubylab", contents=contents)
    write_style(folder)


def write_style(folder: Path) -> None:
    colours = HtmlFormatter(style="default", nobackground=True).get_style_defs(".highlight")
    (folder / "style.css").write_text(colours + (TEMPLATES / "style.css").read_text(encoding="utf-8"), encoding="utf-8")


if __name__ == "__main__":
    site = notebooks.BUILD / "site"
    shutil.rmtree(site, ignore_errors=True)
    build(site)
    print(f"Wrote {os.path.relpath(site / 'index.html')}")
