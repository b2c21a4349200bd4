/* What the C in a cell can use without including anything. */
#include <ruby.h>
#include <ruby/encoding.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Otherwise printf's text would come after Ruby's, or be lost in a crash. */
static __attribute__((constructor)) void rubylab_unbuffer(void) { setvbuf(stdout, NULL, _IONBF, 0); }
