/* Which column is what, and what becomes of ids and labels. */
#include "sampler/formats/read/where.h"
#include "sampler/formats/targets.h"
#include "tests/support/reading.h"

TEST(columns_are_found_by_their_usual_names)
{
    assert_rows(READ("a.csv", "Record_ID,Review Text,Category\n7,Fine,x\n"), "7|Fine|x\n");
    assert_rows(READ("a.jsonl", "{\"data\":\"Fine\",\"labels\":[\"x\"]}"), "#|Fine|x\n");
    assert_rows(READ("a.csv", "title,text,category,label\nT,Fine,c,x\n"),
                "#|Fine|x|{\"title\":\"T\",\"category\":\"c\"}\n");
    assert_rows(READ("a.csv", "id,Inhalt,label\n7,Gut,x\n"), "7|Gut|x\n");
}

TEST(a_doubtful_label_column_depends_on_what_the_file_is_for)
{
    const char *table = "text,category\nFine,x\n", *scored = "text,score\nFine,0.5\n";
    assert_contains(READ("a.csv", table).notes, "the labels are taken from \"category\"");
    assert_rows(READ("a.csv", table, .mode = READ_POOL), "#|Fine||{\"category\":\"x\"}\n");
    assert_rows(READ("a.csv", table, .label = ""), "#|Fine||{\"category\":\"x\"}\n");
    assert_rows(READ("a.csv", scored), "#|Fine||{\"score\":\"0.5\"}\n");
    assert_rows(READ("a.csv", scored, .mode = READ_LABELED), "#|Fine|0.5\n");
    assert_refused(READ("a.csv", "text,score,rank\nFine,0.5,1\n", .mode = READ_LABELED), ERR_INPUT,
                   "no label column");
}

TEST(ambiguous_or_missing_columns_stop_with_those_found)
{
    const char *table = "title,abstract,year\nOn tests,They help.,2020\nNo abstract,,2021\n";
    assert_refused(READ("a.csv", table), ERR_INPUT, "title or abstract; choose with --text");
    assert_refused(READ("a.csv", table, .text = "body"), ERR_INPUT,
                   "the columns found are: title, abstract, year");
    assert_refused(READ("a.csv", "text,class,sentiment\na,b,c\n"), ERR_INPUT, "class or sentiment");
    assert_refused(READ("a.csv", "text,label,label\na,b,c\n"), ERR_INPUT, "choose with --label");
    assert_refused(READ("a.jsonl", "{\"foo\":\"a\",\"bar\":\"b\"}"), ERR_INPUT,
                   "the keys found are: foo, bar");
    assert_rows(READ("a.csv", table, .text = "Title, abstract", .id = "year"),
                "2020|On tests They help.\n2021|No abstract\n");
}

TEST(a_label_key_may_first_appear_late)
{
    g_autoptr(GString) rows = g_string_new("");
    for (int i = 0; i < 1500; i++)
        g_string_append_printf(rows, "{\"text\":\"row %d\"}\n", i);
    g_string_append(rows, "{\"text\":\"last\",\"label\":\"x\"}\n");
    assert_contains(READ("a.jsonl", rows->str).rows, "#|last|x\n");
}

TEST(ids_come_back_byte_for_byte)
{
    assert_rows(READ("a.csv", "id,text\n007,a\n1e3,b\n\" 7 \",c\n7.0,d\n"),
                "007|a\n1e3|b\n 7 |c\n7.0|d\n");
    assert_rows(READ("a.jsonl", "{\"id\":123456789012345678901,\"text\":\"a\"}\n"
                                "{\"id\":1.50,\"text\":\"b\"}\n"),
                "123456789012345678901|a\n1.50|b\n");
}

TEST(made_ids_are_stable_and_count_repeats)
{
    err_t err;
    write_file("a.txt", "Too vague\nFine\nToo vague\n");
    OWNED(items) *items = items_read("a.txt", NULL, NULL, &err);
    ck_assert_str_eq(strings_get(items->ids, 0), "tb89bbcd48b1b0ca5");
    ck_assert_str_eq(strings_get(items->ids, 2), "tb89bbcd48b1b0ca5-2");
}

TEST(a_row_with_two_ids_texts_or_labels_is_refused)
{
    assert_refused(READ("a.jsonl", "{\"id\":\"a\",\"text\":\"one\"}\n"
                                   "{\"id\":\"b\",\"id\":\"a\",\"text\":\"two\"}\n"),
                   ERR_INPUT, "line 2: this row has \"id\" twice");
    assert_refused(READ("a.json", "[{\"text\":\"one\",\"text\":\"two\"}]"), ERR_INPUT,
                   "\"text\" twice");
    assert_refused(READ("a.jsonl", "{\"text\":\"one\",\"label\":\"x\",\"label\":\"y\"}"), ERR_INPUT,
                   "\"label\" twice");
}

TEST(a_column_with_blanks_or_repeats_is_not_the_id)
{
    reading_t repeated = READ("a.csv", "id,text\n1,a\n2,b\n1,c\n");
    assert_rows(repeated, "#|a||{\"id\":\"1\"}\n#|b||{\"id\":\"2\"}\n#|c||{\"id\":\"1\"}\n");
    assert_contains(repeated.notes, "line 4: \"id\" repeats a value");
    assert_rows(READ("a.csv", "id,uuid,text\n1,x,a\n,y,b\n"), "x|a||{\"id\":\"1\"}\ny|b\n");

    reading_t forced = READ("a.csv", "id,text\n1,a\n,b\n2,c\n1,d\n", .id = "id");
    assert_rows(forced, "1|a\n#|b\n2|c\n");
    assert_contains(forced.notes, "line 5: skipped, because its id came before with another text");
}

TEST(rows_without_a_text_are_skipped_by_line)
{
    reading_t reading = READ("a.jsonl", "{\"text\":\"\"}\n{\"text\":\" \"}\n{\"label\":\"x\"}\n"
                                        "{\"text\":\"Fine\"}\n");
    assert_rows(reading, "#|Fine\n");
    assert_contains(reading.notes, "line 1: skipped");
    assert_contains(reading.notes, "line 2: skipped");
    assert_contains(reading.notes, "line 3: skipped");
    assert_contains(READ("a.csv", "text,label\n").notes, "a.csv: it has no rows");
}

/* Duplicates are the project's business: the reader gives every row. */
TEST(texts_that_are_equal_after_folding_keep_their_own_ids)
{
    assert_rows(READ("a.txt", "Weak paper.\nweak  paper.\nNice work.\n"),
                "#|Weak paper.\n#|weak  paper.\n#|Nice work.\n");
    assert_rows(READ("a.csv", "id,text,label,label_inherited\n1,a,x,\n2,A,x,TRUE\n"),
                "1|a|x\n2|A|x*\n");
}

TEST(a_file_of_labels_needs_no_texts)
{
    assert_rows(
        READ("a.csv", "id,label,annotator\n1,x,ann\n1,y,bob\n2,,ann\n", .mode = READ_LABELS),
        "1||x|{\"annotator\":\"ann\"}|ann\n1||y|{\"annotator\":\"bob\"}|bob\n");
    assert_refused(READ("a.csv", "key,label\n1,x\n", .mode = READ_LABELS), ERR_INPUT, "--id");
}

TEST(scores_read_the_same_however_they_are_typed)
{
    assert_rows(READ("a.csv", "text;label\na;-0,25\nb;1,234\n"), "#|a|-0.25\n#|b|1.234\n");
    assert_rows(READ("a.csv", "text,label\na,\"1,234\"\nb,\"\u22120,5\"\nc,\"0,5\"\n"),
                "#|a|1.234\n#|b|-0.5\n#|c|0.5\n");
    assert_rows(READ("a.csv", "text,label\na,\"1,234\"\n"), "#|a|1,234\n");
    assert_contains(READ("a.csv", "text,label\na,0.5\nb,(0.25)\n").notes,
                    "line 3: the label \"(0.25)\" is not a number");
}

TEST(classes_that_pandas_made_floats_are_whole_again)
{
    assert_rows(READ("a.csv", "text,label\na,1.0\nb,\nc,10.50\n"), "#|a|1\n#|b\n#|c|10.50\n");
    assert_rows(READ("a.jsonl", "{\"text\":\"a\",\"label\":0.0}\n{\"text\":\"b\",\"label\":NaN}"),
                "#|a|0\n#|b\n");
}

TEST(cells_can_mean_no_label_or_several)
{
    const char *table = "text,label\na,NA\nb,\"['y', 'x']\"\nc,y#x\nd,[sic]\n";
    assert_rows(READ("a.csv", table), "#|a\n#|b|x+y\n#|c|y#x\n#|d|[sic]\n");
    assert_contains(READ("a.csv", table).notes, "\"NA\" is taken as no label");
    assert_rows(READ("a.csv", table, .missing = "", .label_separator = "#"),
                "#|a|NA\n#|b|x+y\n#|c|x+y\n#|d|[sic]\n");
}

TEST(labels_that_nearly_match_are_named)
{
    reading_t reading = READ("a.csv", "text,label\na,Harsh\nb,harsh\nc,mild\nd,mild.\n");
    assert_rows(reading, "#|a|Harsh\n#|b|harsh\n#|c|mild\n#|d|mild.\n");
    assert_contains(reading.notes,
                    "line 3: labels \"Harsh\" and \"harsh\" differ only in letter case");
    assert_contains(reading.notes, "\"mild\" and \"mild.\"");
}

TEST(labels_show_their_task_and_become_targets)
{
    OWNED(strings) *stars = strings_of((const char *[]){"5", "1", "3", "1", NULL});
    OWNED(strings) *scores = strings_of((const char *[]){"0.5", "1", "", "-1", NULL});
    OWNED(strings) *sets = strings_of((const char *[]){"a", "a\x1fz", NULL});
    ck_assert_int_eq(labels_task(stars), TASK_CLASSIFY);
    ck_assert_int_eq(labels_task(scores), TASK_REGRESS);
    ck_assert_int_eq(labels_task(sets), TASK_MULTILABEL);

    err_t err;
    OWNED(strings) *classes = labels_classes(stars);
    OWNED(targets) *targets = labels_to_targets(stars, NULL, TASK_CLASSIFY, classes, &err);
    ck_assert(memcmp(targets->classes, (uint32_t[]){2, 0, 1, 0}, 4 * sizeof(uint32_t)) == 0);
    ck_assert_ptr_null(labels_to_targets(sets, (size_t[]){7, 9}, TASK_REGRESS, NULL, &err));
    assert_contains(err.message, "line 7: the label \"a\" is not a number");
}

TEST(a_filter_takes_any_value_of_every_key)
{
    err_t err;
    json_auto_t *conditions = json_pack("[s,s,s]", "year=2020", "year=2021", "Tags=b");
    OWNED(where) *where = where_new(conditions, &err);
    ck_assert(where_matches(where, "{\"year\":2020,\"tags\":[\"a\",\"b\"]}"));
    ck_assert(where_matches(where, "{\"year\":\"2021\",\"tags\":\"b\"}"));
    ck_assert(!where_matches(where, "{\"year\":2019,\"tags\":\"b\"}"));
    ck_assert(!where_matches(where, ""));
    json_auto_t *wrong = json_pack("[s]", "year");
    ck_assert_ptr_null(where_new(wrong, &err));
    ck_assert_int_eq(err.code, ERR_USAGE);
}
