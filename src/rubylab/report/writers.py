"""A report as HTML, Markdown or an executed notebook."""

import html
import os
import urllib.parse
from collections.abc import Callable, Iterator, Sequence
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

from rubylab.errors import InputError
from rubylab.files import write_whole
from rubylab.readers.inputs import join_input, split_input
from rubylab.report import frame_file, markup, section
from rubylab.report.article import Article
from rubylab.report.blocks import Block, Picture
from rubylab.report.flame import SCRIPT, SCRIPT_SOURCE, Flame
from rubylab.report.heat import Heat
from rubylab.report.outline import Part, Report
from rubylab.report.section import Section
from rubylab.thresholds import is_default_margin
from rubylab.wording import printable

CELL_SECONDS = 120
# The content of each file of a report.
Files = dict[Path, str | bytes]


def page(title: str, blocks: Sequence[tuple[str, Block | Section]]) -> str:
    """One file that needs no network. A block with an empty heading goes on under the one before."""
    body = "\n".join(
        (f"<h2>{markup.html_text(heading)}</h2>\n" if heading else "") + _for_page(block) for heading, block in blocks
    )
    template = Template(resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    scripts = f"; script-src {SCRIPT_SOURCE}" if SCRIPT in body else ""
    return template.substitute(title=html.escape(printable(title)), body=body, scripts=scripts)


def _for_page(block: section.Block | Section) -> str:
    if isinstance(block, Section):
        return "\n".join(map(_for_page, block.blocks))
    return block.for_page() if isinstance(block, Picture) else block._repr_html_()


def _headed(report: Report | Article) -> Iterator[tuple[str, Part]]:
    previous = ""
    for part in report.parts():
        yield ("" if part.heading == previous else part.heading), part
        previous = part.heading


def as_html(report: Report | Article, path: Path) -> Files:
    blocks = [(heading, report.block(part)) for heading, part in _headed(report)]
    return {path: page(report.title, blocks)}


def as_markdown(report: Report | Article, path: Path) -> Files:
    parts = [
        (heading, report.block(part), part.function.__name__ if part.is_figure else "figure")
        for heading, part in _headed(report)
    ]
    return markdown_files(report.title, parts, path)


def markdown_files(title: str, parts: Sequence[tuple[str, Block | Section, str]], path: Path) -> Files:
    """Each part has a heading, its content, and a word for the file names of its figures."""
    pieces = [f"# {markup.markdown_text(title)}\n"]
    figures: Files = {}
    for heading, whole, kind in parts:
        if heading:
            pieces.append(f"## {markup.markdown_text(heading)}\n")
        for block in whole.blocks if isinstance(whole, Section) else [whole]:
            shown = block.picture() if isinstance(block, Flame | Heat) else block
            if isinstance(shown, Picture):
                image = path.with_name(f"{path.stem}-{len(figures) + 1}-{kind}.png")
                figures[image] = shown.png
                pieces.append(f"![{markup.markdown_text(shown.description)}]({urllib.parse.quote(image.name)})\n")
            else:
                pieces.append(shown.markdown())
    return figures | {path: "\n".join(pieces)}


def as_notebook(report: Report | Article, path: Path) -> Files:
    import nbclient  # noqa: PLC0415 -- slow to import, and only this format needs it
    import nbformat  # noqa: PLC0415

    make: Any = nbformat.v4
    cells = [
        make.new_markdown_cell(f"# {markup.markdown_text(report.title)}"),
        make.new_code_cell(_opening_cell(report, path)),
    ]
    for heading, part in _headed(report):
        if heading:
            cells.append(make.new_markdown_cell(f"## {markup.markdown_text(heading)}"))
        cells.append(make.new_code_cell(part.source))
    notebook = make.new_notebook(
        cells=cells, metadata={"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    )
    # The kernel runs in the notebook's own folder.
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(report, Report) and not report.origin:
        write_whole({frame_path(path): frame_file.content(report.frame)})
    client = nbclient.NotebookClient(
        notebook, timeout=CELL_SECONDS, record_timing=False, resources={"metadata": {"path": path.parent}}
    )
    client.extra_arguments = ["--log-level=ERROR"]
    client.execute(env={name: value for name, value in os.environ.items() if name != "MPLBACKEND"})
    return {path: nbformat.writes(notebook) + "\n"}  # type: ignore[no-untyped-call]


def frame_path(notebook: Path) -> Path:
    return notebook.with_name(f"{notebook.stem}-runs.json")


def _opening_cell(report: Report | Article, path: Path) -> str:
    """Inputs are named from the notebook's own folder, which is where its kernel runs."""

    def from_there(given: str) -> str:
        name, pattern = split_input(given)
        return join_input(name, os.path.relpath(os.path.expanduser(pattern), path.parent))

    judging = {name: value for name, value in report.judging.items() if not is_default_margin(value)}
    reading = {name: value for name, value in report.origin.reading.items() if value} if report.origin else {}
    attaching = f"attached = attachments.of_frame(frame, {judging!r})"
    if report.origin:
        files = [from_there(given) for given in report.origin.inputs + report.origin.attached]
        is_series = isinstance(report, Article) and bool(report.steps)
        attaching = f"attached = attachments.load({files!r}, {judging!r}, as_series={is_series}{_keywords(reading)})"
    attaching = f"from rubylab.report import attachments\n\n{attaching}"
    if isinstance(report, Article):
        return attaching

    inputs = report.origin.inputs if report.origin else report.frame.attrs.get("inputs", [])
    lines = ["import rubylab\nfrom rubylab.report import frame_file, recipe, sample_views, sections, summary\n"]
    if report.origin or report.samples is not None:
        lines.append(f"inputs = {[from_there(given) for given in inputs]!r}")
    lines.append(f"command = {report.command!r}")
    if report.origin:
        lines.append(f"frame = rubylab.load(*inputs{_keywords(reading)})")
    else:
        lines.append(f"frame = frame_file.read({frame_path(path).name!r})")
    if report.samples is not None:
        lines.append("samples = sample_views.behind(frame, rubylab.load_samples(*inputs))")
    lines.append(f"comparisons = rubylab.compare(frame{_keywords(judging)})")
    lines.append(f"others = summary.of_other_metrics(frame, comparisons{_keywords(judging)})")
    return "\n".join([*lines, attaching] if report.attached else lines)


def _keywords(options: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)


WRITERS = {".html": as_html, ".htm": as_html, ".md": as_markdown, ".ipynb": as_notebook}


def writer_for(path: Path) -> Callable[[Report | Article, Path], Files]:
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"a report's name must end in .html, .md or .ipynb, unlike {path}")
    return WRITERS[path.suffix.lower()]
