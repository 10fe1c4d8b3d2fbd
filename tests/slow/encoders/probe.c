/* probe SPEC TEXTS OUT: embeds the NUL-terminated texts in a file, for comparisons with peers.
 * Writes raw float32 rows to OUT, and prints the seconds that embedding took.
 * probe SPEC TEXTS: prints a line of token ids for each text. */
#include "workers/models/encoders/encoder.h"

#include <stdio.h>

static int print_ids(const encoder_t *encoder, const strings_t *texts)
{
    for (size_t i = 0, n; i < texts->n; i++) {
        g_autofree uint32_t *ids = encoder_tokenize(encoder, strings_get(texts, i), &n);
        for (size_t j = 0; j < n; j++)
            printf("%u%c", ids[j], j + 1 < n ? ' ' : '\n');
    }
    return 0;
}

static int write_vectors(const encoder_t *encoder, const strings_t *texts, const char *path,
                         err_t *err)
{
    int64_t start = g_get_monotonic_time();
    g_autofree float *rows = encoder_embed(encoder, texts, NULL, err);
    if (!rows)
        return -1;
    printf("%f\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    size_t size = texts->n * encoder_dimension(encoder) * sizeof *rows;
    if (!g_file_set_contents(path, (const char *)rows, (gssize)size, NULL))
        return err_set(err, ERR_SYSTEM, "cannot write %s", path);
    return 0;
}

static int probe(const char *spec, const char *texts_path, const char *out_path, err_t *err)
{
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(texts_path, &bytes, &size, NULL))
        return err_set(err, ERR_SYSTEM, "cannot read %s", texts_path);
    OWNED(strings) *texts = strings_new();
    for (const char *text = bytes; text < bytes + size; text += strlen(text) + 1)
        strings_add(texts, text);
    OWNED(encoder) *encoder = encoder_open(spec, NULL, err);
    if (!encoder)
        return -1;
    return out_path ? write_vectors(encoder, texts, out_path, err) : print_ids(encoder, texts);
}

int main(int argc, char **argv)
{
    err_t err = {.message = "usage: probe SPEC TEXTS [OUT]"};
    if (argc >= 3 && probe(argv[1], argv[2], argv[3], &err) == 0)
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
