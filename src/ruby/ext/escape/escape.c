/* Binds the stages to Ruby. All write straight into the String that is returned, so they differ only in the scan. */
#include <ruby.h>
#include <ruby/encoding.h>

#include "bytewise.h"
#include "vectors.h"

enum { STAGES = 7 };
static stage_function *stages[STAGES] = {escape_by_code_points,    escape_with_ascii_path, escape_with_flag_table,
                                         escape_with_length_table, escape_with_e2_entry,   escape_by_words};
static int utf8_index;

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

static inline int coderange(VALUE string) {
    int cached = RB_ENC_CODERANGE(string);
    return cached == RUBY_ENC_CODERANGE_UNKNOWN ? rb_enc_str_coderange(string) : cached;
}

static inline bool is_ready(VALUE string) {
    if (!RB_TYPE_P(string, T_STRING)) return false;
    int range = coderange(string);
    return range == RUBY_ENC_CODERANGE_7BIT ||
           (range == RUBY_ENC_CODERANGE_VALID && RB_ENCODING_GET_INLINED(string) == utf8_index);
}

/* Returns nil unless every item is valid UTF-8 already; the Ruby side then converts or refuses. No Ruby code runs in
 * here, so nothing can change a string between its measuring and its writing. */
static VALUE generate(VALUE self, VALUE input, VALUE stage_number, VALUE mode_number) {
    int stage = NUM2INT(stage_number), mode = NUM2INT(mode_number);
    if (stage < 0 || stage >= STAGES || mode < 0 || mode >= MODES) rb_raise(rb_eArgError, "no such stage or mode");
    bool is_array = RB_TYPE_P(input, T_ARRAY);
    long count = is_array ? RARRAY_LEN(input) : 1, plain_size = 2;
    for (long i = 0; i < count; i++) {
        VALUE item = is_array ? RARRAY_AREF(input, i) : input;
        if (!is_ready(item)) return Qnil;
        plain_size += RSTRING_LEN(item) + 3;
    }

    long spare = plain_size / 32;
    struct string_sink target = {{NULL, grow_string}, rb_str_buf_new(plain_size + spare + SLACK)};
    /* Were it known, setting the length would scan all that was written. */
    RB_ENC_CODERANGE_CLEAR(target.string);
    char *out = RSTRING_PTR(target.string);
    target.sink.limit = out + spare;
    if (is_array) *out++ = '[';
    for (long i = 0; i < count; i++) {
        VALUE item = is_array ? RARRAY_AREF(input, i) : input;
        const uint8_t *bytes = (const uint8_t *)RSTRING_PTR(item);
        long size = RSTRING_LEN(item);
        struct text text = {bytes, bytes + size, RB_ENC_CODERANGE(item) == RUBY_ENC_CODERANGE_7BIT};
        target.sink.limit += size + 3;
        if (i) *out++ = ',';
        *out++ = '"';
        out = stages[stage](&target.sink, out, text, mode);
        *out++ = '"';
        RB_GC_GUARD(item);
    }
    if (is_array) *out++ = ']';
    rb_str_set_len(target.string, out - RSTRING_PTR(target.string));
    RB_GC_GUARD(input);
    return rb_enc_associate_index(target.string, utf8_index);
}

void Init_rubylab_escape(void) {
    fill_tables();
    stages[STAGES - 1] = widest_stage();
    utf8_index = rb_utf8_encindex();
    rb_define_singleton_method(rb_path2class("Rubylab::Escape::Native"), "generate", generate, 3);
}
