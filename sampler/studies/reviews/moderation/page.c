#include "cartography/base/asset.h"
#include "proto/params.h"
#include "sampler/report/markup.h"
#include "sampler/studies/reviews/moderation/outputs.h"
#include "workers/models/harshness/default_model.h"

#include <math.h>

ASSET(moderation_style, "sampler/studies/reviews/moderation/page.css");

enum {
    CONTEXT = 160, /* characters of a flagged sentence's neighbours */
    MOST_REVIEWERS_OPEN = 10
};

static void append_element(GString *out, const char *open, const char *text, const char *close)
{
    markup_append_text(g_string_append(out, open), text);
    g_string_append(out, close);
}

static void append_field_name(GString *out, const char *open, const review_field_t *field,
                              const char *close)
{
    g_autofree char *name = g_strdelimit(g_strdup(field->name), "_", ' ');
    if (!g_str_equal(field->name, MAIN_FIELD))
        append_element(out, open, name, close);
}

/* A neighbour that is flagged has an excerpt of its own. */
static void append_neighbour(GString *out, const json_t *row, bool before)
{
    if (!row || params_flag(row, "flagged"))
        return;
    const char *text = params_string(row, "text");
    long excess = g_utf8_strlen(text, -1) - CONTEXT;
    g_autofree char *part = before && excess > 0
                                ? g_strconcat("…", g_utf8_offset_to_pointer(text, excess), NULL)
                                : markup_shorten(text, CONTEXT);
    append_element(out, " <span class='around'>", part, "</span> ");
}

typedef struct {
    const review_field_t *field;
    const json_t *row, *before, *after;
} excerpt_t;

static int worst_excerpt_first(const void *a, const void *b, void *scale)
{
    double first = params_real(((const excerpt_t *)a)->row, "score");
    double second = params_real(((const excerpt_t *)b)->row, "score");
    int order = (first > second) - (first < second);
    return ((const tone_scale_t *)scale)->high_is_harsh ? -order : order;
}

/* Within a twentieth of the scale from the threshold, where many flags are false ones. */
static bool is_borderline(const judge_t *judge, const json_t *row)
{
    const model_t *model = judge->trained->model;
    return fabs(params_real(row, "score") - judge->moderator.scale.threshold) <
           (model->highest - model->lowest) / 20;
}

static void append_excerpts(GString *out, const findings_t *self, const review_t *review,
                            size_t next)
{
    g_autoptr(GArray) excerpts = g_array_new(false, false, sizeof(excerpt_t));
    for (size_t f = 0; f < review->fields->len; f++) {
        const review_field_t *field = review_field(review, f);
        for (size_t s = 0; s < field->sentences->len; s++, next++) {
            excerpt_t excerpt = {.field = field,
                                 .row = json_array_get(self->sentences, next),
                                 .before = s ? json_array_get(self->sentences, next - 1) : NULL,
                                 .after = s + 1 < field->sentences->len
                                              ? json_array_get(self->sentences, next + 1)
                                              : NULL};
            if (params_flag(excerpt.row, "flagged"))
                g_array_append_val(excerpts, excerpt);
        }
    }
    g_array_sort_with_data(excerpts, worst_excerpt_first, (void *)&self->judge->moderator.scale);
    for (size_t i = 0; i < excerpts->len; i++) {
        const excerpt_t *excerpt = &g_array_index(excerpts, excerpt_t, i);
        g_string_append_printf(out, "<div class='excerpt'><p class='about'><b>%.2f</b>",
                               params_real(excerpt->row, "score"));
        if (is_borderline(self->judge, excerpt->row))
            g_string_append(out, " borderline");
        append_field_name(out, "<br>", excerpt->field, "");
        g_string_append(out, "</p><p>");
        append_neighbour(out, excerpt->before, true);
        append_element(out, "<mark>", params_string(excerpt->row, "text"), "</mark>");
        append_neighbour(out, excerpt->after, false);
        g_string_append(out, "</p></div>\n");
    }
}

static void append_whole(GString *out, const findings_t *self, const review_t *review, size_t next)
{
    g_string_append(out, "<details><summary>The whole review</summary>\n");
    for (size_t f = 0; f < review->fields->len; f++) {
        const review_field_t *field = review_field(review, f);
        append_field_name(out, "<h4>", field, "</h4>\n");
        g_string_append(out, "<p>");
        for (size_t s = 0; s < field->sentences->len; s++) {
            const json_t *row = json_array_get(self->sentences, next++);
            bool flagged = params_flag(row, "flagged");
            g_string_append(out, review_starts_line(field, s) ? "</p>\n<p>" : " ");
            append_element(out, flagged ? "<mark>" : "", params_string(row, "text"),
                           flagged ? "</mark>" : "");
        }
        g_string_append(out, "</p>\n");
    }
    g_string_append(out, "</details>\n");
}

static void append_review(GString *out, const findings_t *self, const finding_t *found)
{
    const docket_entry_t *entry = docket_get(self->docket, found->entry);
    const review_t *review = entry->review;
    /* Where nothing names the paper, it goes by the review's own name. */
    bool has_paper = !g_str_equal(entry->paper, entry->name);
    g_string_append_printf(out, "<section class='review' id='r%zu'>\n", found->entry);
    append_element(out, has_paper ? "<h3>Paper " : "<h3>Review ", entry->paper, "");
    if (*entry->title && !g_str_equal(entry->title, entry->paper))
        append_element(out, ": ", entry->title, "");
    g_string_append(out, "</h3>\n<p class='about'>");
    if (review->reviewer || review->aside)
        append_element(out, "By ", review->reviewer ?: "an editor", " · ");
    g_string_append_printf(out, "%zu of %zu sentences flagged", found->flagged, found->n);
    append_element(out, " · ", params_string(found->row, "file"), "");
    if (review->line)
        g_string_append_printf(out, ", line %zu", review->line);
    else if (!review->plain)
        append_element(out, ", review ", entry->name, "");
    g_string_append(out, "</p>\n");
    append_excerpts(out, self, review, found->first);
    append_whole(out, self, review, found->first);
    g_string_append(out, "</section>\n");
}

static void add_reviews(page_t *page, const findings_t *self, size_t flagged_reviews)
{
    page_heading(page, "By review");
    if (flagged_reviews)
        page_paragraph(page,
                       "The review with the harshest sentence comes first. Those without a flag "
                       "(%zu) are not shown.",
                       self->reviews->len - flagged_reviews);
    else
        page_paragraph(page, "No sentence was flagged.");
    g_autoptr(GString) out = g_string_new("");
    for (size_t i = 0; i < self->reviews->len; i++)
        if (g_array_index(self->reviews, finding_t, i).flagged)
            append_review(out, self, &g_array_index(self->reviews, finding_t, i));
    page_markup(page, out->str);
}

static void append_reviewers(GString *out, const finding_t *reviewers, size_t n)
{
    g_string_append(out,
                    "<div class='table'><table>\n<tr><th>reviewer</th><th class='number'>reviews "
                    "flagged</th><th class='number'>sentences flagged</th><th "
                    "class='number'>worst</th><th>the worst sentence</th></tr>\n");
    for (const finding_t *found = reviewers; found < reviewers + n; found++) {
        const json_t *row = found->row;
        g_autofree char *text = markup_shorten(params_string(row, "text") ?: "", CONTEXT);
        append_element(out, "<tr><td>", params_string(row, "reviewer"), "</td>");
        g_string_append_printf(out,
                               "<td class='number'>%d of %d</td><td class='number'>%zu of "
                               "%d</td><td class='number'>%.2f</td><td><a href='#r%zu'>",
                               (int)params_int(row, "flagged_reviews"),
                               (int)params_int(row, "reviews"), found->flagged,
                               (int)params_int(row, "sentences"), params_real(row, "worst"),
                               found->entry);
        append_element(out, "", text, "</a></td></tr>\n");
    }
    g_string_append(out, "</table></div>\n");
}

static void add_reviewers(page_t *page, const findings_t *self)
{
    const finding_t *reviewers = (const finding_t *)self->reviewers->data;
    size_t n = 0;
    while (n < self->reviewers->len && reviewers[n].flagged)
        n++;
    page_heading(page, "By reviewer");
    if (!n) {
        page_paragraph(page, self->reviewers->len
                                 ? "No reviewer who is named has a flagged sentence."
                                 : "These files do not name their reviewers.");
        return;
    }
    page_paragraph(page,
                   "Those with more and harsher flags come first, and those with none (%zu) are "
                   "not shown. Who writes more, or was given weaker papers, collects more flags.",
                   self->reviewers->len - n);
    g_autoptr(GString) out = g_string_new("");
    append_reviewers(out, reviewers, MIN(n, MOST_REVIEWERS_OPEN));
    if (n > MOST_REVIEWERS_OPEN) {
        g_string_append_printf(out, "<details><summary>%zu more</summary>\n",
                               n - MOST_REVIEWERS_OPEN);
        append_reviewers(out, reviewers + MOST_REVIEWERS_OPEN, n - MOST_REVIEWERS_OPEN);
        g_string_append(out, "</details>\n");
    }
    page_markup(page, out->str);
}

page_t *findings_page(const findings_t *self)
{
    page_t *page = page_new("Reviews to read", "Sentences that may be harsh, the worst first");
    g_autofree char *style = g_strconcat("<style>\n", moderation_style, "</style>\n", NULL);
    page_markup(page, style);
    page_callout(page, JUDGE_CAVEAT);
    if (judge_is_makeshift(self->judge))
        page_callout(page, "In this run " HARSHNESS_WITHOUT_ENCODER ".");
    json_auto_t *flagged = findings_worst_first(self, "review", true);
    json_auto_t *facts =
        json_pack("{s:I, s:I, s:I, s:I}", "reviews", (json_int_t)self->reviews->len,
                  "reviews_with_a_flag", (json_int_t)json_array_size(flagged), "sentences",
                  (json_int_t)json_array_size(self->sentences), "sentences_flagged",
                  (json_int_t)self->flagged);
    page_facts(page, facts);
    g_autofree char *origin = judge_describe(self->judge);
    page_paragraph(page, "%s", origin);
    add_reviewers(page, self);
    add_reviews(page, self, json_array_size(flagged));
    return page;
}
