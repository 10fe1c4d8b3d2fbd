#include "workers/models/harshness/graded.h"

#include "cartography/base/asset.h"
#include "cartography/text/fold.h"

ASSET(harshness_examples, "workers/models/harshness/examples.tsv");

graded_t *graded_new(void)
{
    graded_t *self = g_new(graded_t, 1);
    *self = (graded_t){.texts = strings_new(),
                       .scores = g_array_new(false, false, sizeof(float)),
                       .by_text = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    return self;
}

graded_t *graded_examples(void)
{
    graded_t *self = graded_new();
    g_auto(GStrv) lines = g_strsplit(harshness_examples, "\n", -1);
    /* A credit and a header, then rows of score, kind and text. */
    for (char **line = lines + 2; **line; line++)
        graded_add(self, strrchr(*line, '\t') + 1, (float)g_ascii_strtod(*line, NULL));
    return self;
}

void graded_destroy(graded_t **self_p)
{
    graded_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    strings_destroy(&self->texts);
    g_array_unref(self->scores);
    g_hash_table_unref(self->by_text);
    g_free(self);
}

static float *score_of(const graded_t *self, uint64_t fingerprint)
{
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(self->by_text, &fingerprint));
    return place ? &g_array_index(self->scores, float, place - 1) : NULL;
}

void graded_add(graded_t *self, const char *text, float score)
{
    uint64_t fingerprint = text_fingerprint(text, strlen(text));
    float *known = score_of(self, fingerprint);
    if (known) {
        *known = score;
        return;
    }
    strings_add(self->texts, text);
    g_array_append_val(self->scores, score);
    g_hash_table_insert(self->by_text, g_memdup2(&fingerprint, sizeof fingerprint),
                        GSIZE_TO_POINTER(self->texts->n));
}

const float *graded_find(const graded_t *self, const char *text)
{
    return self ? score_of(self, text_fingerprint(text, strlen(text))) : NULL;
}
