/* Export, and import of what was exported. */
#include "cartography/base/rng.h"
#include "sampler/formats/json_text.h"
#include "sampler/formats/label.h"
#include "tests/support/reading.h"

#include <fcntl.h>
#include <unistd.h>

static const char *const lossless[] = {
    "jsonl", "json", "csv", "tsv", "label-studio", "doccano", "prodigy", "argilla",
};

static const char *const pieces[] = {
    "word", "text", "label", "id",  " ",    "  ",  ",",      ";",      "\t",     "\"",
    "'",    "\n",   "\r\n",  "\r",  "=",    "+",   "-",      "@",      "\\",     "🙂",
    "é",    "中文", "NA",    "1",   "0",    ".",   ".0",     "[",      "]",      "{",
    "#",    "\x1b", "\x7f",  "sep", "null", "\\u", "\u2028", "\ufeff", "\u00a0", "\u2212",
};

static char *random_string(rng_t *rng, size_t most_pieces)
{
    GString *out = g_string_new("");
    while (span_is_blank(span_of_buffer(out)))
        for (size_t n = 1 + rng_below(rng, most_pieces); n; n--)
            g_string_append(out, pieces[rng_below(rng, G_N_ELEMENTS(pieces))]);
    return g_string_free(out, false);
}

static char *random_label(rng_t *rng)
{
    GString *label = g_string_new("");
    for (size_t n = rng_below(rng, 3); n; n--) {
        g_autofree char *name = random_string(rng, 3);
        g_string_append_printf(label, "%s" LABEL_SEPARATOR, name);
    }
    label_normalize(label);
    return g_string_free(label, false);
}

/* A table has one order of columns and no types, so the metadata here has both. */
static char *random_metadata(rng_t *rng, size_t row, bool typed)
{
    static const char *const keys[] = {"venue", "Text", "=a,b", "score", "category"};
    static const char *const values[] = {"1", "-0.25", "null", "true", "[1,\"a\"]", "{\"a\":{}}"};
    json_auto_t *metadata = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *text = random_string(rng, 3);
        const char *value = values[rng_below(rng, G_N_ELEMENTS(values))];
        if (row == 0 || rng_below(rng, 2))
            json_object_set_new(metadata, keys[i],
                                typed && rng_below(rng, 2)
                                    ? json_loads(value, JSON_DECODE_ANY, NULL)
                                    : json_string(text));
    }
    GString *out = g_string_new("");
    if (json_object_size(metadata))
        json_text_append(out, metadata);
    return g_string_free(out, false);
}

static items_t *random_items(rng_t *rng, bool typed)
{
    items_t *items = items_new();
    bool labeled = rng_below(rng, 4), described = rng_below(rng, 4);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t n = 1 + rng_below(rng, 60); items->n < n;) {
        g_autofree char *id = random_string(rng, 4), *text = random_string(rng, 12);
        g_autofree char *label = labeled ? random_label(rng) : NULL;
        g_autofree char *metadata = described ? random_metadata(rng, items->n, typed) : NULL;
        bool inherited = label && *label && !rng_below(rng, 4);
        if (g_hash_table_add(ids, g_strdup(id)))
            items_add(items, &(item_t){id, text, label, metadata, .inherited = inherited});
    }
    return items;
}

PROPERTY_TEST(export_then_import_is_the_identity, 20)
{
    rng_t rng = rng_seeded((uint64_t)seed, "items");
    for (size_t round = 0; round < 5 * G_N_ELEMENTS(lossless); round++) {
        const char *format = lossless[round % G_N_ELEMENTS(lossless)];
        OWNED(items) *items = random_items(&rng, !g_str_has_suffix(format, "sv"));
        writing_t written = writing_of(items, (write_options_t){format});
        ck_assert(!*written.notes || strcmp(format, "argilla") == 0);
        for (int named = 0; named < 2; named++) {
            reading_t back = READ("a pipe", written.text, .format = named ? format : NULL);
            ck_assert_msg(strcmp(back.rows, items_shown(items)) == 0, "%s: %s\n%.600s\n%.600s",
                          format, back.err.message, back.rows, items_shown(items));
        }
    }
}

static items_t *items_of(const char *json_lines)
{
    err_t err;
    items_t *items = items_read(write_file("given.jsonl", json_lines), NULL, NULL, &err);
    ck_assert_msg(items, "%s", err.message);
    return items;
}

#define AWKWARD                                                                                 \
    "{\"id\":\"1\",\"data\":\"A, \\\"b\\\"\\n🙂\",\"labels\":[\"very bad\"],\"year\":2020}\n" \
    "{\"id\":\"2\",\"data\":\"__label__x marks\",\"labels\":[]}\n"

TEST(a_lossy_format_says_what_it_loses)
{
    OWNED(items) *items = items_of(AWKWARD);
    writing_t lines = writing_of(items, (write_options_t){"lines"});
    ck_assert_str_eq(lines.text, "A, \"b\" 🙂\n__label__x marks\n");
    assert_contains(lines.notes, "lines has no ids, so they are left out (2 of 2 items)");
    assert_contains(lines.notes, "no labels");
    assert_contains(lines.notes, "no metadata");
    assert_contains(lines.notes, "line breaks");

    writing_t fasttext = writing_of(items, (write_options_t){"fasttext"});
    assert_rows(READ("a.ft", fasttext.text), "#|A, \"b\" 🙂|very_bad\n#|\\__label__x marks\n");
    assert_contains(fasttext.notes, "no spaces in labels");
    assert_contains(fasttext.notes, "__label__");

    assert_contains(writing_of(items, (write_options_t){"csv"}).notes, "no types");
    ck_assert_str_eq(writing_of(items, (write_options_t){"jsonl"}).notes, "");
}

TEST(libsvm_has_numbered_classes_and_the_same_features_for_a_text)
{
    OWNED(items) *items = items_of("{\"text\":\"so good\",\"label\":\"y\"}\n"
                                   "{\"text\":\"bad\",\"label\":\"x\"}\n{\"text\":\"so good\"}\n");
    OWNED(strings) *classes = strings_of((const char *[]){"x", "y", NULL});
    writing_t written = writing_of(items, (write_options_t){"libsvm", .classes = classes});
    assert_contains(written.notes, "1 is \"x\", 2 is \"y\"");
    assert_contains(written.notes, "without a label");
    err_t err;
    OWNED(items) *back = items_read("written", NULL, NULL, &err);
    ck_assert(back->sparse_pairs && back->n == 3);
    ck_assert_str_eq(strings_get(back->labels, 0), "2");
    ck_assert_str_eq(strings_get(back->texts, 0), strings_get(back->texts, 2));
    ck_assert_str_ne(strings_get(back->texts, 0), strings_get(back->texts, 1));
    ck_assert_str_eq(writing_of(back, (write_options_t){"libsvm"}).text, written.text);
}

TEST(formulas_stay_text_and_numbers_stay_numbers)
{
    OWNED(items) *items =
        items_of("{\"id\":\"@1\",\"text\":\"=1+1\",\"label\":\"-0.5\",\"+key\":\"-cmd\"}\n"
                 "{\"id\":\"2\",\"text\":\"-5\",\"label\":\"+x\",\"+key\":\"-5\"}\n"
                 "{\"id\":\"3\",\"text\":\"'=quoted\",\"label\":\"NA\",\"+key\":\" =1\"}\n");
    ck_assert_str_eq(writing_of(items, (write_options_t){"csv"}).text,
                     "id,text,label,\"'+key\"\n"
                     "\"'@1\",\"'=1+1\",-0.5,\"'-cmd\"\n"
                     "2,\"'-5\",\"'+x\",-5\n"
                     "3,\"''=quoted\",\"[\"\"NA\"\"]\",\"' =1\"\n");
}

TEST(scores_are_json_numbers)
{
    OWNED(items) *items = items_of("{\"id\":\"a\",\"text\":\"a\",\"label\":\"0.10\"}\n"
                                   "{\"id\":\"b\",\"text\":\"b\",\"label\":\".5\"}\n");
    ck_assert_str_eq(writing_of(items, (write_options_t){.scores = true}).text,
                     "{\"id\":\"a\",\"text\":\"a\",\"label\":0.10}\n"
                     "{\"id\":\"b\",\"text\":\"b\",\"label\":0.5}\n");
    for (size_t i = 0; i < G_N_ELEMENTS(lossless); i++) {
        writing_t written = writing_of(items, (write_options_t){lossless[i], .scores = true});
        err_t err;
        OWNED(items) *back = items_read("written", NULL, NULL, &err);
        double score = 0;
        ck_assert_msg(back && label_score(strings_get(back->labels, 0), &score), "%s",
                      written.text);
        ck_assert_double_eq(score, 0.1);
    }
}

TEST(annotators_come_back)
{
    OWNED(items) *items = items_new();
    items_add(items, &(item_t){"1", "a", "x", .annotator = "ann"});
    for (size_t i = 0; i < G_N_ELEMENTS(lossless); i++) {
        writing_t written = writing_of(items, (write_options_t){lossless[i]});
        ck_assert(g_str_has_suffix(READ("a pipe", written.text).rows, "|ann\n"));
    }
}

TEST(metadata_cannot_take_the_place_of_a_field)
{
    OWNED(items) *items = items_new();
    items_add(items, &(item_t){"1", "a", "x", "{\"id\":7,\"source_id\":8}"});
    writing_t written = writing_of(items, (write_options_t){0});
    assert_rows(READ("a.jsonl", written.text), "1|a|x|{\"source_source_id\":7,\"source_id\":8}\n");
    assert_contains(written.notes, "source_");

    OWNED(items) *unnamed = items_new();
    items_add(unnamed, &(item_t){"1", "a", "x", "{\" label\":\"y\",\"\":\"z\"}"});
    assert_rows(READ("a.csv", writing_of(unnamed, (write_options_t){"csv"}).text),
                "1|a|x|{\"source_ label\":\"y\",\"source_\":\"z\"}\n");
}

TEST(no_items_make_a_file_that_reads_as_none)
{
    OWNED(items) *items = items_new();
    g_auto(GStrv) formats = g_strsplit(WRITER_FORMATS, "|", -1);
    for (char **format = formats; *format; format++) {
        writing_of(items, (write_options_t){*format});
        assert_rows(reading_of_path("written", (read_options_t){0}), "");
    }
}

TEST(the_tools_get_the_layouts_that_they_import)
{
    OWNED(items) *items = items_of("{\"id\":\"s\",\"text\":\"a\",\"label\":\"x\",\"n\":1}");
    OWNED(strings) *classes = strings_of((const char *[]){"x", NULL});
    static const char *const expected[][2] = {
        {"label-studio", "[\n{'data':{'text':'a','item_id':'s','n':1},'annotations':[{'result':["
                         "{'from_name':'label','to_name':'text','type':'choices',"
                         "'value':{'choices':['x']}}]}]}\n]\n"},
        {"doccano", "{'text':'a','label':['x'],'item_id':'s','n':1}\n"},
        {"prodigy", "{'text':'a','meta':{'item_id':'s','n':1},'options':[{'id':'x','text':'x'}],"
                    "'answer':'accept','accept':['x']}\n"},
        {"argilla", "[\n{'id':'s','fields':{'text':'a'},'metadata':{'n':1},'suggestions':{},"
                    "'responses':{'label':[{'value':'x',"
                    "'user_id':'00000000-0000-0000-0000-000000000000'}]}}\n]\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        ck_assert_str_eq(
            writing_of(items, (write_options_t){expected[i][0], .classes = classes}).text,
            test_keep(g_strdelimit(g_strdup(expected[i][1]), "'", '"')));
}

TEST(control_characters_never_reach_a_terminal)
{
    int screen = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(screen >= 0 && unlockpt(screen) == 0);
    FILE *terminal = fopen(ptsname(screen), "we");
    static const char *const formats[] = {"jsonl", "csv", "lines", "fasttext"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        err_t err;
        OWNED(writer) *writer = writer_open(terminal, &(write_options_t){formats[i]}, &err);
        ck_assert_int_eq(
            writer_add(writer, &(item_t){"1", "a\x1b[2J\xc2\x9b\u202e\u202cend"}, &err), 0);
        ck_assert_int_eq(writer_finish(writer, &err), 0);
        char shown[1024] = "";
        while (!strstr(shown, "end"))
            ck_assert(read(screen, shown + strlen(shown), 1) == 1);
        assert_contains(shown, "a\\u001b[2J\\u009b\\u202e\\u202cend");
    }
    fclose(terminal);
}

TEST(a_full_disk_is_reported)
{
    FILE *full = fopen("/dev/full", "we");
    err_t err;
    OWNED(writer) *writer = writer_open(full, NULL, &err);
    ck_assert_int_eq(writer_add(writer, &(item_t){"1", "a"}, &err), 0);
    ck_assert_int_eq(writer_finish(writer, &err), -1);
    assert_contains(err.message, "no space left");
    fclose(full);
}
