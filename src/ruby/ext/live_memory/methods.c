/* Ruby's functions are declared here and not included, since these few are the same from 2.3 on. They are weak, because
 * the library is also preloaded into the shell that starts a server.
 */
#include "live_memory.h"

#include <malloc.h>
#include <stdint.h>

typedef unsigned long VALUE;

#define OF_RUBY extern __attribute__((weak))

OF_RUBY VALUE rb_path2class(const char *);
OF_RUBY void rb_define_singleton_method(VALUE, const char *, VALUE (*)(VALUE), int);
OF_RUBY VALUE rb_ll2inum(long long);
OF_RUBY VALUE rb_str_new_cstr(const char *);
OF_RUBY VALUE rb_ary_new_from_args(long, ...);
OF_RUBY VALUE rb_ary_push(VALUE, VALUE);
OF_RUBY void rb_objspace_each_objects(int (*)(void *, void *, size_t, void *), void *);

struct totals {
    long bytes, blocks, record_bytes;
};

/* A page of the default collector begins with a pointer to the record of its bitmaps, which is a block from malloc. */
static long size_of_record(char *start, char *end)
{
    if (end - start < HEAP_PAGE_BYTES / 2) return 0;

    return (long) malloc_usable_size(*(void **) (start - (uintptr_t) start % HEAP_PAGE_BYTES));
}

/* A slot begins with its object's flags, which are zero if it is free. */
static int add_page(void *start, void *end, size_t slot_bytes, void *context)
{
    struct totals *totals = context;
    long record_bytes = size_of_record(start, end);
    /* malloc rounds a few of them further up. */
    if (!totals->record_bytes || record_bytes < totals->record_bytes) totals->record_bytes = record_bytes;

    for (char *slot = start; slot < (char *) end; slot += slot_bytes) {
        if (!*(VALUE *) slot) continue;

        totals->bytes += (long) slot_bytes;
        totals->blocks++;
    }
    return 0;
}

static VALUE totals(VALUE self)
{
    struct totals found = {held_bytes, held_blocks, 0};
    rb_objspace_each_objects(add_page, &found);
    return rb_ary_new_from_args(3, rb_ll2inum(found.bytes), rb_ll2inum(found.blocks), rb_ll2inum(found.record_bytes));
}

static VALUE start_tracing(VALUE self)
{
    tracing = 1;
    return self;
}

static VALUE stop_tracing(VALUE self)
{
    tracing = 0;
    return self;
}

static void add_row(const char *library, size_t offset, size_t bytes, void *rows)
{
    VALUE row = rb_ary_new_from_args(3, rb_str_new_cstr(library), rb_ll2inum(offset), rb_ll2inum(bytes));
    rb_ary_push(*(VALUE *) rows, row);
}

static VALUE traced_blocks(VALUE self)
{
    VALUE rows = rb_ary_new_from_args(0);
    each_traced_block(add_row, &rows);
    return rows;
}

void Init_live_memory(void)
{
    is_required = 1;
    VALUE module = rb_path2class("Rubylab::Worker::LiveMemory");
    rb_define_singleton_method(module, "totals", totals, 0);
    rb_define_singleton_method(module, "start_tracing", start_tracing, 0);
    rb_define_singleton_method(module, "stop_tracing", stop_tracing, 0);
    rb_define_singleton_method(module, "traced_blocks", traced_blocks, 0);
}
