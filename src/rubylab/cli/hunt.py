"""`rubylab hunt`."""

import sys
from argparse import Namespace

from rubylab import flags, hunts, terms, wording
from rubylab.cli import searching
from rubylab.errors import InputError
from rubylab.report.answer import GATE_FAILED, INVALID
from rubylab.report.hunt import Hunt


@terms.of(terms.Caller.SNIPPETS)
def main(arguments: Namespace) -> int:
    if set(arguments.judging.fail_on) - {"regressed"}:
        raise InputError("a hunt's gate can only fail on `regressed`")
    page = searching.page_of(arguments)
    options = {name: getattr(arguments, name) for name in flags.of_a_hunt()}
    if page and hunts.are_files(arguments.codes, flags.options(options, flags.of_a_hunt(), "a hunt")):
        options |= {"output": None, "overwrite": None}
    elif page:
        options["output"] = page.with_suffix(".json")
    found, path = hunts.with_its_file(arguments.codes, options)
    # Reading a hunt writes nothing. Its JSON has the source of each study.
    if path:
        found.write_studies(path.with_name(f"{path.stem}-studies") if arguments.output else path.parent)
    searching.show(found, arguments)
    return _gate(found) if arguments.judging.fail_on else 0


def _gate(found: Hunt) -> int:
    if len(found.findings):
        failures = [f"regressed. On {row['shape']}: {wording.change(row)}" for row in found.findings.to_dict("records")]
        status = GATE_FAILED
    else:
        failures = [f"since the variants differ on {shape}" for shape in found.differences["shape"]]
        failures += [f"for lack of evidence. {text}" for text in found.gaps]
        status = INVALID if failures else 0
    for text in failures:
        print(f"rubylab: gate failed, {wording.printable(text)}", file=sys.stderr)
    return status
