"""Pairs of code in which the cause of the difference is known. `make bench` and the tests both use them."""

import json
from pathlib import Path
from typing import NamedTuple

from bench.tools import literal


class Planted(NamedTuple):
    """`source` goes into impl.rb. The first finding must have this `code`, and all of the `words`."""

    source: str
    codes: tuple[str, str]
    code: str
    words: tuple[str, ...]
    # Each variant's options, as Ruby.
    options: tuple[str, str] = ("", "")


_JOINING = """WORDS = Array.new(1000) { |n| "word%05d" % n }
def append = WORDS.each_with_object(+"") { |word, out| out << word }
def add
  out = +""
  WORDS.each do |word|
    out += word
  end
  out
end
"""
_COUNTING = """NUMBERS = [*1..2000]
def compare = NUMBERS.count { |n| n == 3 || n == 5 }
def look_up = NUMBERS.count { |n| { low: 3, high: 5 }.value?(n) }
"""
_HASHING = """require "digest"
require "zlib"
TEXT = "rubylab" * 20_000
def quick = Zlib.crc32(TEXT).to_s.size.positive?
def slow = Digest::SHA512.hexdigest(TEXT).size.positive?
"""
_FORUM = """require "active_record"
ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
ActiveRecord::Base.lease_connection.create_table(:authors) { |t| t.string :name }
ActiveRecord::Base.lease_connection.create_table(:posts) { |t| t.references :author }
class Author < ActiveRecord::Base; end
class Post < ActiveRecord::Base; belongs_to :author; end
25.times { |n| Post.create!(author: Author.create!(name: "author #{n}")) }
def preloaded = Post.includes(:author).map { |post| post.author.name }
def one_by_one = Post.all.map { |post| post.author.name }
"""
# YJIT's code for an addition is left for the interpreter when the sum no longer fits into a machine word.
_EXITING = """def score(limit)
  total = (limit + limit).size
  step = 0
  total += (step += 1) & 3 while step < 40
  total
end
def total(limits) = limits.sum { |limit| score(limit) }
SMALL = Array.new(200, 1)
LARGE = Array.new(200, 2**61)
100.times { total(SMALL) }
"""
# Each minor collection marks the whole cache, since it has been written to.
_CHURNING = """CACHE = Array.new(Integer(ENV.fetch("ENTRIES"))) { |n| [n] }
def churn = 40.times { CACHE[0] = "x" * 200_000 }
"""
_BUNDLE = "**Rubylab::Workloads.forum_variant"
_YJIT = 'flags: ["--yjit"]'
_ENTRIES = ('env: { "ENTRIES" => "1000" }', 'env: { "ENTRIES" => "1000000" }')

CAUSES = {
    "a quadratic copy": Planted(_JOINING, ("append", "add"), "allocations", ("the bytes", "Strings at impl.rb:6")),
    "an allocation in a loop": Planted(_COUNTING, ("compare", "look_up"), "allocations", ("Hashes at impl.rb:3",)),
    "a slow C function": Planted(_HASHING, ("quick", "slow"), "method", ("Digest", "impl.rb:5")),
    "an N+1 query": Planted(_FORUM, ("preloaded", "one_by_one"), "queries", ("N+1", "impl.rb:9"), (_BUNDLE, _BUNDLE)),
    "a YJIT exit": Planted(
        _EXITING, ("total(SMALL)", "total(LARGE)"), "side_exits", ("opt_plus", "impl.rb:2"), (_YJIT, _YJIT)
    ),
    "a larger live heap": Planted(_CHURNING, ("churn", "churn"), "live_heap", ("live heap", "Arrays"), _ENTRIES),
}
IDENTICAL = Planted(_JOINING, ("add", "add"), "", ())


def write(case: Planted, folder: Path) -> Path:
    """Returns the study's file."""
    (folder / "impl.rb").write_text(case.source)
    study = folder / "study.rb"
    study.write_text(f"""Rubylab.study("planted") do |s|
      s.variant("a", **{{ {case.options[0]} }})
      s.variant("b", **{{ {case.options[1]} }})
      s.benchmark "x", setup: "require './impl'", code: {{ a: {literal(case.codes[0])}, b: {literal(case.codes[1])} }}
    end""")
    return study


def is_named(case: Planted, answer: str) -> bool:
    """Takes the output of `rubylab why --format json`."""
    first = next(iter(json.loads(answer)["coded_findings"]), None)
    return bool(first and first["code"] == case.code and all(word in first["sentence"] for word in case.words))
