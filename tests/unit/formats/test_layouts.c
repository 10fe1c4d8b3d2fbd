/* JSON, lines, fastText, LIBSVM and the annotation tools' exports. */
#include "tests/support/reading.h"

#include <unistd.h>
#include <zlib.h>

static reading_t seed_file(const char *name)
{
    g_autofree char *path = g_strconcat("tests/fuzz/seeds/", name, NULL);
    return reading_of_path(source_path(path), (read_options_t){0});
}

TEST(json_is_lines_an_array_or_indented_objects_under_any_name)
{
    static const char *const files[] = {
        "{\"text\":\"a\",\"label\":1}\r\n\r\n{\"label\":null,\"text\":\"\\u00e9\\ud83d\\ude42\"}",
        "\ufeff[{\"text\":\"a\",\"label\":\"1\"},\n {\"text\":\"é🙂\"}]\n",
        "{\n \"text\": \"a\",\n \"label\": [1]\n}\n{\n \"text\": \"é🙂\"\n}\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        assert_rows(READ("a.json", files[i]), "#|a|1\n#|é🙂\n");
        assert_rows(READ("a.jsonl", files[i]), "#|a|1\n#|é🙂\n");
        assert_rows(READ("a pipe", files[i]), "#|a|1\n#|é🙂\n");
    }
    assert_rows(READ("a.json", "[\"a\", \"b\"]"), "#|a\n#|b\n");
}

TEST(metadata_keeps_its_types_and_what_python_writes)
{
    assert_rows(
        READ("a.jsonl", "{\"text\":\"a\",\"n\":0.10,\"x\":{\"y\": [NaN, -Infinity, true]}}"),
        "#|a||{\"n\":0.10,\"x\":{\"y\":[null,\"-Infinity\",true]}}\n");
}

TEST(broken_json_is_refused_by_its_line)
{
    assert_refused(READ("a.jsonl", "{\"text\":\"a\"}\n{\"text\":\"b\n"), ERR_INPUT,
                   "line 2: not valid JSON");
    assert_refused(READ("a.json", "[{\"text\":\"a\"},\n{\n\"text\":b}]"), ERR_INPUT, "line 3");
    assert_refused(READ("a.json", "[{\"text\":\"a\"}"), ERR_INPUT, "ends before");
    assert_refused(READ("a.jsonl", "{\"text\":\"\\ud83d\"}"), ERR_INPUT, "not valid JSON");
    assert_refused(READ("a.jsonl", "{\"text\":\"\\u0000\"}"), ERR_INPUT, "NUL");
    assert_refused(READ("a.jsonl", "{\"text\":[\"a\"]}\n{}"), ERR_INPUT, "not a text");
    assert_refused(READ("a.jsonl", "{\"text\":\"a\",\"label\":[{\"a\":1}]}"), ERR_INPUT,
                   "a label must be");
}

TEST(prose_with_commas_is_lines)
{
    assert_rows(READ("a.txt", "Well, no.\r\n\r\n  Yes, please\r\n[sic] he said\r\n"),
                "#|Well, no.\n#|Yes, please\n#|[sic] he said\n");
    assert_rows(READ("a.csv", "text,label\n", .format = "lines"), "#|text,label\n");
}

TEST(fasttext_labels_stand_anywhere)
{
    assert_rows(READ("train.txt", "__label__b one __label__a two\nthree __comment__x y\n"),
                "#|one two|a+b\n#|three||{\"comment\":\"x y\"}\n");
}

TEST(libsvm_rows_are_checked)
{
    assert_rows(seed_file("libsvm/rows.libsvm"),
                "#|1:0.5 7:1|+1\n#|2:1e-3 9:-2|-1|{\"qid\":\"3\",\"comment\":\"second\"}\n"
                "#|0:1|1+3\n#|1:0|-1\n");
    assert_rows(READ("heart_scale", "+1 1:0.7 2:1\n-1 2:0.5\n"), "#|1:0.7 2:1|+1\n#|2:0.5|-1\n");
    assert_refused(READ("a.svm", "1 1:1\n1 3:1 2:1\n"), ERR_INPUT, "line 2: indices must rise");
    assert_refused(READ("a.svm", "1 1:nan\n"), ERR_INPUT, "not INDEX:NUMBER");
}

TEST(label_studio_gives_each_annotation_but_no_skip_or_prediction)
{
    assert_rows(seed_file("tools/label-studio.json"),
                "s-1|Too vague|harsh|{\"venue\":\"acl\"}|2\n"
                "s-1|Too vague|long+mild|{\"venue\":\"acl\"}|b@example.org\n"
                "s-2|Skipped||{\"venue\":\"acl\"}\ns-3|Only predicted||{\"venue\":\"acl\"}\n");
    assert_rows(seed_file("tools/label-studio-min.json"),
                "s-1|Too vague|long+mild||3\ns-1|Too vague|harsh||2\ns-3|Not seen\n");
}

TEST(two_questions_need_the_flag)
{
    const char *export = "[{\"id\":1,\"data\":{\"text\":\"a\"},\"annotations\":[{\"result\":["
                         "{\"from_name\":\"q1\",\"value\":{\"choices\":[\"x\"]}},"
                         "{\"from_name\":\"q2\",\"value\":{\"rating\":4}}]}]}]";
    assert_refused(READ("a.json", export), ERR_INPUT, "q1 or q2");
    assert_rows(READ("a.json", export, .label = "q2"), "1|a|4|{\"q1\":[\"x\"]}\n");
}

TEST(doccano_is_read_new_old_and_zipped)
{
    assert_rows(
        seed_file("tools/doccano.jsonl"),
        "s-1|Too vague|harsh|{\"venue\":\"acl\"}\n"
        "s-2|Long but kind|long+mild|{\"venue\":\"acl\"}\ns-3|Not seen||{\"venue\":\"acl\"}\n");
    assert_rows(
        seed_file("tools/doccano-old.jsonl"),
        "1|Too vague|4|{\"venue\":\"acl\"}|1\n1|Too vague|5|{\"venue\":\"acl\"}|2\n2|Not seen\n");
    assert_rows(seed_file("zip/doccano.zip"), "1|Too vague|harsh||ann\n1|Too vague|mild||bob\n");
}

TEST(prodigy_reject_and_ignore_are_no_label)
{
    assert_rows(seed_file("tools/prodigy.jsonl"),
                "s-1|Too vague|harsh||a\ns-2|Thanks\ns-3|Unclear\ns-4|Long but kind|long+mild\n");
}

TEST(argilla_suggestions_and_drafts_are_no_label)
{
    assert_rows(seed_file("tools/argilla.json"),
                "s-1|Too vague|harsh|{\"venue\":\"acl\"}|u1\ns-2|Only suggested\n");
    assert_rows(seed_file("tools/argilla-flat.jsonl"), "s-1|Too vague|harsh||u1\ns-2|Not seen\n");
}

static void gzip_to(gzFile out, const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size;
    ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
    gzfwrite(bytes, 1, size, out);
    gzclose(out);
}

TEST(every_format_reads_the_same_gzipped_on_a_pipe)
{
    static const char *const names[] = {
        "csv/reviews.csv",         "csv/reviews.tsv",     "csv/utf16.txt",
        "zip/reviews.xlsx",        "json/reviews.json",   "json/reviews.jsonl",
        "lines/reviews.txt",       "lines/reviews.ft",    "libsvm/rows.libsvm",
        "tools/argilla.json",      "tools/prodigy.jsonl", "tools/doccano.jsonl",
        "tools/label-studio.json",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        int ends[2];
        ck_assert(pipe(ends) == 0 && dup2(ends[0], STDIN_FILENO) == 0);
        g_autofree char *path = g_strconcat("tests/fuzz/seeds/", names[i], NULL);
        gzip_to(gzdopen(ends[1], "wb"), source_path(path));
        ck_assert_uint_gt(seed_file(names[i]).n, 0);
        assert_rows(reading_of_path("-", (read_options_t){0}), seed_file(names[i]).rows);
    }
}

TEST(gzip_that_is_cut_short_is_refused)
{
    gzip_to(gzopen("a.csv.gz", "wb"), source_path("tests/fuzz/seeds/csv/reviews.csv"));
    ck_assert_int_eq(truncate("a.csv.gz", 100), 0);
    assert_refused(reading_of_path("a.csv.gz", (read_options_t){0}), ERR_INPUT, "cut short");
}

TEST(what_is_no_file_of_items_is_named)
{
    assert_refused(reading_of_path("absent.csv", (read_options_t){0}), ERR_NOT_FOUND, "absent.csv");
    assert_refused(reading_of_path(".", (read_options_t){0}), ERR_INPUT, "directory");
    assert_refused(READ("a.parquet", "PAR1\x15\x04"), ERR_INPUT, "Parquet");
    assert_refused(READ("a.csv.bz2", "BZh91AY&SY\xff"), ERR_INPUT, "bzip2 -dc");
}

DATA_TEST(published_tables_import_whole)
{
    static const struct {
        const char *name;
        size_t rows;
        read_options_t options;
    } files[] = {
        {"trec_train.csv", 5452, {.mode = READ_LABELED}},
        {"agnews_test.csv", 7600, {.mode = READ_LABELED, .text = "title,description"}},
        {"PolitenessDataset-FULL.csv", 2500, {.mode = READ_LABELED}},
        {"banking77_test.csv", 3080, {.mode = READ_LABELED}},
        {"Kitchenham_2010.csv", 1704, {.mode = READ_LABELED, .text = "title,abstract"}},
        {"waimai_10k.csv", 11987, {.mode = READ_LABELED}},
        {"TREC.train", 5452, {.encoding = "latin1"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *name = g_strconcat("as-published/", files[i].name, NULL);
        err_t err;
        OWNED(items) *items = items_read(data_path(name), &files[i].options, NULL, &err);
        ck_assert_msg(items, "%s", err.message);
        g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
        size_t labeled = 0;
        for (size_t row = 0; row < items->n; row++) {
            g_hash_table_add(ids, (char *)strings_get(items->ids, row));
            labeled += strings_length(items->labels, row) > 0;
        }
        ck_assert_uint_eq(items->n, files[i].rows);
        ck_assert_uint_eq(g_hash_table_size(ids), files[i].rows);
        ck_assert_uint_eq(labeled, files[i].options.mode == READ_LABELED ? files[i].rows : 0);
    }
    reading_t undecoded =
        reading_of_path(data_path("as-published/TREC.train"), (read_options_t){0});
    assert_refused(undecoded, ERR_INPUT, "line 66");
    assert_refused(undecoded, ERR_INPUT, "--encoding");
}
