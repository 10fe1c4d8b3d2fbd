#include "tests/fuzz/fuzz.h"

#include "proto/message.h"

#include <stdio.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static fuzz_fn *chosen;
static void (*add_chosen_seeds)(void);

void fuzz_register(const char *name, fuzz_fn *run, void (*add_seeds)(void))
{
    if (g_strcmp0(name, getenv("FUZZ_TARGET")) != 0)
        return;
    chosen = run;
    add_chosen_seeds = add_seeds;
}

/* GLib's fatal messages end in a trap, for which libFuzzer would not save the input. */
static void abort_instead(int number G_GNUC_UNUSED)
{
    abort();
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    if (!chosen)
        g_error("$FUZZ_TARGET must name a target");
    signal(SIGTRAP, abort_instead);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    if (add_chosen_seeds && getenv("FUZZ_CORPUS"))
        add_chosen_seeds();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GBytes) input = g_bytes_new_static(bytes, size);
    chosen(input);
    return 0;
}

static void write_bytes(const char *path, GBytes *bytes)
{
    FILE *file = fopen(path, "wbe");
    g_assert(file);
    if (g_bytes_get_size(bytes))
        fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), file);
    fclose(file);
}

void fuzz_add_seed(GBytes *seed)
{
    static int n_seeds;
    g_autofree char *path = g_strdup_printf("%s/seed-%d", getenv("FUZZ_CORPUS"), n_seeds++);
    write_bytes(path, seed);
    g_bytes_unref(seed);
}

GPtrArray *fuzz_split(GBytes *input, size_t least)
{
    GPtrArray *parts = frames_new();
    size_t size, gap = strlen(FUZZ_SEPARATOR);
    const char *at = g_bytes_get_data(input, &size), *stop;
    for (; size && (stop = memmem(at, size, FUZZ_SEPARATOR, gap)); at = stop + gap) {
        g_ptr_array_add(parts, g_bytes_new(at, (size_t)(stop - at)));
        size -= (size_t)(stop - at) + gap;
    }
    g_ptr_array_add(parts, g_bytes_new(at, size));
    while (parts->len < least)
        g_ptr_array_add(parts, g_bytes_new_static("", 0));
    return parts;
}

char *fuzz_string(GBytes *input)
{
    size_t size = g_bytes_get_size(input);
    return g_strndup(size ? g_bytes_get_data(input, NULL) : "", size);
}

const char *fuzz_path(const char *name)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), name, NULL);
    return g_intern_string(path);
}

const char *fuzz_file(const char *name, GBytes *input)
{
    remove(fuzz_path(name));
    write_bytes(fuzz_path(name), input);
    return fuzz_path(name);
}

void fuzz_check_refusal(const err_t *err)
{
    g_assert(err->code != ERR_NONE && *err->message && g_utf8_validate(err->message, -1, NULL));
}
