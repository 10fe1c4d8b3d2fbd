#include "sampler/doors/web/guidelines.h"

#include <libxml/HTMLparser.h>
#include <md4c.h>
#include <string.h>

/* A short text can expand greatly, by references to one long link or by a wide table's rows. */
enum {
    MAX_STEPS = 100000,
    MAX_LINK_BYTES = 1 << 20, /* all together */
    MAX_DEPTH = 64,
};

typedef struct {
    json_t *steps;
    GString *text; /* since the last step */
    size_t link_bytes;
    int depth;
} walk_t;

/* `entity` is "&name;" or "&#number;". An unknown one stays as it was written. */
static void append_entity(GString *text, const char *entity, size_t size)
{
    g_autofree char *name = g_strndup(entity + 1, size - 2);
    gunichar character;
    if (name[0] == '#') {
        bool is_hex = g_ascii_tolower(name[1]) == 'x';
        character = (gunichar)g_ascii_strtoull(name + (is_hex ? 2 : 1), NULL, is_hex ? 16 : 10);
    } else {
        const htmlEntityDesc *known = htmlEntityLookup((const xmlChar *)name);
        character = known ? known->value : 0;
    }
    if (character && g_unichar_validate(character))
        g_string_append_unichar(text, character);
    else
        g_string_append_len(text, entity, (gssize)size);
}

static void append_text(GString *text, MD_TEXTTYPE type, const char *bytes, size_t size)
{
    if (type == MD_TEXT_ENTITY)
        append_entity(text, bytes, size);
    else
        g_string_append_len(text, bytes, (gssize)size);
}

/* Takes the reference to `step`. Like md4c's callbacks, returns nonzero to stop. */
static int add_step(walk_t *walk, json_t *step)
{
    if (walk->text->len > 0)
        json_array_append_new(walk->steps, json_string(walk->text->str));
    g_string_truncate(walk->text, 0);
    walk->depth += json_is_null(step) ? -1 : 1;
    json_array_append_new(walk->steps, step);
    bool fits = json_array_size(walk->steps) <= MAX_STEPS && walk->depth <= MAX_DEPTH &&
                walk->link_bytes <= MAX_LINK_BYTES;
    return fits ? 0 : -1;
}

static int open_element(walk_t *walk, const char *tag)
{
    return add_step(walk, json_pack("{s:s}", "tag", tag));
}

static bool is_safe_address(const char *address)
{
    const char *scheme = g_uri_peek_scheme(address);
    return scheme && g_strv_contains((const char *[]){"http", "https", "mailto", NULL}, scheme);
}

static int open_link(walk_t *walk, const MD_ATTRIBUTE *target)
{
    g_autoptr(GString) address = g_string_new(NULL);
    const MD_OFFSET *offsets = target->substr_offsets;
    for (size_t i = 0; target->size > 0 && offsets[i] < target->size; i++)
        append_text(address, target->substr_types[i], target->text + offsets[i],
                    offsets[i + 1] - offsets[i]);
    walk->link_bytes += address->len;
    if (!is_safe_address(address->str))
        return open_element(walk, "span");
    return add_step(walk, json_pack("{s:s,s:s}", "tag", "a", "href", address->str));
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *walk)
{
    static const char *const tags[] = {
        [MD_BLOCK_QUOTE] = "blockquote",
        [MD_BLOCK_UL] = "ul",
        [MD_BLOCK_LI] = "li",
        [MD_BLOCK_HR] = "hr",
        [MD_BLOCK_CODE] = "pre",
        [MD_BLOCK_P] = "p",
        [MD_BLOCK_TABLE] = "table",
        [MD_BLOCK_THEAD] = "thead",
        [MD_BLOCK_TBODY] = "tbody",
        [MD_BLOCK_TR] = "tr",
        [MD_BLOCK_TH] = "th",
        [MD_BLOCK_TD] = "td",
    };
    if (type == MD_BLOCK_H)
        return open_element(walk,
                            (char[]){'h', "0123456"[((MD_BLOCK_H_DETAIL *)detail)->level], 0});
    if (type == MD_BLOCK_OL) {
        json_int_t start = ((MD_BLOCK_OL_DETAIL *)detail)->start;
        return add_step(walk, json_pack("{s:s,s:I}", "tag", "ol", "start", start));
    }
    return open_element(walk, type < G_N_ELEMENTS(tags) && tags[type] ? tags[type] : "div");
}

static int enter_span(MD_SPANTYPE type, void *detail, void *walk)
{
    switch (type) {
    case MD_SPAN_A:
        return open_link(walk, &((MD_SPAN_A_DETAIL *)detail)->href);
    case MD_SPAN_IMG: /* The app loads nothing from elsewhere. */
        return open_link(walk, &((MD_SPAN_IMG_DETAIL *)detail)->src);
    case MD_SPAN_EM:
        return open_element(walk, "em");
    case MD_SPAN_STRONG:
        return open_element(walk, "strong");
    case MD_SPAN_CODE:
        return open_element(walk, "code");
    case MD_SPAN_DEL:
        return open_element(walk, "del");
    default:
        return open_element(walk, "span");
    }
}

static int leave_block(MD_BLOCKTYPE type G_GNUC_UNUSED, void *detail G_GNUC_UNUSED, void *walk)
{
    return add_step(walk, json_null());
}

static int leave_span(MD_SPANTYPE type G_GNUC_UNUSED, void *detail G_GNUC_UNUSED, void *walk)
{
    return add_step(walk, json_null());
}

static int take_text(MD_TEXTTYPE type, const MD_CHAR *bytes, MD_SIZE size, void *walk)
{
    append_text(((walk_t *)walk)->text, type, bytes, size);
    return 0;
}

/* Markdown past the limits is given as the text that it is. */
static json_t *markdown_steps(const char *markdown)
{
    static const MD_PARSER parser = {
        .flags = MD_FLAG_NOHTML | MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH |
                 MD_FLAG_PERMISSIVEURLAUTOLINKS,
        .enter_block = enter_block,
        .leave_block = leave_block,
        .enter_span = enter_span,
        .leave_span = leave_span,
        .text = take_text,
    };
    json_auto_t *steps = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    walk_t walk = {.steps = steps, .text = text};
    if (md_parse(markdown, (MD_SIZE)strlen(markdown), &parser, &walk) != 0)
        return json_pack("[{s:s},s,n]", "tag", "p", markdown);
    return json_incref(steps);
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
