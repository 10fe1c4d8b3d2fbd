/* What we wrote, and people filled in, goes back in under the options that describe their files. */
#include "cartography/base/rng.h"
#include "sampler/formats/label.h"
#include "sampler/formats/promise.h"
#include "tests/support/reading.h"

#include <zip.h>

static const read_options_t commands[] = {
    {0},
    {.text = "Review", .label = "Liked", .id = "Ref"},
    {.text = "headline,body", .label = "score"},
    {.no_header = true, .text = "1", .label = "2"},
    {.no_header = true, .text = "2,3", .label = "1", .id = "4"},
    {.text = "3", .label = "1"},
    {.label = "late,billing,login"},
    {.votes = "ana..cem"},
    {.encoding = "windows-1252"},
    {.encoding = "shift_jis"},
    {.encoding = "utf-16le"},
    {.format = "csv"},
    {.format = "jsonl"},
    {.format = "fasttext"},
    {.format = "lines"},
    {.format = "doccano"},
    {.sheet = "Answers"},
    {.key = "train"},
    {.delimiter = "|"},
    {.quote = "'", .delimiter = ";"},
    {.no_quotes = true},
    {.backslashes = true},
    {.label_separator = "#"},
    {.missing = "-"},
    {.empty = "unlabeled"},
};

static const char *const spaced_pieces[] = {
    "word", "é",   "中文",    "🙂", ",",      ";",  "\"",   "'",    "|", "\\",
    "=1+1", "007", "_x0041_", "<b>&", "\uffff", "\t", "\r\n", "\x1b", " "};
enum {
    N_SPACING_PIECES = 4 /* at the end */
};

static char *random_text(rng_t *rng, size_t row, bool spacing)
{
    GString *text = g_string_new("");
    for (size_t n = rng_below(rng, 5); n; n--)
        g_string_append(text, spaced_pieces[rng_below(rng, G_N_ELEMENTS(spaced_pieces) -
                                                               (spacing ? 0 : N_SPACING_PIECES))]);
    g_string_append_printf(text, "%s%zu", rng_below(rng, 2) ? "" : "n", row);
    return g_string_free(text, false);
}

/* Filling in is writing the same rows with labels. */
static items_t *random_batch(rng_t *rng, const char *format, bool answers_none)
{
    static const char *const labels[] = {"", "good", "très", "1", "NA", "bad\x1fgood", LABEL_NONE};
    bool line_based = g_str_equal(format, "ris") || g_str_equal(format, "fasttext");
    answers_none &= !line_based && !g_str_equal(format, "doccano");
    items_t *items = items_new();
    items_add(items, &(item_t){"first", "two classes", labels[5]});
    for (size_t n = 2 + rng_below(rng, 8); items->n < n;) {
        g_autofree char *id = random_text(rng, items->n, false),
                        *text = random_text(rng, items->n, !line_based);
        items_add(items, &(item_t){id, text,
                                   labels[rng_below(rng, G_N_ELEMENTS(labels) - !answers_none)]});
    }
    return items;
}

static void check_batch(const items_t *batch, const char *format, const read_options_t *command)
{
    g_autofree char *extension = writer_extension(format),
                    *path = g_strconcat("batch", extension, NULL);
    writing_of(batch, (write_options_t){format});
    ck_assert_int_eq(rename("written", path), 0);
    read_options_t options = *command;
    options.mode = READ_LABELED;
    err_t err;
    OWNED(items) *back = items_read(path, &options, NULL, &err);
    ck_assert_msg(back, "%s, command %td: %s", format, command - commands, err.message);
    bool same = back->n == batch->n;
    for (size_t i = 0; same && i < batch->n; i++) {
        item_t a = items_get(batch, i), b = items_get(back, i);
        same = (g_str_equal(a.id, b.id) || g_str_equal(format, "fasttext")) &&
               g_str_equal(a.text, b.text) && g_str_equal(a.label, b.label);
    }
    ck_assert_msg(same, "%s, command %td:\n%s\n%s", format, command - commands, items_shown(batch),
                  items_shown(back));
}

PROPERTY_TEST(a_batch_comes_back_under_every_option_in_every_format, 2)
{
    rng_t rng = rng_seeded((uint64_t)seed, "batches");
    g_auto(GStrv) formats = g_strsplit(WRITER_FORMATS, "|", -1);
    for (char **format = formats; *format; format++) {
        if (g_str_equal(*format, "lines") || g_str_equal(*format, "libsvm"))
            continue; /* one has no labels, and the other no texts */
        for (const read_options_t *command = commands; command < commands + G_N_ELEMENTS(commands);
             command++) {
            OWNED(items) *batch = random_batch(&rng, *format, !command->empty);
            check_batch(batch, *format, command);
        }
    }
}

TEST(every_reading_option_is_in_that_test)
{
    for (const param_t *param = read_params; param->name; param++) {
        bool used = false;
        for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
            const void *field = (const char *)&commands[i] + param->offset;
            used |= param->kind == PARAM_FLAG ? *(const bool *)field
                                              : *(const char *const *)field != NULL;
        }
        ck_assert_msg(used, "--%s", param->name);
    }
}

TEST(a_batch_that_a_spreadsheet_saved_again_comes_back)
{
    reading_t reading = READ("batch.csv", "id;text;label\r\n1;caf\xe9;x\r\n",
                             .encoding = "windows-1252", .no_header = true, .text = "1");
    assert_rows(reading, "1|café|x\n");
    assert_contains(reading.notes,
                    "read without --text, --no-header, since it is laid out as cartal");
    assert_rows(READ("batch.csv", "id,text,label,rank,score\n1,a,x,1,0.5\n", .label = "score"),
                "1|a|x|{\"rank\":\"1\",\"score\":\"0.5\"}\n");
}

TEST(options_still_apply_to_a_users_file_with_our_header)
{
    const char *table = "id,text,label,sentiment\n1,a,x,good\n";
    assert_rows(READ("a.csv", table, .label = "sentiment"), "1|a|good|{\"label\":\"x\"}\n");
    assert_rows(READ("a.csv", table, .label = "4"), "1|a|good|{\"label\":\"x\"}\n");
    assert_refused(READ("a.csv", table, .label = "sentimnet"), ERR_INPUT, "names no column");
    assert_refused(READ("a.csv", "text,label\na,x\n", .label = "Liked"), ERR_INPUT,
                   "names no column");
    assert_rows(READ("a.tsv", "id\ttext\tlabel\n1\t\"Well\"\tx\n", .no_quotes = true),
                "1|\"Well\"|x\n");
    assert_rows(READ("a.csv", "id,text,label\n1,'a, b',x\n", .quote = "'"), "1|a, b|x\n");
}

static const char *member_of(const char *path, const char *name)
{
    zip_t *zip = zip_open(path, ZIP_RDONLY, NULL);
    zip_file_t *member = zip_fopen(zip, name, 0);
    ck_assert_msg(member, "%s", name);
    char *text = g_malloc0(1 << 16);
    ck_assert_int_gt(zip_fread(member, text, (1 << 16) - 1), 0);
    zip_fclose(member);
    zip_discard(zip);
    return test_keep(text);
}

TEST(a_workbook_has_ids_as_text_and_the_classes_as_a_drop_down)
{
    OWNED(items) *items = items_new();
    items_add(items, &(item_t){"007", "=1+1"});
    OWNED(strings) *few = strings_of((const char *[]){"bad", "good", NULL});
    writing_of(items, (write_options_t){"xlsx", .classes = few});
    const char *sheet = member_of("written", "xl/worksheets/sheet1.xml");
    assert_contains(sheet, "<is><t>007</t></is>");
    assert_contains(sheet, "<is><t>=1+1</t></is>");
    assert_contains(sheet, "sqref=\"C2\"><formula1>\"bad,good\"</formula1>");

    OWNED(strings) *awkward = strings_of((const char *[]){"yes, but", "no", NULL});
    writing_of(items, (write_options_t){"xlsx", .classes = awkward});
    assert_contains(member_of("written", "xl/worksheets/sheet1.xml"),
                    "<formula1>classes!$A$1:$A$2</formula1>");
    assert_contains(member_of("written", "xl/worksheets/sheet2.xml"), "yes, but");
    assert_rows(reading_of_path("written", (read_options_t){0}), "007|=1+1\n");
}

TEST(a_text_too_long_for_a_spreadsheet_is_refused_and_not_cut)
{
    g_autofree char *text = g_strnfill(40000, 'a');
    FILE *out = fopen("written", "wbe");
    err_t err;
    OWNED(writer) *writer = writer_open(out, &(write_options_t){"xlsx"}, &err);
    ck_assert_int_eq(writer_add(writer, &(item_t){"1", text}, &err), 0);
    ck_assert_int_eq(writer_finish(writer, &err), -1);
    assert_contains(err.message, "32767 characters");
    fclose(out);
}

TEST(a_name_is_a_promise)
{
    err_t err;
    ck_assert_int_eq(writer_check_path("a.parquet", NULL, &err), -1);
    assert_contains(err.message, "the formats are .jsonl, .json, .csv, .tsv, .xlsx, .ris");
    ck_assert_int_eq(writer_check_path("a.csv.gz", NULL, &err), -1);
    ck_assert_int_eq(writer_check_path("a.xlsx", "csv", &err), -1);
    ck_assert_int_eq(writer_check_path("a.json", "doccano", &err), 0);
    ck_assert_int_eq(writer_check_path("a.txt", "fasttext", &err), 0);
    ck_assert_int_eq(writer_check_path("a.out", NULL, &err), 0);
    ck_assert_int_eq(promise_check("--report", "a.SVG", ".html", &err), -1);
    ck_assert_int_eq(promise_check("--report", "a.htm", ".html", &err), 0);
    ck_assert_int_eq(promise_check("--output", "a.xlsx", "", &err), -1);
    ck_assert_int_eq(promise_check("--output", "a.model", "", &err), 0);
}
