#include "sampler/studies/reviews/moderation/findings.h"

#include "cartography/text/pattern.h"
#include "proto/params.h"

#include <math.h>

static strings_t *all_sentences(const docket_t *docket)
{
    strings_t *texts = strings_new();
    for (size_t e = 0; e < docket->entries->len; e++)
        review_list_sentences(docket_get(docket, e)->review, texts);
    return texts;
}

/* Lower is harsher, whichever way the model's scale runs. */
static double turned(const findings_t *self, double score)
{
    return self->judge->moderator.scale.high_is_harsh ? -score : score;
}

static json_t *names_of(const docket_entry_t *entry)
{
    const review_t *review = entry->review;
    g_autofree char *file = g_utf8_make_valid(review->source, -1);
    return json_pack("{s:s*, s:s, s:s, s:s, s:s?}", "id", review->row_id, "file", file, "paper",
                     entry->paper, "review", entry->name, "reviewer", review->reviewer);
}

static void place_sentences(findings_t *self, const docket_entry_t *entry, size_t first,
                            json_t *names)
{
    for (size_t f = 0; f < entry->review->fields->len; f++) {
        const review_field_t *field = review_field(entry->review, f);
        json_auto_t *field_name = json_string(field->name);
        text_cursor_t cursor = {.text = field->text};
        for (size_t s = 0; s < field->sentences->len; s++) {
            const passage_t *passage = passages_get(field->sentences, s);
            json_t *row = json_array_get(self->sentences, first++);
            moderate_locate(row, &cursor, (sentence_t){passage->start, passage->end});
            if (self->docket->one_text)
                continue;
            json_object_update(row, names);
            json_object_set(row, "field", field_name);
        }
    }
}

/* Takes `names`, which becomes its row. */
static finding_t sum_up_review(const findings_t *self, size_t entry, size_t first, json_t *names)
{
    finding_t found = {.row = names,
                       .entry = entry,
                       .first = first,
                       .harshest = INFINITY,
                       .n = review_count_sentences(docket_get(self->docket, entry)->review)};
    const json_t *worst = NULL;
    for (size_t i = first; i < first + found.n; i++) {
        const json_t *row = json_array_get(self->sentences, i);
        double score = turned(self, params_real(row, "score"));
        if (params_flag(row, "flagged")) {
            found.flagged++;
            found.excess += turned(self, self->judge->moderator.scale.threshold) - score;
        }
        if (score < found.harshest) {
            found.harshest = score;
            worst = row;
        }
    }
    json_object_update_new(
        names, json_pack("{s:I, s:I, s:O?, s:O?}", "sentences", (json_int_t)found.n, "flagged",
                         (json_int_t)found.flagged, "worst", json_object_get(worst, "score"),
                         "text", json_object_get(worst, "text")));
    return found;
}

static int harshest_first(const void *a, const void *b)
{
    double first = ((const finding_t *)a)->harshest, second = ((const finding_t *)b)->harshest;
    return (first > second) - (first < second);
}

static int most_excess_first(const void *a, const void *b)
{
    double first = ((const finding_t *)a)->excess, second = ((const finding_t *)b)->excess;
    return first != second ? (first < second) - (first > second) : harshest_first(a, b);
}

/* "Reviewer 2" is somebody else on every paper. Caller frees. */
static char *person_of(const docket_entry_t *entry)
{
    static GRegex *seat;
    const char *name = entry->review->reviewer;
    if (pattern_found(&seat, "(?i)(?:AnonReviewer\\d+|^(?:reviewer|referee)[ _#]*\\d|^anonymous)$",
                      name, strlen(name)))
        return g_strdup_printf("%s of %s", name, entry->paper);
    return g_strdup(name);
}

static void add_count(json_t *row, const char *key, size_t more)
{
    json_object_set_new(row, key, json_integer(params_int(row, key) + (json_int_t)more));
}

/* Reviews come worst first, so a reviewer's first is their worst. */
static void sum_up_reviewers(findings_t *self)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t r = 0; r < self->reviews->len; r++) {
        const finding_t *review = &g_array_index(self->reviews, finding_t, r);
        const docket_entry_t *entry = docket_get(self->docket, review->entry);
        if (!entry->review->reviewer)
            continue;
        g_autofree char *person = person_of(entry);
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, person));
        if (!place) {
            finding_t first = {.entry = review->entry,
                               .harshest = review->harshest,
                               .row = json_pack("{s:s, s:O, s:O}", "reviewer", person, "worst",
                                                json_object_get(review->row, "worst"), "text",
                                                json_object_get(review->row, "text"))};
            place = g_array_append_val(self->reviewers, first)->len;
            g_hash_table_insert(places, g_steal_pointer(&person), GSIZE_TO_POINTER(place));
        }
        finding_t *found = &g_array_index(self->reviewers, finding_t, place - 1);
        found->flagged += review->flagged;
        found->excess += review->excess;
        add_count(found->row, "reviews", 1);
        add_count(found->row, "flagged_reviews", review->flagged > 0);
        add_count(found->row, "sentences", review->n);
        add_count(found->row, "flagged", review->flagged);
    }
    g_array_sort(self->reviewers, most_excess_first);
}

static void finding_clear(void *element)
{
    json_decref(((finding_t *)element)->row);
}

static GArray *finding_list(void)
{
    GArray *list = g_array_new(false, false, sizeof(finding_t));
    g_array_set_clear_func(list, finding_clear);
    return list;
}

findings_t *findings_new(const docket_t *docket, const judge_t *judge, err_t *err)
{
    OWNED(strings) *texts = all_sentences(docket);
    json_t *sentences = moderate_sentences(&judge->moderator, texts, err);
    if (!sentences)
        return NULL;
    findings_t *self = g_new(findings_t, 1);
    *self = (findings_t){.docket = docket,
                         .judge = judge,
                         .sentences = sentences,
                         .reviews = finding_list(),
                         .reviewers = finding_list()};
    for (size_t e = 0, first = 0; e < docket->entries->len; e++) {
        json_t *names = names_of(docket_get(docket, e));
        place_sentences(self, docket_get(docket, e), first, names);
        finding_t review = sum_up_review(self, e, first, names);
        g_array_append_val(self->reviews, review);
        self->flagged += review.flagged;
        first += review.n;
    }
    g_array_sort(self->reviews, harshest_first);
    sum_up_reviewers(self);
    return self;
}

void findings_destroy(findings_t **self_p)
{
    findings_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->sentences);
    g_array_unref(self->reviews);
    g_array_unref(self->reviewers);
    g_free(self);
}

static GArray *sentence_findings(const findings_t *self)
{
    GArray *list = finding_list();
    size_t i;
    json_t *row;
    json_array_foreach (self->sentences, i, row) {
        finding_t found = {.row = json_incref(row),
                           .flagged = params_flag(row, "flagged"),
                           .harshest = turned(self, params_real(row, "score"))};
        g_array_append_val(list, found);
    }
    g_array_sort(list, harshest_first);
    return list;
}

json_t *findings_worst_first(const findings_t *self, const char *unit, bool only_flagged)
{
    g_autoptr(GArray) list =
        g_str_equal(unit, "sentence")
            ? sentence_findings(self)
            : g_array_ref(g_str_equal(unit, "review") ? self->reviews : self->reviewers);
    json_t *rows = json_array();
    for (size_t i = 0; i < list->len; i++)
        if (!only_flagged || g_array_index(list, finding_t, i).flagged)
            json_array_append(rows, g_array_index(list, finding_t, i).row);
    return rows;
}
