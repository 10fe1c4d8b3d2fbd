#include "sampler/report/barren.h"

#include "proto/params.h"
#include "sampler/formats/json_figure.h"

enum {
    WORDS = 8,
    EXAMPLES = 3,
    EXAMPLE_CHARACTERS = 120, /* every round keeps its examples */
};

static json_t *example(const items_t *items, size_t i)
{
    const char *text = strings_get(items->texts, i);
    bool is_long = g_utf8_strlen(text, -1) > EXAMPLE_CHARACTERS;
    g_autofree char *start = is_long ? g_utf8_substring(text, 0, EXAMPLE_CHARACTERS) : NULL;
    return json_pack("{s:s, s:o}", "id", strings_get(items->ids, i), "text",
                     is_long ? json_sprintf("%s...", start) : json_string(text));
}

static json_t *describe(const barren_t *region, const items_t *members, const items_t *others)
{
    OWNED(strings) *typical = barren_words(members->texts, others->texts, WORDS);
    json_t *words = json_array(), *examples = json_array();
    for (size_t i = 0; i < typical->n; i++)
        json_array_append_new(words, json_string(strings_get(typical, i)));
    for (size_t i = 0; i < MIN(members->n, EXAMPLES); i++)
        json_array_append_new(examples, example(members, i));
    /* No empty array, which Redis's Lua would turn into an object. */
    if (typical->n == 0)
        g_clear_pointer(&words, json_decref);
    return json_pack("{ss sI so sI sI so so so* so}", "cause", barren_cause_name(region->cause),
                     "size", (json_int_t)region->size, "share", json_figure(region->share),
                     "labeled", (json_int_t)region->labeled, "skipped", (json_int_t)region->skipped,
                     "correctness", json_figure(region->correctness), "chance",
                     json_figure(region->chance), "words", words, "examples", examples);
}

json_t *barren_describe(const barren_list_t *list, barren_reader_fn *read, const void *context,
                        err_t *err)
{
    json_auto_t *regions = json_array();
    for (const barren_t *region = list->regions; region < list->regions + list->n; region++) {
        OWNED(items) *members = items_new();
        OWNED(items) *others = items_new();
        if (read(context, region->members, region->n_members, members, err) < 0 ||
            read(context, region->others, region->n_others, others, err) < 0)
            return NULL;
        json_array_append_new(regions, describe(region, members, others));
    }
    return json_incref(regions);
}

static char *sentence(const json_t *region)
{
    GString *out = g_string_new(NULL);
    long labeled = params_int(region, "labeled"), skipped = params_int(region, "skipped");
    g_string_printf(out, "about %ld texts (%.0f%%) ", params_int(region, "size"),
                    100 * params_real(region, "share"));
    if (g_str_equal(params_string(region, "cause"), barren_cause_name(BARREN_SKIPPED)))
        g_string_append_printf(out, "are of a kind that people skip (%ld of %ld answers)", skipped,
                               skipped + labeled);
    else
        g_string_append_printf(
            out,
            "teach nothing (%.0f%% of their %ld labels can be predicted, and guessing gets %.0f%%)",
            100 * params_real(region, "correctness"), labeled, 100 * params_real(region, "chance"));
    const json_t *words = json_object_get(region, "words");
    for (size_t i = 0; i < json_array_size(words); i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "; typical words: ",
                               json_string_value(json_array_get(words, i)));
    const json_t *first = json_array_get(json_object_get(region, "examples"), 0);
    g_string_append_printf(out, "; for example \"%s\"", params_string(first, "text"));
    return g_string_free(out, FALSE);
}

void barren_note(const json_t *regions, const progress_t *progress)
{
    for (size_t i = 0; i < json_array_size(regions); i++) {
        g_autofree char *text = sentence(json_array_get(regions, i));
        progress_note(progress, "%s", text);
    }
}
