"""The static site is whole, and needs nothing from outside itself."""

from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

import notebooks
import website


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    website.build(folder)
    return {path: BeautifulSoup(path.read_text(), "html.parser") for path in folder.rglob("*.html")}


def test_every_link_leads_somewhere_and_nothing_is_loaded_from_outside(pages):
    broken = []
    for path, page in pages.items():
        for element in page.select("a[href], link[href], [src]"):
            address = urlsplit(element.get("href") or element["src"])
            if address.scheme == "data" or (address.scheme and element.name == "a"):
                continue
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            if (
                address.netloc
                or not target.is_file()
                or (address.fragment and not pages[target].find(id=address.fragment))
            ):
                broken.append((path.name, address.geturl()))
    assert broken == []


def test_the_front_page_lists_every_lesson_and_analysis(pages):
    (front,) = (page for path, page in pages.items() if path.name == "index.html")
    wanted = [*notebooks.NOTEBOOKS.glob("learn/*.ipynb"), *notebooks.NOTEBOOKS.glob("analyze/*.ipynb")]
    assert len(front.select("main a")) == len(wanted) > 20


def test_a_solution_is_folded_away_under_its_exercise(pages):
    (lesson,) = (page for path, page in pages.items() if path.name == "01b-boxing-in-c.html")
    assert len(lesson.select("details")) == 3
    for solution in lesson.select("details"):
        assert "// solution" in solution.get_text()
        solution.decompose()
    assert "a + b - 1" not in lesson.get_text() and lesson.get_text().count("YOUR_ANSWER") == 3
