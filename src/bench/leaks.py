"""Code that leaks a known amount, and code that only looks as if it did."""

from typing import NamedTuple

# Its method takes so many bytes from malloc, and forgets them.
C_SOURCE = """#include <ruby.h>
#include <string.h>

void *volatile last_block;

static VALUE take(VALUE self, VALUE bytes)
{
    last_block = malloc(NUM2SIZET(bytes));
    memset(last_block, 1, NUM2SIZET(bytes));
    return Qnil;
}

void Init_forgetful(void)
{
    rb_define_global_function("take", take, 1);
}
"""
# What each call does in any case.
WORK = "(1..20).map { |n| n.to_s }.join"


class Case(NamedTuple):
    setup: str
    code: str
    # Per call, worked out from the sizes of Ruby 4.0's slots and entries. Zero for what has a bound.
    size: int = 0
    in_c: bool = False


LEAKS = {
    "a linked list": Case("Node = Struct.new(:rest); $head = nil", "$head = Node.new($head)", 40),
    "an Array of objects": Case("$kept = []", "$kept << Object.new", 40 + 8),
    "a log in one String": Case('$log = +""; line = "x" * 200', "$log << line", 200),
    "a Hash of Strings": Case("$kept = {}; n = 0", '$kept[n += 1] = "x" * 1000', 40 + 1001 + 32),
    "Strings of 10 kB": Case("$kept = []", '$kept << "x" * 10_000', 40 + 10_001 + 8),
    "1 kB in one call of ten": Case("$kept = []", '$kept << "x" * 1000 if rand(10).zero?', (40 + 1001 + 8) // 10),
    **{f"malloc({size})": Case("", f"take({size})", size, in_c=True) for size in (40, 100, 500, 1000, 4000, 10_000)},
}
LRU = 'cache[n += 1] = "x" * {1}; cache.shift if cache.size > {0}'.format
CACHES = {
    "an LRU cache of 100": Case("cache = {}; n = 0", LRU(100, 1000)),
    "an LRU cache of 10,000": Case("cache = {}; n = 0", LRU("10_000", 1000)),
    "an LRU cache of 100,000": Case("cache = {}; n = 0", LRU("100_000", 100)),
    "an LRU cache of 5,000 times 10 kB": Case("cache = {}; n = 0", LRU(5000, "10_000")),
    "a ring buffer": Case("ring = Array.new(20_000); n = 0", 'ring[(n += 1) % ring.size] = "x" * 200'),
    "a queue of 50,000": Case("queue = []", "queue << Object.new; queue.shift if queue.size > 50_000"),
    "a queue of numbers": Case("queue = []; n = 0", "queue << (n += 1); queue.shift if queue.size > 30_000"),
    "a memo": Case("", '@memo ||= Array.new(100_000) { |n| "row #{n}" }'),
    "a memo of 20,000 random keys": Case("memo = {}", 'memo[rand(20_000)] ||= "x" * 300'),
    "a cache that is cleared when full": Case(
        "cache = {}; n = 0", 'cache[n += 1] = "x" * 300; cache.clear if cache.size > 7000'
    ),
    "a buffer that is flushed": Case('log = +""', 'log << "x" * 100; log = +"" if log.size > 2_000_000'),
    "a weak map": Case("seen = ObjectSpace::WeakMap.new", "seen[Object.new] = true"),
}
