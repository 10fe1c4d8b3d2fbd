/* Declares fuzz targets. All are in one program, and $FUZZ_TARGET chooses among them. */
#pragma once

#include "cartography/base/base.h"

typedef void fuzz_fn(GBytes *input);
void fuzz_register(const char *name, fuzz_fn *run, void (*add_seeds)(void));

/* Its seeds are the files in seeds/NAME, and what `add_seeds` makes unless that is NULL. Binary
 * layouts that change with the code make their seeds, so that those cannot go stale. */
#define FUZZ_TARGET(name, add_seeds)                               \
    static fuzz_fn fuzz_##name;                                    \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        fuzz_register(#name, fuzz_##name, add_seeds);              \
    }                                                              \
    static void fuzz_##name(GBytes *input)

/* Takes the reference. */
void fuzz_add_seed(GBytes *seed);

/* An input of several parts has this between them. */
#define FUZZ_SEPARATOR "\n~~\n"
/* Its parts, as GBytes of their own, and then empty ones until there are at least `least`. */
GPtrArray *fuzz_split(GBytes *input, size_t least);
/* The input up to its first NUL. Caller frees. */
char *fuzz_string(GBytes *input);
/* A path in $TMPDIR, which lasts until the program ends. */
const char *fuzz_path(const char *name);
/* Puts the input there, for a reader that takes only paths. */
const char *fuzz_file(const char *name, GBytes *input);
/* Stops the program unless a failed call left a code and a message in UTF-8. */
void fuzz_check_refusal(const err_t *err);
