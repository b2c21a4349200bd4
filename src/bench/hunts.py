"""Hunts between real releases of json, for planted slow paths, and on identical code. Takes about 25 minutes."""

import json
import subprocess
import sys
import time

from bench.tools import Observation, load_on_two_cores, progress, ruby, scratch
from rubylab.report.markup import Grid

# What is known to be slower, as Ruby that is true of such a `text`.
RELEASES = {
    "json@2.9.1..2.10.2": ("strings with many escapes", r'text.count("\\") > text.size / 8'),
    "json@2.12.2..3.1.0": ("tiny documents", "text.bytesize < 32"),
}
RELEASE_SECONDS = (40, 15)
# `parts` are all the `values` in the document, each with its depth.
PLANTED = {
    "a \\u escape": r'text.include?("\\u")',
    "nesting over 20 deep": "parts.any? { |_, depth| depth > 20 }",
    "an Integer beyond 64 bits": "values.grep(Integer).any? { _1.bit_length > 64 }",
    "a float with an exponent": r"text.match?(/\d\.\d+e[-+]\d/)",
    "an object with over 8 keys": "values.grep(Hash).any? { _1.size > 8 }",
    "over 10 kB": "text.bytesize > 10_000",
    "a long string that is not ASCII": "values.grep(String).any? { _1.size > 100 && !_1.ascii_only? }",
    "a negative float in an object": "values.grep(Hash).flat_map(&:values).grep(Float).any?(&:negative?)",
    "indentation, over 6 deep": r'text.include?("\n") && parts.any? { |_, depth| depth > 6 }',
    "null under a key of over 55 bytes": "values.grep(Hash).flat_map(&:to_a).any? { _1.bytesize > 55 && _2.nil? }",
}
PARTS = """require "json"
parts = [[JSON.parse(text), 0]]
parts.each do |part, depth|
  (part.is_a?(Hash) ? part.values : part).each { parts << [_1, depth + 1] } if part.is_a?(Enumerable)
end
values = parts.map(&:first)
"""
# Both sides parse and read the clock. On its slow path, the candidate then waits until it has taken `factor` as long.
STRETCH = """def parse(text, factor)
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
  value = JSON.parse(text)
  now = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
  finish = start + ((now - start) * factor).to_i
  now = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) while now < finish
  value
end
"""
FACTORS = (1.3, 1.1)
PLANTED_SECONDS = 20
IDENTICAL = ("JSON.parse(text)", "JSON.generate(data)")
IDENTICAL_HUNTS, IDENTICAL_SECONDS = 20, 30


def measure() -> list[Observation]:
    found = [_release(against, seconds) for against in RELEASES for seconds in RELEASE_SECONDS]
    found += [_planted(name, factor) for factor in FACTORS for name in PLANTED]
    return found + [_identical(number) for number in range(IDENTICAL_HUNTS)]


def _hunt(seconds: int, *words: str) -> Observation:
    with scratch() as folder:
        start = time.monotonic()
        flags = [f"--max-time={seconds}", "--format=json", "-o", str(folder / "hunt.json")]
        answer = json.loads(subprocess.check_output([sys.executable, "-m", "rubylab", "hunt", *words, *flags]))
    findings = [{key: row[key] for key in ("shape", "document", "ratio", "low", "high")} for row in answer["findings"]]
    counts = {"tried": answer["tried"], "tested": answer["tested"], "is_open": bool(answer["warnings"])}
    return {"findings": findings, "seconds": time.monotonic() - start} | counts


def _marked(hunt: Observation, condition: str) -> Observation:
    """Each finding says whether its document meets the condition, and has its size in place of it."""
    for row in hunt["findings"]:
        document = row.pop("document")
        with scratch() as folder:
            (folder / "document.json").write_text(document, newline="")
            program = f'text = File.read(ARGV[0], encoding: "UTF-8"); {PARTS}print({condition})'
            row |= {"is_it": ruby("-e", program, folder / "document.json") == "true", "bytes": len(document.encode())}
    return hunt


def _release(against: str, seconds: int) -> Observation:
    progress(against)
    hunt = _hunt(seconds, "JSON.parse(text)", "--against", against)
    return {"release": against, "limit": seconds} | _marked(hunt, RELEASES[against][1])


def _planted(name: str, factor: float) -> Observation:
    progress(f"{name}, {factor}x")
    setup = f"{PARTS}{STRETCH}factor = ({PLANTED[name]}) ? {factor} : 1.0; one = 1.0"
    hunt = _hunt(PLANTED_SECONDS, "-s", setup, "parse(text, one)", "parse(text, factor)")
    return {"planted": name, "factor": factor} | _marked(hunt, PLANTED[name])


def _identical(number: int) -> Observation:
    progress(f"identical code, {number + 1} of {IDENTICAL_HUNTS}")
    is_loaded, code = number % 2 == 1, IDENTICAL[number // 2 % len(IDENTICAL)]
    with load_on_two_cores(is_loaded):
        hunt = _hunt(IDENTICAL_SECONDS, code, code, f"--seed={number}")
    return {"identical": code, "under_load": is_loaded} | _marked(hunt, "false")


def tables(observations: list[Observation]) -> list[Grid]:
    releases, planted, identical = (
        [each for each in observations if key in each] for key in ("release", "planted", "identical")
    )
    return [_of_releases(releases), _of_planted(planted), _of_identical(identical)]


def _hit(hunt: Observation) -> Observation | None:
    return next((row for row in hunt["findings"] if row["is_it"]), None)


def _of_releases(hunts: list[Observation]) -> Grid:
    header = ["parsing", "limit", "took", "documents", "finding", "ratio (95% CI)", "shrunk to", "other findings"]
    rows = []
    for hunt in hunts:
        hit = _hit(hunt)
        found = ["none", "-", "-"]
        if hit:
            found = [hit["shape"], f"{hit['ratio']:.2f} ({hit['low']:.2f}-{hit['high']:.2f})", f"{hit['bytes']:,} B"]
        cost = [f"{hunt['limit']} s", f"{hunt['seconds']:.0f} s", f"{hunt['tried']:,}"]
        rows.append([hunt["release"], *cost, *found, str(len(hunt["findings"]) - bool(hit))])
    return Grid(header, rows)


def _of_planted(hunts: list[Observation]) -> Grid:
    header = ["slow path", *(f"at {factor}x" for factor in FACTORS), f"what the hunt at {FACTORS[0]}x said"]
    rows = []
    for name in PLANTED:
        hits = [_hit(hunt) for hunt in hunts if hunt["planted"] == name]
        ratios = [f"{hit['ratio']:.2f}x" if hit else "missed" for hit in hits]
        rows.append([name, *ratios, hits[0]["shape"].partition(";")[0] if hits[0] else "-"])
    by_factor = [[hunt for hunt in hunts if hunt["factor"] == factor] for factor in FACTORS]
    rows.append(["found", *(f"{sum(bool(_hit(hunt)) for hunt in own)} of {len(own)}" for own in by_factor), ""])
    rows.append(
        [
            "further findings",
            *(str(sum(len(hunt["findings"]) - bool(_hit(hunt)) for hunt in own)) for own in by_factor),
            "",
        ]
    )
    rows.append(["longest hunt", *(f"{max(hunt['seconds'] for hunt in own):.0f} s" for own in by_factor), ""])
    return Grid(header, rows, frozenset(header[1:-1]))


def _of_identical(hunts: list[Observation]) -> Grid:
    header = ["identical code", "hunts with a finding", "hunts left open", "documents", "fresh runs"]
    rows = []
    for name, is_loaded in (("quiet", False), ("under load", True)):
        own = [hunt for hunt in hunts if hunt["under_load"] == is_loaded]
        totals = (f"{sum(hunt[key] for hunt in own):,}" for key in ("is_open", "tried", "tested"))
        rows.append([name, f"{sum(bool(hunt['findings']) for hunt in own)} of {len(own)}", *totals])
    return Grid(header, rows, frozenset(header[1:]))
