#include "sampler/store/classes.h"

#include "proto/params.h"
#include "sampler/formats/label.h"

enum {
    NAMES_PER_CALL = 128
};

struct class_list {
    GHashTable *places; /* name to its first place */
    GPtrArray *names;   /* in that order */
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

json_t *classes_arrange(json_t *result)
{
    const json_t *declared = json_object_get(result, "declared");
    const json_t *used = json_object_get(result, "used");
    json_t *names = json_array(), *counts = json_object();
    for (size_t i = 0; i < json_array_size(declared); i++) {
        json_t *name = json_array_get(declared, i);
        if (!json_object_get(counts, json_string_value(name)))
            json_array_append(names, name);
        json_object_set_new(counts, json_string_value(name), json_integer(0));
    }
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (size_t i = 0; i + 1 < json_array_size(used); i += 2) {
        const char *name = json_string_value(json_array_get(used, i));
        if (!json_object_get(counts, name))
            g_ptr_array_add(others, (char *)name);
        json_object_set(counts, name, json_array_get(used, i + 1));
    }
    g_ptr_array_sort(others, compare_names);
    for (size_t i = 0; i < others->len; i++)
        json_array_append_new(names, json_string_nocheck(others->pdata[i]));
    json_object_set_new(result, "classes", names);
    json_object_del(result, "declared");
    json_object_del(result, "used");
    return counts;
}

class_list_t *class_list_new(void)
{
    class_list_t *self = g_new(class_list_t, 1);
    *self = (class_list_t){.places = g_hash_table_new(g_str_hash, g_str_equal),
                           .names = g_ptr_array_new_with_free_func(g_free)};
    return self;
}

void class_list_destroy(class_list_t **self_p)
{
    g_autofree class_list_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_hash_table_unref(self->places);
    g_ptr_array_unref(self->names);
}

void class_list_add(class_list_t *self, const char *label, size_t place)
{
    if (g_hash_table_contains(self->places, label))
        return;
    g_auto(GStrv) names = label_split(label);
    for (char **name = names; *name; name++) {
        if (g_hash_table_contains(self->places, *name))
            continue;
        char *kept = g_strdup(*name);
        g_ptr_array_add(self->names, kept);
        g_hash_table_insert(self->places, kept, GSIZE_TO_POINTER(place));
    }
}

int64_t class_list_check(const class_list_t *self, store_t *store, const char *project,
                         size_t *place, err_t *err)
{
    int64_t fresh = 0;
    for (size_t first = 0; first < self->names->len;) {
        json_t *names = json_array();
        for (size_t i = first; i < MIN(first + NAMES_PER_CALL, self->names->len); i++)
            json_array_append_new(names, json_string(self->names->pdata[i]));
        json_t *args = json_pack("{s:o, s:I}", "names", names, "fresh", (json_int_t)fresh);
        json_auto_t *result = store_ask(store, "check_classes", project, args, err);
        if (!result)
            return -1;
        first += (size_t)params_int(result, "taken");
        if (params_string(result, "problem")) {
            *place = GPOINTER_TO_SIZE(g_hash_table_lookup(self->places, self->names->pdata[first]));
            return err_set(err, ERR_INPUT, "%s", params_string(result, "problem"));
        }
        fresh = params_int(result, "fresh");
    }
    return fresh;
}
