/* Binds a student's `my_stage` to Ruby just as escape.c binds ours, so that a race between them is fair. */
#include <unistd.h>

#include "bytewise.h"
#include "driver.h"
#include "fence.h"
#include "words.h"

INLINE char *my_stage(struct sink *sink, char *out, struct text text, int mode, bool is_ascii);

/* A stage that strays outside its text or its buffer could give the right bytes by luck. */
INLINE char *within_buffer(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) {
    out = my_stage(sink, out, against_fence(text), mode, is_ascii);
    if (out > sink->limit + SLACK) {
        /* Memory is damaged by now, so no Ruby code may run. */
        fputs("The stage wrote past the end of its buffer. An escape needs room, which flush_and_escape makes.\n", stderr);
        _exit(1);
    }
    return out;
}

static VALUE my_generate(VALUE self, VALUE input) { return generate_by(my_stage, input, 0); }

static VALUE my_generate_with_care(VALUE self, VALUE input) { return generate_by(within_buffer, input, 0); }

void Init_cell(void) {
    fill_tables();
    rb_define_global_function("my_generate", my_generate, 1);
    rb_define_global_function("my_generate_with_care", my_generate_with_care, 1);
}
