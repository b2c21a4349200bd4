"""The study that repeats a hunt's finding, and the commands that take it further."""

import re
import shlex

from rubylab.hunting import words
from rubylab.hunting.log import Lead, Log
from rubylab.report import recipe, study_source


def source(lead: Lead, log: Log) -> str | None:
    """None for blocks that took along more than libraries. Under `--against` it has no variants, as `bisect` needs."""
    assert lead.definition
    (benchmark,) = lead.definition["study"]["benchmarks"]
    options = dict(benchmark["options"])
    carried = options.pop("carried", {}).values()
    if any(each["definitions"] or each["values"] for each in carried):
        return None
    requires = [f'require "{name}"' for name in dict.fromkeys(name for each in carried for name in each["requires"])]
    options["setup"] = "\n".join([*(line for line in requires if line not in options["setup"]), options["setup"]])
    benchmarks = [benchmark | {"family": words.of(lead.cause).partition(";")[0], "options": options}]
    study = lead.definition["study"] | {"benchmarks": benchmarks}
    settings = {name: value for name, value in lead.definition["settings"].items() if name not in ("budget", "rounds")}
    definition = lead.definition | {"study": study, "settings": settings}
    if log.scope["against"]:
        return recipe.of_search(definition).code + "\n"
    return study_source.of(definition, benchmarks, set(log.scope["variants"])) + "\n"


def commands(files: list[str], log: Log) -> list[str]:
    """`files` are fit for a shell, and the first is that of the largest finding."""
    against = log.scope["against"]
    if not against:
        return [f"rubylab why {file}" for file in files]
    # The studies may lie outside the repository.
    is_of_releases = re.match(r"[\w.-]+@\d", against)
    repo = "" if is_of_releases else f" --repo {shlex.quote(log.scope['repo'] or '.')}"
    revisions = against if ".." in against else f"{against}..HEAD"
    lines = [f"rubylab why {file} --against {shlex.quote(against)}{repo}" for file in files]
    return [*lines, f"rubylab bisect {files[0]} {shlex.quote(revisions)}{repo}"]
