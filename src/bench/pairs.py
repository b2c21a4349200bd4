"""Ordinary optimisations, each as a pair of programs. They are unlike each other, so that no one method suits all."""

from typing import NamedTuple


class Pair(NamedTuple):
    name: str
    setup: str
    codes: tuple[str, str]
    flags: tuple[str, str] = ("", "")
    # It runs in the forum's bundle, with the application booted.
    in_forum: bool = False


TWEETS = 'require "json"; require "rubylab/worker/payloads"; text = Rubylab::Payloads.text("tweets")'
TWEETS += "; data = JSON.parse(text)"
LOG = 'lines = Array.new(300) { |n| "2026-01-#{n % 28 + 1} GET /topics/#{n * 7} #{n % 9 == 0 ? 500 : 200} #{n}ms" }'
POINTS = (
    "Point = Struct.new(:x, :y) { def norm = x.abs + y.abs }; points = Array.new(2000) { |n| Point.new(n, -n) }; "
    "def total(points) = points.sum { |point| point.norm }"
)
ROWS = "rows = Array.new(200) { |n| [n, n + 1, n + 2] }"
YJIT = ("--yjit", "--yjit")

PAIRS = [
    Pair(
        "a String with its capacity given",
        'row = "7" * 800',
        (
            'out = +""; 400.times { out << row }; out.size',
            "out = String.new(capacity: 320_000); 400.times { out << row }; out.size",
        ),
    ),
    Pair(
        "count for select, beside a large heap",
        '$cache = Array.new(400_000) { |n| { key: n } }; names = Array.new(100) { |n| "user#{n}" }',
        ('names.select { |name| name.upcase.end_with?("7") }.size', 'names.count { |name| name.end_with?("7") }'),
    ),
    Pair("JSON.parse with freeze", TWEETS, ("JSON.parse(text).size", "JSON.parse(text, freeze: true).size")),
    Pair("parse against generate", TWEETS, ("JSON.generate(data)", "JSON.parse(text)")),
    Pair(
        "flat_map for map and flatten",
        ROWS,
        ("rows.map { |row| row.reverse }.flatten(1)", "rows.flat_map { |row| row.reverse }"),
    ),
    Pair(
        "each_with_object for merge",
        'keys = Array.new(60) { |n| :"key#{n}" }',
        (
            "keys.inject({}) { |all, key| all.merge(key => 1) }",
            "keys.each_with_object({}) { |key, all| all[key] = 1 }",
        ),
    ),
    Pair(
        "concat for + on large Arrays",
        "parts = Array.new(12) { |n| Array.new(10_000, n) }",
        ("parts.inject([]) { |all, part| all + part }", "parts.inject([]) { |all, part| all.concat(part) }"),
    ),
    Pair(
        "tr for gsub on a large String",
        'text = "alpha-beta gamma delta " * 20_000',
        ('text.gsub("-", "_")', 'text.tr("-", "_")'),
    ),
    Pair(
        "updating an old table in place",
        'table = Array.new(50_000) { |n| +"value #{n}" }; at = 0',
        (
            '100.times { table[at = (at + 7919) % 50_000] = +"fresh value" }',
            '100.times { table[at = (at + 7919) % 50_000].replace("fresh value") }',
        ),
    ),
    Pair(
        "match? for match",
        LOG,
        (r"lines.count { |line| line.match(/ (5\d\d) /) }", r"lines.count { |line| line.match?(/ (5\d\d) /) }"),
    ),
    Pair("YJIT against the interpreter", POINTS, ("total(points)", "total(points)"), ("", "--yjit")),
    Pair(
        "sum for map and inject, under YJIT",
        POINTS,
        ("points.map { |point| point.norm }.inject(0) { |sum, norm| sum + norm }", "total(points)"),
        YJIT,
    ),
    Pair(
        "pluck for map in the forum, under YJIT",
        "Topic.class_eval { def bodies = posts.order(:id).limit(20).map(&:body); "
        "def plucked = posts.order(:id).limit(20).pluck(:body) }; topic = Topic.order(:posts_count, :id).last",
        ("topic.bodies", "topic.plucked"),
        YJIT,
        in_forum=True,
    ),
]
