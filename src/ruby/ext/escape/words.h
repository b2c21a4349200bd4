/* Stage 6: eight bytes at a time in an ordinary register. Plain C, so it serves every processor. */
#pragma once
#include "tables.h"

#define EVERY_BYTE(byte) (0x0101010101010101ull * (byte))

/* Not zero if some byte is below `bound`: only such a byte borrows, and gains a top bit that it did not have. */
INLINE uint64_t any_below(uint64_t word, uint8_t bound) {
    return (word - EVERY_BYTE(bound)) & ~word & EVERY_BYTE(0x80);
}

INLINE uint64_t any_equal(uint64_t word, uint8_t byte) { return any_below(word ^ EVERY_BYTE(byte), 1); }

INLINE bool word_is_plain(uint64_t word, int mode) {
    uint64_t found = any_below(word, 0x20) | any_equal(word, '"') | any_equal(word, '\\');
    if (mode & SCRIPT_SAFE) found |= any_equal(word, '/') | any_equal(word, 0xE2);
    if (mode & ASCII_ONLY) found |= word & EVERY_BYTE(0x80);
    return !found;
}

/* Writes up to `stop`, 32 bytes away at most, or just past it where a character lies across it. */
INLINE char *write_each_byte(struct sink *sink, char *out, struct text *text, const uint8_t *stop, int mode) {
    out = reserve(sink, out, (size_t)(text->end - text->at));
    const uint8_t *at = text->at;
    while (at < stop) {
        if (mode == 0) {
            const struct spelling *spelling = &spellings[*at++];
            memcpy(out, spelling, sizeof *spelling);
            out += spelling->length;
        } else if (flags[mode][*at] && (*at != 0xE2 || mode & ASCII_ONLY || is_separator(at))) {
            int length = sequence_length(*at);
            out = write_escape(out, decode(at, length));
            at += length;
        } else {
            *out++ = (char)*at++;
        }
    }
    text->at = at;
    return out;
}

INLINE char *escape_by_words(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) {
    while (text.end - text.at >= 8) {
        uint64_t word;
        memcpy(&word, text.at, 8);
        if (word_is_plain(word, mode)) {
            out = copy(out, text.at, text.at + 8);
            text.at += 8;
        } else {
            out = write_each_byte(sink, out, &text, text.at + 8, mode);
        }
    }
    return write_each_byte(sink, out, &text, text.end, mode);
}
