#include "workers/models/encoders/model_files.h"

#include "workers/models/encoders/hub.h"

#include <math.h>
#include <xxhash.h>

enum {
    MAX_JSON_BYTES = 64 << 20
};

struct model_files {
    char *folder; /* one of these two is set */
    hub_model_t *hub;
    uint64_t hash;
};

model_files_t *model_files_in_folder(const char *folder)
{
    model_files_t *self = g_new0(model_files_t, 1);
    self->folder = g_strdup(folder);
    return self;
}

model_files_t *model_files_on_hub(const char *name, const progress_t *progress)
{
    model_files_t *self = g_new0(model_files_t, 1);
    self->hub = hub_model_new(name, progress);
    return self;
}

void model_files_destroy(model_files_t **self_p)
{
    model_files_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    hub_model_destroy(&self->hub);
    g_free(self->folder);
    g_free(self);
}

int model_files_map(model_files_t *self, const char *name, GBytes **content, err_t *err)
{
    *content = NULL;
    g_autofree char *path = self->folder ? g_build_filename(self->folder, name, NULL) : NULL;
    if (self->hub && hub_model_fetch(self->hub, name, &path, err))
        return -1;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return 0;
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &error);
    if (!file)
        return err_set(err, ERR_SYSTEM, "%s", error->message);
    const char *bytes = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    static const char pointer[] = "version https://git-lfs";
    if (size >= sizeof pointer && memcmp(bytes, pointer, sizeof pointer - 1) == 0)
        return err_set(err, ERR_INPUT, "%s is only a Git LFS pointer: run git lfs pull", name);
    if (size == 0)
        return err_set(err, ERR_INPUT, "%s is empty", name);
    self->hash = XXH3_64bits_withSeed(bytes, size, self->hash);
    *content = g_mapped_file_get_bytes(file);
    return 0;
}

int model_files_json(model_files_t *self, const char *name, bool required, json_t **json,
                     err_t *err)
{
    *json = NULL;
    g_autoptr(GBytes) content = NULL;
    if (model_files_map(self, name, &content, err))
        return -1;
    if (!content)
        return required ? err_set(err, ERR_INPUT, "the model has no %s", name) : 0;
    size_t size;
    const char *text = g_bytes_get_data(content, &size);
    if (size > MAX_JSON_BYTES)
        return err_set(err, ERR_LIMIT, "%s is larger than %d MiB", name, MAX_JSON_BYTES >> 20);
    size_t bom = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    /* A length without a limit is written as 10^30, which no integer holds. */
    json_error_t error;
    *json = json_loadb(text + bom, size - bom, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (!*json)
        return err_set(err, ERR_INPUT, "%s is damaged: line %d: %s", name, error.line, error.text);
    return 0;
}

uint64_t model_files_hash(const model_files_t *self)
{
    return self->hash;
}

const char *field_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key)) ?: "";
}

bool field_is(const json_t *object, const char *key, const char *text)
{
    return g_str_equal(field_text(object, key), text);
}

bool field_flag(const json_t *object, const char *key, bool fallback)
{
    const json_t *value = json_object_get(object, key);
    return json_is_boolean(value) ? json_is_true(value) : fallback;
}

int64_t whole_number(const json_t *value)
{
    double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number <= INT32_MAX && number == floor(number) ? (int64_t)number : -1;
}
