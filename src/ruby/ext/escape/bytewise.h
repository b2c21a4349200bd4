/* Stages 1 to 5, which look at one character at a time. teaching/escape/models.rb has each in Ruby. */
#pragma once
#include "tables.h"

static __attribute__((noinline)) /* so that stages 2 and 3 fall back on the very same instructions */
char *escape_by_code_points(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) {
    const uint8_t *run = text.at;
    while (text.at < text.end) {
        int length = sequence_length(*text.at);
        uint32_t code = decode(text.at, length);
        if (must_escape(code, mode)) out = flush_and_escape(sink, out, &run, &text);
        else text.at += length;
    }
    return copy(out, run, text.end);
}

INLINE char *escape_with_ascii_path(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) {
    if (!is_ascii) return escape_by_code_points(sink, out, text, mode, is_ascii);
    const uint8_t *run = text.at;
    while (text.at < text.end) {
        if (must_escape(*text.at & 0x7F, mode)) out = flush_and_escape(sink, out, &run, &text);
        else text.at++;
    }
    return copy(out, run, text.end);
}

INLINE char *escape_with_flag_table(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) {
    if (!is_ascii) return escape_by_code_points(sink, out, text, mode, is_ascii);
    const uint8_t *run = text.at, *table = flags[mode];
    while (text.at < text.end) {
        if (table[*text.at]) out = flush_and_escape(sink, out, &run, &text);
        else text.at++;
    }
    return copy(out, run, text.end);
}

/* Branches, and not `at += entry`: the processor guesses a branch and runs ahead, but must wait for a load. */
static __attribute__((noinline)) /* so that the two stages run the very same instructions, with another table */
char *walk_lengths(struct sink *sink, char *out, struct text text, const uint8_t *table) {
    const uint8_t *run = text.at;
    while (text.at < text.end) {
        uint8_t entry = table[*text.at];
        if (__builtin_expect(entry == 1, 1)) text.at++;
        else if (entry == 3) text.at += 3;
        else if (entry == ESCAPE || (entry == LOOK_CLOSER && is_separator(text.at)))
            out = flush_and_escape(sink, out, &run, &text);
        else text.at += entry == LOOK_CLOSER ? 3 : entry;
    }
    return copy(out, run, text.end);
}

INLINE char *escape_with_length_table(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) {
    return walk_lengths(sink, out, text, lengths[mode]);
}

INLINE char *escape_with_e2_entry(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) {
    return walk_lengths(sink, out, text, lengths_with_e2[mode]);
}
