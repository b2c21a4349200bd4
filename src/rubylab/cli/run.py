"""`rubylab run`: the gem measures, and then the result is judged as by `rubylab compare`."""

from argparse import Namespace

from rubylab import measuring
from rubylab.cli import flags


def main(arguments: Namespace) -> int:
    options = flags.given(arguments, "measuring", "running", "profiling", "variants", "judging")
    result = measuring.measure(arguments.study, options, arguments.script_arguments)

    # Only now, so that pandas does not sit in memory beside the measurement.
    from rubylab import readers  # noqa: PLC0415
    from rubylab.cli.compare import print_verdicts  # noqa: PLC0415

    frame = readers.load(result)
    if arguments.profile and any(metadata["profiles"] for metadata in frame.attrs["metadata"].values()):
        from rubylab.cli.profile import draw_result  # noqa: PLC0415

        draw_result(result, result.with_name(f"{result.stem}-profile"))
    return print_verdicts(frame, arguments)
