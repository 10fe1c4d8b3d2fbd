#include "sampler/formats/file.h"
#include "sampler/studies/reviews/formats/itg.h"
#include "sampler/studies/reviews/formats/nlpeer.h"

#include <glib/gstdio.h>
#include <stdlib.h>

enum {
    LONGEST_FOLDER_NAME = 100
};

typedef struct {
    GPtrArray *made; /* paths, in the order that they were made */
    bool reviewers;
} layout_t;

/* The new folder's path, which `made` owns. */
static const char *make_folder(layout_t *self, const char *parent, const char *name, err_t *err)
{
    char *path = g_build_filename(parent, name, NULL);
    g_ptr_array_add(self->made, path);
    return g_mkdir(path, 0777) == 0 || file_error(err, "make", path) == 0 ? path : NULL;
}

/* Takes `value`. Pure ASCII, because NLPeer's loader opens files in the locale's encoding. */
static int write_json(layout_t *self, const char *folder, const char *name, json_t *value,
                      err_t *err)
{
    char *path = g_build_filename(folder, name, NULL);
    g_ptr_array_add(self->made, path);
    char *text = json_dumps(value, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(value);
    int status = file_write(path, text, strlen(text), err);
    free(text);
    return status;
}

static json_t *review_json(const review_t *review, bool reviewers)
{
    json_t *report = json_object(), *spans = json_object(), *ids = json_object();
    for (size_t f = 0; f < review->fields->len; f++) {
        const review_field_t *field = review_field(review, f);
        g_autofree size_t *offsets = passages_in_characters(field->sentences, field->text);
        json_t *field_spans = json_array(), *field_ids = json_array();
        for (size_t i = 0; i < field->sentences->len; i++) {
            json_array_append_new(field_spans, json_pack("[I, I]", (json_int_t)offsets[2 * i],
                                                         (json_int_t)offsets[2 * i + 1]));
            json_array_append_new(field_ids, json_string(passages_get(field->sentences, i)->id));
        }
        json_object_set_new(report, field->name, json_string(field->text));
        json_object_set_new(spans, field->name, field_spans);
        json_object_set_new(ids, field->name, field_ids);
    }
    json_t *meta = json_pack("{s:s*, s:o, s:o}", "license", review->license, "sentences", spans,
                             NLPEER_SENTENCE_IDS, ids);
    if (reviewers)
        json_object_update_missing(meta, review->meta);
    return json_pack("{s:s, s:s?, s:o, s:O, s:o}", "rid", review->id, "reviewer",
                     reviewers ? review->reviewer : NULL, "report", report, "scores",
                     review->scores, "meta", meta);
}

static int write_version(layout_t *self, const char *paper, const version_t *version, err_t *err)
{
    g_autofree char *name = g_strdup_printf("v%u", version->number);
    const char *folder = make_folder(self, paper, name, err);
    if (!folder)
        return -1;
    json_auto_t *meta =
        json_pack("{s:s, s:s, s:s?, s:b}", "title", version->title, "abstract", version->abstract,
                  "license", version->license, NLPEER_FULL_TEXT, version->full_text);
    json_object_update_missing(meta, version->meta);
    json_object_update_missing_new(meta, json_pack("{s:[]}", "authors"));
    json_auto_t *reviews = json_array();
    for (size_t i = 0; i < version->reviews->len; i++)
        json_array_append_new(reviews, review_json(version_review(version, i), self->reviewers));
    if (write_json(self, folder, "meta.json", json_incref(meta), err) < 0 ||
        write_json(self, folder, "paper.itg.json", itg_from_version(version), err) < 0)
        return -1;
    return write_json(self, folder, "reviews.json", json_incref(reviews), err);
}

/* An id is a user's text, so one that is not a plain name is replaced by one that is. */
static char *paper_folder_name(const char *id)
{
    g_autofree char *name = g_strcanon(g_strndup(id, LONGEST_FOLDER_NAME),
                                       G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", '_');
    if (g_str_equal(name, id) && g_ascii_isalnum(*id))
        return g_steal_pointer(&name);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, id, -1);
    return g_strdup_printf("%.12s-%s", hash, name);
}

static const char *start_paper(layout_t *self, const char *data, const review_corpus_t *corpus,
                               size_t draft, err_t *err)
{
    const version_t *version = review_corpus_get(corpus, draft);
    g_autofree char *name = paper_folder_name(version->paper);
    const char *folder = make_folder(self, data, name, err);
    if (!folder)
        return NULL;
    json_t *meta = json_copy(version->paper_meta);
    json_object_set_new(meta, NLPEER_PAPER_ID, json_string(version->paper));
    decision_t decision = review_corpus_decision(corpus, draft);
    if (decision != DECISION_UNKNOWN)
        json_object_set_new(meta, "accepted", json_boolean(decision == DECISION_ACCEPTED));
    return write_json(self, folder, "meta.json", meta, err) < 0 ? NULL : folder;
}

static int write_corpus(layout_t *self, const char *top, const review_corpus_t *corpus, err_t *err)
{
    const char *data = make_folder(self, top, "data", err), *paper = NULL;
    if (!data ||
        write_json(self, data, "meta.json", json_pack("{s:s}", "dataset", corpus->name), err) < 0)
        return -1;
    for (size_t i = 0; i < corpus->versions->len; i++) {
        if (review_corpus_is_draft(corpus, i))
            paper = start_paper(self, data, corpus, i, err);
        if (!paper || write_version(self, paper, review_corpus_get(corpus, i), err) < 0)
            return -1;
    }
    return 0;
}

int nlpeer_write(const review_corpus_t *corpus, const char *folder, bool reviewers, err_t *err)
{
    g_autoptr(GDir) existing = g_dir_open(folder, 0, NULL);
    if (existing && g_dir_read_name(existing))
        return err_set(err, ERR_CONFLICT, "%s is not empty: name a new folder", folder);
    g_autofree char *target = g_canonicalize_filename(folder, NULL);
    g_autofree char *staged = g_strconcat(target, ".partial-XXXXXX", NULL);
    if (!g_mkdtemp_full(staged, 0777))
        return file_error(err, "make", folder);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(made, g_strdup(staged));
    int status = write_corpus(&(layout_t){made, reviewers}, staged, corpus, err);
    if (status == 0 && g_rename(staged, target) != 0)
        status = file_error(err, "make", folder);
    for (size_t i = made->len; status < 0 && i-- > 0;)
        g_remove(made->pdata[i]);
    return status;
}
