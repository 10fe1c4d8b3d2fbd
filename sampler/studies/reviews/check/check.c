#include "sampler/studies/reviews/check/check.h"

#include "proto/params.h"
#include "sampler/formats/json_figure.h"
#include "sampler/studies/reviews/formats/form.h"
#include "sampler/studies/reviews/links/linker.h"
#include "sampler/studies/reviews/tasks/pragmatics.h"
#include "sampler/studies/reviews/tasks/score.h"
#include "sampler/studies/reviews/tasks/skim.h"

#include <math.h>

enum {
    PASSAGES_TO_REREAD = 5
};

/* Each sentence's text and tone, and its pragmatic label where there is a model of those. */
static int judge_sentences(check_t *self, err_t *err)
{
    OWNED(strings) *texts = strings_new();
    review_list_sentences(self->review, texts);
    const assistant_t *pragmatics = self->models->pragmatics;
    json_auto_t *labels =
        pragmatics ? pragmatics_predict(pragmatics, self->review, err) : json_array();
    self->sentences =
        labels ? moderate_sentences(&self->models->judge->moderator, texts, err) : NULL;
    for (size_t i = 0; self->sentences && i < json_array_size(labels); i++)
        json_object_update(json_array_get(self->sentences, i), json_array_get(labels, i));
    return self->sentences ? 0 : -1;
}

static int choose_passages(check_t *self, err_t *err)
{
    g_autoptr(GArray) picks = skim_rank(self->models->skim, self->paper, err);
    g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < self->links->len; i++)
        g_hash_table_add(linked, (void *)g_array_index(self->links, link_t, i).node);
    for (size_t i = 0; picks && i < picks->len && self->reread->len < PASSAGES_TO_REREAD; i++) {
        const node_t *node = g_array_index(picks, skim_pick_t, i).node;
        if (!g_hash_table_contains(linked, node))
            g_ptr_array_add(self->reread, (void *)node);
    }
    return picks ? 0 : -1;
}

bool check_has_paper(const check_t *self)
{
    return self->paper->full_text || *self->paper->abstract;
}

check_t *check_new(const version_t *paper, const review_t *review, const check_models_t *models,
                   err_t *err)
{
    OWNED(linker) *linker = linker_new(paper->document);
    OWNED(check) *self = g_new(check_t, 1);
    *self =
        (check_t){paper, review, models, NULL, NAN, linker_find(linker, review), g_ptr_array_new()};
    if (judge_sentences(self, err) < 0 ||
        (models->score && score_predict(models->score, paper, review, &self->score, err) < 0) ||
        choose_passages(self, err) < 0)
        return NULL;
    return g_steal_pointer(&self);
}

void check_destroy(check_t **self_p)
{
    check_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->sentences);
    g_array_unref(self->links);
    g_ptr_array_unref(self->reread);
    g_free(self);
}

static void set_count(json_t *record, const char *key, size_t count)
{
    json_object_set_new(record, key, json_integer((json_int_t)count));
}

json_t *check_summary(const check_t *self)
{
    size_t classes[PRAGMATICS_NONE + 1] = {0}, harsh = 0, resolved = 0, missing = 0;
    for (size_t i = 0; i < json_array_size(self->sentences); i++) {
        const json_t *row = json_array_get(self->sentences, i);
        classes[pragmatics_of_label(params_string(row, "label") ?: "")]++;
        harsh += params_flag(row, "flagged");
    }
    for (size_t i = 0; i < self->links->len; i++) {
        resolved += g_array_index(self->links, link_t, i).node != NULL;
        missing += g_array_index(self->links, link_t, i).missing;
    }
    json_t *record = json_object();
    set_count(record, "sentences", json_array_size(self->sentences));
    for (size_t c = 0; self->models->pragmatics && c < PRAGMATICS_NONE; c++) {
        g_autofree char *key = form_key(pragmatics_names[c]);
        set_count(record, key, classes[c]);
    }
    set_count(record, "harsh", harsh);
    if (self->models->score)
        json_object_set_new(record, "score", json_figure(self->score));
    set_count(record, "links", resolved);
    set_count(record, "not_found", missing);
    set_count(record, "unchecked", self->links->len - resolved - missing);
    return record;
}
