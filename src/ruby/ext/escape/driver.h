/* Leads a stage over a Ruby String, or an Array of them. It writes straight into the String that is returned, so the
 * stages differ only in their scan. A stage that a student writes is led by the same code. */
#pragma once
#include <ruby.h>
#include <ruby/encoding.h>

#include "output.h"

/* Lives on the stack, where the collector sees `string` and so neither frees nor moves it. */
struct string_sink {
    struct sink sink;
    VALUE string;
};

static char *grow_string(struct sink *sink, char *out) {
    VALUE string = ((struct string_sink *)sink)->string;
    char *start = RSTRING_PTR(string);
    long used = out - start, limit = sink->limit - start, capacity = (long)rb_str_capacity(string);
    long more = capacity / 2 + SLACK;
    rb_str_set_len(string, used);
    rb_str_modify_expand(string, capacity + more - used);
    start = RSTRING_PTR(string);
    sink->limit = start + limit + more;
    return start + used;
}

INLINE bool is_ready(VALUE string, int utf8) {
    if (!RB_TYPE_P(string, T_STRING)) return false;
    int range = ENC_CODERANGE(string);
    if (range == ENC_CODERANGE_UNKNOWN) range = rb_enc_str_coderange(string);
    return range == ENC_CODERANGE_7BIT || (range == ENC_CODERANGE_VALID && ENCODING_GET_INLINED(string) == utf8);
}

/* The size of the JSON if nothing needs escaping, or -1 unless every item is valid UTF-8 already. */
INLINE long plain_size(const VALUE *items, long count, int utf8) {
    long size = 2;
    for (long i = 0; i < count; i++) {
        if (!is_ready(items[i], utf8)) return -1;
        size += RSTRING_LEN(items[i]) + 3;
    }
    return size;
}

/* Returns nil unless every item is valid UTF-8 already; the Ruby side then converts or refuses. No Ruby code runs in
 * here, so nothing can change a string between its measuring and its writing. Each stage gets a copy of this function
 * with itself inlined, since a call costs as much as the scan of a short string. */
INLINE VALUE generate_by(stage_function *stage, VALUE input, int mode) {
    bool is_array = RB_TYPE_P(input, T_ARRAY);
    int utf8 = rb_utf8_encindex();
    long count = is_array ? RARRAY_LEN(input) : 1;
    long size = plain_size(is_array ? RARRAY_CONST_PTR(input) : &input, count, utf8);
    if (size < 0) return Qnil;

    long spare = size / 32;
    struct string_sink target = {{NULL, grow_string}, rb_str_buf_new(size + spare + SLACK)};
    /* Were it known, setting the length would scan all that was written. */
    ENC_CODERANGE_CLEAR(target.string);
    char *out = RSTRING_PTR(target.string);
    target.sink.limit = out + spare;
    if (is_array) *out++ = '[';
    for (long i = 0; i < count; i++) {
        VALUE item = is_array ? RARRAY_AREF(input, i) : input;
        const uint8_t *bytes = (const uint8_t *)RSTRING_PTR(item);
        struct text text = {bytes, bytes + RSTRING_LEN(item)};
        bool is_ascii = ENC_CODERANGE(item) == ENC_CODERANGE_7BIT;
        target.sink.limit += text.end - text.at + 3;
        *out++ = '"';
        out = stage(&target.sink, out, text, mode, is_ascii);
        *out++ = '"';
        *out++ = ',';
        RB_GC_GUARD(item);
    }
    /* The last item needs no comma. */
    if (count > 0) out--;
    if (is_array) *out++ = ']';
    rb_str_set_len(target.string, out - RSTRING_PTR(target.string));
    RB_GC_GUARD(input);
    return rb_enc_associate_index(target.string, utf8);
}
