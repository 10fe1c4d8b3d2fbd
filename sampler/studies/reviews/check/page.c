#include "cartography/base/asset.h"
#include "proto/params.h"
#include "sampler/report/markup.h"
#include "sampler/studies/reviews/check/check.h"
#include "sampler/studies/reviews/links/linker.h"

#include "workers/models/harshness/default_model.h"

#include <math.h>

ASSET(check_style, "sampler/studies/reviews/check/check.css");

enum {
    EXCERPT = 240 /* characters */
};

static void add_sides(page_t *page, const check_t *check)
{
    page_heading(page, check_has_paper(check) ? "The review beside the paper" : "The review");
    g_autofree char *sides = check_sides(check);
    g_autofree char *markup =
        g_strconcat("<style>\n", check_style, "</style>\n<div class='legend note'>",
                    check->models->pragmatics
                        ? "<span class='Strength'>strength</span> <span "
                          "class='Weakness'>weakness</span> <span class='Request'>request</span> "
                        : "",
                    "<span class='harsh'>harsh</span> ",
                    !check_has_paper(check) ? ""
                                            : "<span class='missing'>not found in the paper</span> "
                                              "<span class='linked'>mentioned</span> "
                                              "<span class='reread'>to reread</span>",
                    "</div>\n", sides, NULL);
    page_markup(page, markup);
}

static void add_balance(page_t *page, const check_t *check, const json_t *summary)
{
    static const char *const classes[] = {"strength", "weakness", "request", "neutral"};
    page_heading(page, "Balance");
    if (!check->models->pragmatics) {
        page_paragraph(page,
                       "Give --pragmatics a model to see strengths, weaknesses and requests.");
        return;
    }
    double shares[G_N_ELEMENTS(classes)];
    for (size_t c = 0; c < G_N_ELEMENTS(classes); c++) {
        shares[c] = params_real(summary, classes[c]) / params_real(summary, "sentences");
        if (shares[c] == 0 && !g_str_equal(classes[c], "neutral"))
            page_callout(page, "No sentence reads as a %s.", classes[c]);
    }
    OWNED(plot) *plot = plot_new((plot_frame_t){
        "What the sentences do", {"share of the review", 0, 1, true}, .height = 240});
    plot_bars(plot, NULL, classes, shares, NULL, NULL, G_N_ELEMENTS(classes));
    page_plot(page, plot, NULL);
}

static void add_tone(page_t *page, const check_t *check)
{
    page_heading(page, "Harsh sentences");
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(check->sentences); i++)
        if (params_flag(json_array_get(check->sentences, i), "flagged"))
            json_array_append(rows, json_array_get(check->sentences, i));
    if (json_array_size(rows))
        page_table(page, "score text", rows);
    else
        page_paragraph(page, "No sentence was flagged.");
    if (judge_is_makeshift(check->models->judge))
        page_callout(page, "In this run " HARSHNESS_WITHOUT_ENCODER ".");
    g_autofree char *origin = judge_describe(check->models->judge);
    page_paragraph(page, JUDGE_CAVEAT " %s", origin);
}

static void add_score(page_t *page, const check_t *check)
{
    page_heading(page, "Score");
    if (!check->models->score) {
        page_paragraph(page, "Give --score a model to see the score that the text suggests.");
        return;
    }
    page_paragraph(page,
                   "The text suggests %.1f on a scale from %g to %g. That is what reviewers in the "
                   "model's corpus gave with such wording, and no judgment of the paper. If your "
                   "score is far from it, check that the text gives your reasons.",
                   check->score, check->models->score->scale.low, check->models->score->scale.high);
    if (!isnan(review_overall(check->review)))
        page_paragraph(page, "The review gives %g.", review_overall(check->review));
}

static void add_links(page_t *page, const check_t *check)
{
    page_heading(page, "Links");
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < check->links->len; i++) {
        const link_t *link = &g_array_index(check->links, link_t, i);
        g_autofree char *mention =
            passage_text(&(passage_t){.start = link->start, .end = link->end}, link->field->text);
        g_autofree char *found = link->node ? markup_shorten(link->node->text, EXCERPT / 2) : NULL;
        json_array_append_new(rows,
                              json_pack("{s:s, s:s, s:s}", "type", link_type_name(link->type),
                                        "mention", mention, "in_the_paper",
                                        found
                                            ?: link->missing ? "not found"
                                                             : "cannot be told from this file"));
    }
    if (json_array_size(rows))
        page_table(page, "type mention in_the_paper", rows);
    else
        page_paragraph(page, "The review names no figure, table, section or passage of the paper.");
}

static void add_passages(page_t *page, const check_t *check)
{
    page_heading(page, "Passages to reread");
    page_paragraph(
        page, "%s that the review does not mention. They are no substitute for the rest.",
        check->models->skim ? "The paragraphs that reviewers are likeliest to discuss, of those"
                            : "Without a --skim model, these are the longest paragraphs");
    g_autoptr(GString) list = g_string_new("<ol class='passages'>\n");
    for (size_t i = 0; i < check->reread->len; i++) {
        const node_t *node = check->reread->pdata[i];
        g_autofree char *excerpt = markup_shorten(node->text, EXCERPT);
        g_string_append_printf(list, "<li><a href='#n%zu'>", node->index);
        markup_append_text(list,
                           node->section && *node->section->text ? node->section->text : "Text");
        markup_append_text(g_string_append(list, "</a>: "), excerpt);
        g_string_append(list, "</li>\n");
    }
    page_markup(page, g_string_append(list, "</ol>\n")->str);
}

page_t *check_page(const check_t *self)
{
    page_t *page = page_new("Review check", self->paper->title);
    json_auto_t *summary = check_summary(self);
    json_auto_t *tiles = json_copy(summary);
    json_object_del(tiles, "neutral");
    json_object_del(tiles, "unchecked");
    if (!check_has_paper(self)) {
        json_object_del(tiles, "links");
        json_object_del(tiles, "not_found");
    }
    if (self->models->score)
        json_object_set_new(tiles, "score", json_sprintf("%.1f", self->score));
    page_facts(page, tiles);
    add_sides(page, self);
    add_balance(page, self, summary);
    add_tone(page, self);
    add_score(page, self);
    if (check_has_paper(self)) {
        add_passages(page, self);
        add_links(page, self);
    } else {
        page_heading(page, "Links");
        page_paragraph(
            page, "Give --paper the paper to see what the review mentions, and what it does not.");
    }
    return page;
}
