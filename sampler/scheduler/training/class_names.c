#include "sampler/scheduler/training/class_names.h"

#include "cartography/names/phrase.h"
#include "sampler/formats/targets.h"
#include "sampler/scheduler/training/embedding.h"
#include "sampler/store/classes.h"
#include "sampler/store/pages.h"

static void clear(void *data)
{
    class_names_t *self = data;
    strings_destroy(&self->classes);
    g_bytes_unref(self->vectors);
}

void class_names_destroy(class_names_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear);
}

static strings_t *all_classes(const json_t *settings, const strings_t *used)
{
    OWNED(strings) *names = params_strings(settings, "classes");
    for (size_t i = 0; i < used->n; i++)
        strings_add(names, strings_get(used, i));
    return labels_classes(names);
}

class_names_t *class_names_of(const pool_view_t *view, const strings_t *used, err_t *err)
{
    const errand_t *errand = &view->errand;
    json_auto_t *settings =
        pages_ask(errand->workshop->store, "project_show", errand->project, NULL, err);
    if (!settings)
        return NULL;
    json_decref(classes_arrange(settings));
    OWNED(strings) *classes = all_classes(settings, used);
    OWNED(strings) *phrases = strings_new();
    g_autoptr(GString) key = g_string_new(view->vectors);
    for (size_t c = 0; c < classes->n; c++) {
        const char *name = strings_get(classes, c);
        g_autofree char *phrase =
            class_phrase(name, params_string(json_object_get(settings, "descriptions"), name));
        strings_add(phrases, phrase);
        g_string_append_printf(key, "\n%s\n%s", name, phrase);
    }
    class_names_t *self = pool_notes_recall(view->notes, "class names", key->str);
    OWNED(vectors) *vectors =
        self ? NULL
             : embedding_of_texts(errand, view->vectors, phrases, view->space->dense_dim, err);
    if (!vectors)
        return self;
    self = g_atomic_rc_box_new(class_names_t);
    *self = (class_names_t){.classes = g_steal_pointer(&classes),
                            .vectors = PACKED(vectors_pack, vectors)};
    pool_notes_keep(view->notes, "class names", key->str, self, clear);
    return self;
}
