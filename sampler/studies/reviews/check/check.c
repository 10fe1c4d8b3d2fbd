#include "sampler/studies/reviews/check/check.h"

#include "proto/params.h"
#include "sampler/formats/json_figure.h"
#include "sampler/studies/reviews/formats/form.h"
#include "sampler/studies/reviews/links/linker.h"
#include "sampler/studies/reviews/tasks/pragmatics.h"
#include "sampler/studies/reviews/tasks/score.h"
#include "sampler/studies/reviews/tasks/skim.h"
#include "workers/models/moderate.h"

#include <math.h>

enum {
    PASSAGES_TO_REREAD = 5
};

static json_t *plain_sentences(const review_t *review)
{
    json_t *rows = json_array();
    for (size_t f = 0; f < review->fields->len; f++) {
        const review_field_t *field = review_field(review, f);
        for (size_t s = 0; s < field->sentences->len; s++) {
            g_autofree char *text = passage_text(passages_get(field->sentences, s), field->text);
            json_array_append_new(rows, json_pack("{s:s}", "text", text));
        }
    }
    return rows;
}

/* Moderation splits by its own rules, so one of these sentences may be several of its. */
static int judge_tone(check_t *self, err_t *err)
{
    for (size_t i = 0; i < json_array_size(self->sentences); i++) {
        json_t *row = json_array_get(self->sentences, i);
        json_auto_t *verdicts = moderate_review(self->models->harshness, params_string(row, "text"),
                                                self->models->moderation, err);
        if (!verdicts)
            return -1;
        for (size_t v = 0; v < json_array_size(verdicts) && !params_flag(row, "harsh"); v++) {
            const json_t *verdict = json_array_get(verdicts, v);
            json_object_set(row, "tone", json_object_get(verdict, "score"));
            json_object_set(row, "harsh", json_object_get(verdict, "flagged"));
        }
    }
    return 0;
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

check_t *check_new(const version_t *paper, const review_t *review, const check_models_t *models,
                   err_t *err)
{
    OWNED(linker) *linker = linker_new(paper->document);
    OWNED(check) *self = g_new(check_t, 1);
    *self =
        (check_t){paper, review, models, NULL, NAN, linker_find(linker, review), g_ptr_array_new()};
    self->sentences = models->pragmatics ? pragmatics_predict(models->pragmatics, review, err)
                                         : plain_sentences(review);
    if (!self->sentences || (models->harshness && judge_tone(self, err) < 0) ||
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
    size_t classes[PRAGMATICS_NONE + 1] = {0}, harsh = 0, resolved = 0;
    for (size_t i = 0; i < json_array_size(self->sentences); i++) {
        const json_t *row = json_array_get(self->sentences, i);
        classes[pragmatics_of_label(params_string(row, "label") ?: "")]++;
        harsh += params_flag(row, "harsh");
    }
    for (size_t i = 0; i < self->links->len; i++)
        resolved += g_array_index(self->links, link_t, i).node != NULL;
    json_t *record = json_object();
    set_count(record, "sentences", json_array_size(self->sentences));
    for (size_t c = 0; self->models->pragmatics && c < PRAGMATICS_NONE; c++) {
        g_autofree char *key = form_key(pragmatics_names[c]);
        set_count(record, key, classes[c]);
    }
    if (self->models->harshness)
        set_count(record, "harsh", harsh);
    if (self->models->score)
        json_object_set_new(record, "score", json_figure(self->score));
    set_count(record, "links", resolved);
    set_count(record, "not_found", self->links->len - resolved);
    return record;
}
