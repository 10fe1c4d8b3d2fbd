#include "sampler/local/item_file.h"

#include "sampler/formats/npy.h"

items_t *item_file_read(const char *path, const json_t *options, read_mode_t mode,
                        const progress_t *progress, err_t *err)
{
    read_options_t reading = read_options(options, mode);
    OWNED(strings) *notes = strings_new();
    items_t *items = items_read(path, &reading, notes, err);
    progress_notes(progress, notes);
    return items;
}

static int append_file(vectors_t **all, const char *path, err_t *err)
{
    OWNED(npy) *file = npy_read(path, err);
    if (!file)
        return -1;
    if (file->n_columns == 0 || file->n_columns > VECTORS_MAX_DIM)
        return err_set(err, ERR_LIMIT, "%s: vectors need 1 to %d columns, not %zu", path,
                       VECTORS_MAX_DIM, file->n_columns);
    if (*all && (*all)->dim != file->n_columns)
        return err_set(err, ERR_INPUT, "%s has %zu columns, and the vectors before it have %u",
                       path, file->n_columns, (*all)->dim);
    OWNED(vectors) *vectors = vectors_new(file->values, file->n_rows, (uint32_t)file->n_columns);
    if (*all)
        vectors_append(*all, vectors);
    else
        *all = g_steal_pointer(&vectors);
    return 0;
}

vectors_t *item_file_vectors(const json_t *paths, err_t *err)
{
    OWNED(vectors) *all = NULL;
    for (size_t i = 0; i < MAX(json_array_size(paths), 1); i++) {
        const json_t *path = json_is_array(paths) ? json_array_get(paths, i) : paths;
        if (append_file(&all, json_string_value(path), err) < 0)
            return NULL;
    }
    return g_steal_pointer(&all);
}
