#include "sampler/doors/web/guidelines.h"

#include <cmark-gfm-core-extensions.h>
#include <string.h>

enum {
    MAX_DEPTH = 64,
    MAX_CELLS = 1 << 19,
    MAX_REFERENCED_BYTES = 16 << 20,
    MAX_LINK_BYTES = 1 << 20, /* all together */
    MAX_STEPS = 100000,
};

typedef struct {
    json_t *steps;
    size_t link_bytes;
} walk_t;

static bool is_kind(cmark_node *node, const char *kind)
{
    return strcmp(cmark_node_get_type_string(node), kind) == 0;
}

/* NULL for a node that is only text. Raw HTML is such text. */
static const char *tag_of(cmark_node *node)
{
    static const char *const tags[][2] = {
        {"document", "div"},      {"block_quote", "blockquote"},
        {"item", "li"},           {"code_block", "pre"},
        {"html_block", "p"},      {"paragraph", "p"},
        {"thematic_break", "hr"}, {"code", "code"},
        {"emph", "em"},           {"strong", "strong"},
        {"strikethrough", "del"}, {"table", "table"},
        {"table_header", "tr"},   {"table_row", "tr"},
    };
    static const char *const headings[] = {"h1", "h2", "h3", "h4", "h5", "h6"};
    if (is_kind(node, "heading"))
        return headings[CLAMP(cmark_node_get_heading_level(node), 1, 6) - 1];
    if (is_kind(node, "list"))
        return cmark_node_get_list_type(node) == CMARK_ORDERED_LIST ? "ol" : "ul";
    if (is_kind(node, "table_cell"))
        return is_kind(cmark_node_parent(node), "table_header") ? "th" : "td";
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
        if (is_kind(node, tags[i][0]))
            return tags[i][1];
    return NULL;
}

static bool is_safe_address(const char *address)
{
    const char *scheme = address ? g_uri_peek_scheme(address) : NULL;
    return scheme && g_strv_contains((const char *[]){"http", "https", "mailto", NULL}, scheme);
}

/* An image is a link too, because the app loads nothing from elsewhere. */
static json_t *opening_step(walk_t *walk, cmark_node *node)
{
    const char *address = cmark_node_get_url(node), *tag = tag_of(node);
    if (is_safe_address(address)) {
        walk->link_bytes += strlen(address);
        return json_pack("{s:s,s:s}", "tag", "a", "href", address);
    }
    if (g_strcmp0(tag, "ol") == 0)
        return json_pack("{s:s,s:i}", "tag", tag, "start", cmark_node_get_list_start(node));
    return tag ? json_pack("{s:s}", "tag", tag) : NULL;
}

/* Returns whether it stayed within the limits. */
static bool add_steps(walk_t *walk, cmark_node *node, int depth)
{
    json_t *opening = opening_step(walk, node);
    if (opening)
        json_array_append_new(walk->steps, opening);
    bool is_break = is_kind(node, "softbreak") || is_kind(node, "linebreak");
    const char *text = is_break ? "\n" : cmark_node_get_literal(node);
    if (text && *text)
        json_array_append_new(walk->steps, json_string(text));
    for (cmark_node *child = cmark_node_first_child(node); child; child = cmark_node_next(child))
        if (depth == MAX_DEPTH || !add_steps(walk, child, depth + 1))
            return false;
    if (opening)
        json_array_append_new(walk->steps, json_null());
    return json_array_size(walk->steps) <= MAX_STEPS && walk->link_bytes <= MAX_LINK_BYTES;
}

/* The parser copies a link for each reference to it, and fills up a table's short rows, so a short
 * text could take gigabytes. */
static bool may_swell(const char *markdown)
{
    size_t size = 0, brackets = 0, lines = 1, bars = 0, most_bars = 0;
    for (; markdown[size]; size++) {
        bool ends_line = markdown[size] == '\n' || markdown[size] == '\r';
        brackets += markdown[size] == '[';
        lines += ends_line;
        bars = ends_line ? 0 : bars + (markdown[size] == '|');
        most_bars = MAX(most_bars, bars);
    }
    return lines * most_bars > MAX_CELLS ||
           (strstr(markdown, "]:") && brackets * size > MAX_REFERENCED_BYTES);
}

static cmark_node *parse(const char *markdown)
{
    static const char *const extensions[] = {"table", "strikethrough", "autolink"};
    /* The extensions share a registry and the parser's tables of characters. */
    static GMutex lock;
    g_mutex_lock(&lock);
    cmark_gfm_core_extensions_ensure_registered();
    cmark_parser *parser = cmark_parser_new(CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE);
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(extensions[i]));
    cmark_parser_feed(parser, markdown, strlen(markdown));
    cmark_node *document = cmark_parser_finish(parser);
    cmark_parser_free(parser);
    g_mutex_unlock(&lock);
    return document;
}

/* Markdown past the limits is given as the text that it is. */
static json_t *markdown_steps(const char *markdown)
{
    json_auto_t *steps = json_array();
    cmark_node *document = may_swell(markdown) ? NULL : parse(markdown);
    bool fits = document && add_steps(&(walk_t){.steps = steps}, document, 0);
    g_clear_pointer(&document, cmark_node_free);
    return fits ? json_incref(steps) : json_pack("[{s:s},s,n]", "tag", "p", markdown);
}

static json_t *give_guidelines(call_t *call, err_t *err)
{
    json_auto_t *settings = store_ask(call->store, "project_show", call->project, NULL, err);
    if (!settings)
        return NULL;
    return json_pack("{s:o}", "steps", markdown_steps(params_string(settings, "guidelines")));
}

static const param_t guidelines_result[] = {
    {"steps", PARAM_ARRAY,
     .help = "A string is text, {tag, href, start} opens an element, and null closes it",
     .required = true},
    {0},
};

static const operation_t guidelines = {
    .name = "guidelines",
    .summary = "Give a project's guidelines, read as Markdown, for a page to show",
    .params = {project_param},
    .result = guidelines_result,
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .work = give_guidelines,
};

const operation_t *const web_operations[] = {&guidelines, NULL};
