/* Binds the stages to Ruby. */
#include "bytewise.h"
#include "driver.h"
#include "vectors.h"

typedef VALUE generator(VALUE input, int mode);

/* A constant mode lets the compiler drop the other modes' tests from the usual one. */
#define GENERATOR(name, stage)                                                          \
    static VALUE name(VALUE input, int mode) {                 \
        return mode == 0 ? generate_by(stage, input, 0) : generate_by(stage, input, mode); \
    }

GENERATOR(by_code_points, escape_by_code_points)
GENERATOR(by_ascii_path, escape_with_ascii_path)
GENERATOR(by_flag_table, escape_with_flag_table)
GENERATOR(by_length_table, escape_with_length_table)
GENERATOR(by_e2_entry, escape_with_e2_entry)
GENERATOR(by_words, escape_by_words)

#if defined(__x86_64__)
GENERATOR(by_sse2, escape_by_sse2)
AVX2 GENERATOR(by_avx2, escape_by_avx2)
static generator *by_widest_vectors(void) { return __builtin_cpu_supports("avx2") ? by_avx2 : by_sse2; }
#else
static generator *by_widest_vectors(void) { return by_words; }
#endif

enum { STAGES = 7 };
static generator *generators[STAGES] = {by_code_points,  by_ascii_path, by_flag_table,
                                        by_length_table, by_e2_entry,   by_words};

static VALUE generate(VALUE self, VALUE input, VALUE stage_number, VALUE mode_number) {
    int stage = NUM2INT(stage_number), mode = NUM2INT(mode_number);
    if (stage < 0 || stage >= STAGES || mode < 0 || mode >= MODES) rb_raise(rb_eArgError, "no such stage or mode");
    return generators[stage](input, mode);
}

void Init_rubylab_escape(void) {
    fill_tables();
    generators[STAGES - 1] = by_widest_vectors();
    rb_define_singleton_method(rb_path2class("Rubylab::Escape::Native"), "generate", generate, 3);
}
