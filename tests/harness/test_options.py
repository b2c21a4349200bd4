"""The options that the manual lists for a study."""

import subprocess

from support import RUBY


def test_every_option_of_a_study_is_taken():
    study = """
      study = Rubylab.study("all", budget: 1, rounds: 2, seeds: 1..2, warmup: 0, schedule: :whole, timeout: 9,
                            shard: "1/2", flags: "-W0") do |s|
        s.variant "a", ruby: "3.3", env: { A: 1 }, gems: { json: "2.7.2" }, build: "-x", path: Pathname("."),
                       bundle: ".", allocator: :jemalloc
        s.variant "b", git: ".", ref: "main", flags: ["--yjit"]
        s.benchmark "code", code: { a: "1", b: "1" }, setup: "size", check: "result", params: { size: 1..2 }
        s.command "command", { a: "true", b: ["true"] }, check: /x/, params: { ruby: "x", jit: true, revision: 1.5 },
                  metric: { name: "m", pattern: /x/, history: /x/, unit: "u", better: :higher }
        s.server "server", "true", scenario: "", ready: "/up", reset: "true", chdir: ".", clients: 1, rate: 1.5,
                 warmup_actions: 1, request_timeout: 1, gauges: "/gauges", pin: true
      end
      Rubylab.study("setup", setup: "1") { |s| s.variant "a"; s.benchmark "x", code: "1" }
      print study.benchmarks.size, study.variants[0].name, study.variants[0][:ruby]"""
    done = subprocess.run([RUBY, "-rrubylab", "-e", study], capture_output=True, text=True, check=False)
    assert done.stdout == "4a3.3", done.stderr
