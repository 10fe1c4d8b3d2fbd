#include "sampler/scheduler/goals/guesses.h"

#include "sampler/scheduler/goals/answers.h"
#include "workers/models/trained.h"

/* Caller frees. */
static char *answer_text(const decisions_t *decisions, size_t i, const strings_t *classes)
{
    if (decisions->out_of_scope[i])
        return g_strdup(ANSWER_OUT_OF_SCOPE);
    json_auto_t *label = target_json(decisions->labels, i, classes);
    return label_from_json(label, &(err_t){0});
}

/* Caller frees. */
static uint32_t *read_groups(const pool_view_t *view, size_t number, size_t n, err_t *err)
{
    const errand_t *errand = &view->errand;
    OWNED(shard) *shard = store_read_groups(errand->workshop->store, errand->project, number, err);
    if (!shard)
        return NULL;
    uint32_t *groups = g_new(uint32_t, n + 1);
    for (size_t i = 0; i < n; i++)
        groups[i] =
            shard->groups && i < shard->n ? shard->groups[i] : (uint32_t)(number * SHARD_ROWS + i);
    return groups;
}

guesses_t *guesses_make(const project_model_t *model, const understudy_t *understudy,
                        const pool_view_t *view, size_t shard, const strings_t *texts, err_t *err)
{
    OWNED(guesses) *self = g_new(guesses_t, 1);
    *self = (guesses_t){.n = texts->n,
                        .answers = strings_of((const char *[]){"", NULL}),
                        .which = g_new0(uint32_t, texts->n + 1),
                        .confidence = g_new0(float, texts->n + 1)};
    if (!labeler_can_decide(model->labeler))
        return g_steal_pointer(&self);
    g_autofree uint32_t *groups = read_groups(view, shard, texts->n, err);
    if (!groups)
        return NULL;
    OWNED(examples) *examples = understudy
                                    ? understudy_examples(understudy, view, texts, groups, err)
                                    : pool_view_examples(view, shard, texts, err);
    if (!examples)
        return NULL;
    OWNED(decisions) *decisions = project_model_decide(model, examples, groups);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < self->n; i++) {
        g_autofree char *answer = answer_text(decisions, i, model->classes);
        self->confidence[i] = decisions->confidence[i];
        self->which[i] = answer ? GPOINTER_TO_UINT(g_hash_table_lookup(places, answer)) : 0;
        if (self->which[i] || !answer)
            continue;
        self->which[i] = (uint32_t)self->answers->n;
        strings_add(self->answers, answer);
        g_hash_table_insert(places, g_steal_pointer(&answer), GUINT_TO_POINTER(self->which[i]));
    }
    return g_steal_pointer(&self);
}

void guesses_destroy(guesses_t **self_p)
{
    g_autofree guesses_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    strings_destroy(&self->answers);
    g_free(self->which);
    g_free(self->confidence);
}

void guesses_copy_row(guesses_t *self, size_t i, const guesses_t *other, size_t j)
{
    self->confidence[i] = other->confidence[j];
    if (g_str_equal(guesses_get(self, i), guesses_get(other, j)))
        return;
    g_autofree char *answer = g_strdup(guesses_get(other, j));
    self->which[i] = (uint32_t)self->answers->n;
    strings_add(self->answers, answer);
}

void guesses_pack(const guesses_t *self, GByteArray *out)
{
    strings_pack(self->answers, out);
    pack_u32(out, (uint32_t)self->n);
    pack_array(out, self->which, self->n, sizeof *self->which);
    pack_array(out, self->confidence, self->n, sizeof *self->confidence);
}

guesses_t *guesses_unpack(unpack_t *in)
{
    OWNED(guesses) *self = g_new0(guesses_t, 1);
    self->answers = strings_unpack(in);
    self->n = unpack_u32(in);
    self->which = unpack_array(in, self->n, sizeof *self->which);
    self->confidence = unpack_array(in, self->n, sizeof *self->confidence);
    for (size_t i = 0; !in->failed && i < self->n; i++)
        unpack_require(in, self->which[i] < self->answers->n);
    return in->failed ? NULL : g_steal_pointer(&self);
}
