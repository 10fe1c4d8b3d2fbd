#include "sampler/server/stack/served_models.h"

#include "sampler/formats/file.h"
#include "workers/models/trained.h"

static void free_trained(void *data)
{
    trained_t *trained = data;
    trained_destroy(&trained);
}

static int add_model(GHashTable *models, const char *path, err_t *err)
{
    g_autofree char *name = g_filename_display_basename(path);
    char *extension = strrchr(name + 1, '.');
    if (extension)
        *extension = '\0';
    if (g_hash_table_contains(models, name))
        return err_set(err, ERR_USAGE, "--model: two files give the name %s", name);
    g_autoptr(GBytes) file = file_read(path, MODEL_MAX_BYTES, err);
    if (!file)
        return -1;
    trained_t *trained = trained_open(file, NULL, NULL, err);
    if (!trained)
        return err_prefix(err, "%s", path);
    g_hash_table_insert(models, g_steal_pointer(&name), trained);
    return 0;
}

GHashTable *served_models_open(const json_t *paths, err_t *err)
{
    g_autoptr(GHashTable) models =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_trained);
    for (size_t i = 0; i < json_array_size(paths); i++)
        if (add_model(models, json_string_value(json_array_get(paths, i)), err) < 0)
            return NULL;
    return g_steal_pointer(&models);
}
