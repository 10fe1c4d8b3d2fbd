#include "proto/params.h"
#include "sampler/report/markup.h"
#include "sampler/studies/reviews/check/check.h"
#include "sampler/studies/reviews/links/linker.h"

static void append_part(GString *out, const char *text, size_t start, size_t end)
{
    g_autofree char *part = g_strndup(text + start, end - start);
    markup_append_text(out, part);
}

typedef struct {
    const check_t *check;
    GString *out;
    size_t sentence, link; /* the next of each */
} cursor_t;

/* A mention with several targets, such as "Figures 2-4", leads to the first. */
static void append_sentence(cursor_t *self, const review_field_t *field, const passage_t *sentence)
{
    const json_t *row = json_array_get(self->check->sentences, self->sentence++);
    const char *label = params_string(row, "label") ?: "";
    g_string_append_printf(self->out, "<span class='%s%s' title='%s'>", label,
                           params_flag(row, "flagged") ? " harsh" : "", label);
    size_t at = sentence->start;
    for (const GArray *links = self->check->links; self->link < links->len; self->link++) {
        const link_t *link = &g_array_index(links, link_t, self->link);
        if (link->sentence != sentence)
            break;
        if (link->start < at || (!link->node && !link->missing))
            continue;
        append_part(self->out, field->text, at, link->start);
        if (link->node)
            g_string_append_printf(self->out, "<a href='#n%zu'>", link->node->index);
        else
            g_string_append(self->out, "<span class='missing' title='Not found in the paper'>");
        append_part(self->out, field->text, link->start, at = link->end);
        g_string_append(self->out, link->node ? "</a>" : "</span>");
    }
    append_part(self->out, field->text, at, sentence->end);
    g_string_append(self->out, "</span>");
}

static void append_field(cursor_t *self, const review_field_t *field)
{
    if (!g_str_equal(field->name, MAIN_FIELD)) {
        g_autofree char *name = g_strdelimit(g_strdup(field->name), "_", ' ');
        g_string_append(self->out, "<h3>");
        markup_append_text(self->out, name);
        g_string_append(self->out, "</h3>\n");
    }
    g_string_append(self->out, "<p>");
    for (size_t s = 0; s < field->sentences->len; s++) {
        g_string_append(self->out, review_starts_line(field, s) ? "</p>\n<p>" : " ");
        append_sentence(self, field, passages_get(field->sentences, s));
    }
    g_string_append(self->out, "</p>\n");
}

static void append_node(GString *out, const node_t *node, const char *state)
{
    bool heading = node->type == NODE_TITLE || node_is_section(node);
    bool prose = node->type >= NODE_PARAGRAPH && node->type <= NODE_LIST_ITEM;
    const char *tag = heading ? "h3" : "p";
    g_string_append_printf(out, "<%s id='n%zu' class='%s %s'>", tag, node->index,
                           heading || prose ? "" : "minor", state);
    const char *const parts[] = {node_meta(node, "section"), node->text,
                                 node_meta(node, "caption")};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        markup_append_text(g_string_append_c(out, ' '), parts[i] ?: "");
    g_string_append_printf(out, "</%s>\n", tag);
}

static void append_paper(GString *out, const check_t *check)
{
    const document_t *document = check->paper->document;
    g_autofree const char **states = g_new0(const char *, document->nodes->len + 1);
    for (size_t i = 0; i < check->reread->len; i++)
        states[((const node_t *)check->reread->pdata[i])->index] = "reread";
    for (size_t i = 0; i < check->links->len; i++)
        if (g_array_index(check->links, link_t, i).node)
            states[g_array_index(check->links, link_t, i).node->index] = "linked";
    for (size_t i = 0; i < document->nodes->len; i++) {
        const node_t *node = document_get(document, i);
        if (states[i] || (node->type != NODE_MEDIA && (*node->text || node_meta(node, "caption"))))
            append_node(out, node, states[i] ?: "");
    }
}

char *check_sides(const check_t *self)
{
    cursor_t cursor = {self, g_string_new(check_has_paper(self) ? "<div class='sides'>\n"
                                                                : "<div class='alone'>\n")};
    g_string_append(cursor.out, "<section class='side' tabindex='0' aria-label='The review'>\n");
    for (size_t f = 0; f < self->review->fields->len; f++)
        append_field(&cursor, review_field(self->review, f));
    if (check_has_paper(self)) {
        g_string_append(cursor.out,
                        "</section>\n<section class='side' tabindex='0' aria-label='The paper'>\n");
        append_paper(cursor.out, self);
    }
    return g_string_free(g_string_append(cursor.out, "</section>\n</div>\n"), false);
}
