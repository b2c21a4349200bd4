/* What every stage shares: where output goes, and how one escape is spelled. Knows nothing of Ruby, so that the
 * fuzzer can run the stages alone. Input is always valid UTF-8: Ruby has checked that already. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { SCRIPT_SAFE = 1, ASCII_ONLY = 2, MODES = 4 };

/* Room past `limit`, for one block that is all escapes (5 more bytes for each of 32) and a store that overshoots. */
enum { SLACK = 256 };

/* The buffer starts with room for every string unescaped, so plain text is copied with no check at all. Only an
 * escape asks for more. The current string's output should end by `limit`; later strings have their room beyond. */
struct sink {
    char *limit;
    /* Adds SLACK bytes or more, and returns where `out` is now. */
    char *(*grow)(struct sink *, char *out);
};

/* Two words, so that it travels in registers. With a third it would go through the stack, where a wide read must wait
 * for the narrow writes before it, and that wait is longer than all the work on a short string. */
struct text {
    const uint8_t *at, *end;
};

/* `is_ascii` is Ruby's cached coderange. */
typedef char *stage_function(struct sink *, char *out, struct text, int mode, bool is_ascii);

INLINE char *reserve(struct sink *sink, char *out, size_t unread) {
    return __builtin_expect(sink->limit - out < (ptrdiff_t)unread, 0) ? sink->grow(sink, out) : out;
}

INLINE char *copy(char *out, const uint8_t *from, const uint8_t *to) {
    memcpy(out, from, (size_t)(to - from));
    return out + (to - from);
}

INLINE int sequence_length(uint8_t lead) { return lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4; }

INLINE uint32_t decode(const uint8_t *at, int length) {
    uint32_t code = length == 1 ? at[0] : at[0] & (0xFFu >> (length + 1));
    for (int i = 1; i < length; i++) code = code << 6 | (at[i] & 0x3F);
    return code;
}

INLINE bool must_escape(uint32_t code, int mode) {
    if (code < 0x20 || code == '"' || code == '\\') return true;
    if (mode & SCRIPT_SAFE && (code == '/' || code == 0x2028 || code == 0x2029)) return true;
    return mode & ASCII_ONLY && code >= 0x80;
}

static char *write_unit(char *out, uint32_t unit) {
    *out++ = '\\';
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) *out++ = "0123456789abcdef"[unit >> shift & 15];
    return out;
}

static char *write_escape(char *out, uint32_t code) {
    static const char letters[0x5D] = {['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r',
                                       ['\t'] = 't', ['"'] = '"',  ['/'] = '/',  ['\\'] = '\\'};
    if (code < sizeof letters && letters[code]) {
        *out++ = '\\';
        *out++ = letters[code];
        return out;
    }
    if (code < 0x10000) return write_unit(out, code);
    return write_unit(write_unit(out, 0xD800 + ((code - 0x10000) >> 10)), 0xDC00 + (code & 0x3FF));
}

/* Copies the plain run that has been passed over, then escapes the character at `text->at` and steps past it. */
INLINE char *flush_and_escape(struct sink *sink, char *out, const uint8_t **run, struct text *text) {
    int length = sequence_length(*text->at);
    out = copy(reserve(sink, out, (size_t)(text->end - *run)), *run, text->at);
    out = write_escape(out, decode(text->at, length));
    *run = text->at += length;
    return out;
}
