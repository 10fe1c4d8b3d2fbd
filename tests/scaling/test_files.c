/* `bws tuples`, `simulate`, `score` and `reliability`, on files. */
#include "sampler/formats/read/grid.h"
#include "tests/support/run.h"

static const char judgments[] = "Item1,Item2,Item3,Item4,BestItem,WorstItem\n"
                                "oak,elm,ash,fir,oak,fir\n"
                                "fir,ash,elm,oak,oak,ash\n"
                                "oak,elm,ash,yew,elm,ash\n";
static const char scores[] = "oak\t0.667\nelm\t0.333\nyew\t0.000\nfir\t-0.500\nash\t-0.667\n";

static void assert_refused(const char *command, const char *message)
{
    run_t result = run("%s", command);
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, message);
}

TEST(scores_are_written_in_kiritchenko_and_mohammads_layout)
{
    ck_assert_str_eq(run_ok("cartal bws score %s -o -", write_file("j.csv", judgments)).out,
                     scores);
    assert_contains(run_ok("cartal bws score j.csv --flip -o -").out, "ash\t0.667\nfir\t0.500\n");
}

TEST(picks_may_be_positions_letters_or_json)
{
    const char *const files[][2] = {
        {"one.csv", "Item1,Item2,Item3,Item4,Best,Worst\n"
                    "oak,elm,ash,fir,1,4\nfir,ash,elm,oak,4,2\noak,elm,ash,yew,2,3\n"},
        {"zero.tsv",
         "item_1\titem_2\titem_3\titem_4\tbest\tworst\n"
         "oak\telm\tash\tfir\t0\t3\nfir\tash\telm\toak\t3\t1\noak\telm\tash\tyew\t1\t2\n"},
        {"letters.csv", "\xef\xbb\xbfWorst;Best;Item1;Item2;Item3;Item4\r\n"
                        "D;a;oak;elm;ash;fir\r\nB; D ;fir;ash;elm;oak\r\nC;B;oak;elm;ash;yew\r\n"},
        {"j.jsonl", "{\"items\":[\"oak\",\"elm\",\"ash\",\"fir\"],\"best\":1,\"worst\":4}\n"
                    "{\"items\":[\"fir\",\"ash\",\"elm\",\"oak\"],\"best\":4,\"worst\":2}\n"
                    "{\"items\":[\"oak\",\"elm\",\"ash\",\"yew\"],\"best\":2,\"worst\":3}\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        ck_assert_str_eq(
            run_ok("cartal bws score %s -o -", write_file(files[i][0], files[i][1])).out, scores);
}

TEST(picks_that_fit_both_ways_need_an_option)
{
    write_file("j.csv", "Item1,Item2,Item3,Item4,Best,Worst\n4,3,2,1,1,4\n");
    assert_refused("cartal bws score j.csv", "--picks");
    ck_assert(
        g_str_has_prefix(run_ok("cartal bws score j.csv --picks items -o -").out, "1\t1.000"));
    ck_assert(
        g_str_has_prefix(run_ok("cartal bws score j.csv --picks positions -o -").out, "4\t1.000"));
}

TEST(a_bad_judgment_is_named_by_its_line)
{
    write_file("stray.csv", test_keep(g_strconcat(judgments, "oak,elm,ash,fir,yew,oak\n", NULL)));
    assert_refused("cartal bws score stray.csv", "stray.csv:5: the best pick, \"yew\", is not one");
    write_file("half.csv", test_keep(g_strconcat(judgments, "oak,elm,ash,fir,elm,\n", NULL)));
    assert_refused("cartal bws score half.csv", "half.csv:5: the worst pick is blank");
    write_file("none.csv", "Item1,Item2,Choice\na,b,a\n");
    assert_refused("cartal bws score none.csv", "found: ");
}

TEST(mistyped_items_are_pointed_out)
{
    g_autoptr(GString) rows = g_string_new(judgments);
    for (int i = 0; i < 10; i++)
        g_string_append(rows, strchr(judgments, '\n') + 1);
    ck_assert_str_eq(run_ok("cartal bws score %s", write_file("j.csv", rows->str)).err, "");
    g_string_append(rows, "oak,ELM,ash,fri,oak,ash\n");
    const char *notes = run_ok("cartal bws score %s", write_file("j.csv", rows->str)).err;
    assert_contains(notes, "\"elm\" and \"ELM\"");
    assert_contains(notes, "mistyped: 2");
}

TEST(a_list_of_words_gives_tab_separated_tuples)
{
    run_ok("seq -f 'word %%g' 50 > words.txt && cartal bws tuples words.txt -o words.txt.tuples");
    ck_assert_str_eq(run_ok("awk -F'\\t' 'NF == 4' words.txt.tuples | wc -l").out, "100\n");
    ck_assert_str_eq(run_ok("tr '\\t' '\\n' < words.txt.tuples | grep -cx 'word 7'").out, "8\n");
    assert_refused("head -8 words.txt > few.txt; cartal bws tuples few.txt", "at least 9 items");
}

TEST(an_id_may_not_name_two_texts)
{
    write_file("a.csv", "id,text\n1,one\n2,two\n");
    write_file("b.csv", "id,text\n1,uno\n3,tres\n");
    assert_refused("cartal bws tuples a.csv b.csv", "b.csv:2: the id \"1\" came before");
}

/* Items 1 to 40, with a text that needs quoting and guarding, and their number as the truth. */
static void simulate_study(const char *options)
{
    g_autoptr(GString) items = g_string_new("id,text,label\n");
    for (int i = 1; i <= 40; i++)
        g_string_append_printf(items, "i%d,\"=%d, \"\"<b>\"\"\nend\",%d\n", i, i, i);
    write_file("items.csv", items->str);
    run_ok("cartal bws tuples items.csv -o tuples.csv && "
           "cartal bws simulate tuples.csv --truth items.csv -o simulated.csv %s",
           options);
}

TEST(texts_survive_the_way_through_spreadsheets)
{
    simulate_study("--noise 0");
    assert_contains(read_file("tuples.csv"), "\"'=40, ");
    json_t *rows = run_json("cartal bws score simulated.csv -o scored.jsonl && cat scored.jsonl");
    ck_assert_uint_eq(json_array_size(rows), 40);
    for (size_t i = 0; i < 40; i++) {
        if (strcmp(row_string(rows, i, "id"), "i40") != 0)
            continue;
        ck_assert_str_eq(row_string(rows, i, "text"), "=40, \"<b>\"\nend");
        ck_assert_double_eq(row_number(rows, i, "label"), 1);
        return;
    }
    ck_abort_msg("i40 has no score");
}

TEST(the_report_has_every_part_and_keeps_text_as_text)
{
    simulate_study("");
    run_ok("cartal bws score simulated.csv --method luce --report report.html");
    const char *html = read_file("report.html");
    const char *const parts[] = {"<svg",
                                 "standard error of skewness",
                                 "split-half Pearson",
                                 "1: -1 to -0.6",
                                 "8: 0.5 to 1",
                                 "simulated-6",
                                 "&lt;b&gt;"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_contains(html, parts[i]);
}

TEST(each_file_without_names_is_one_annotator)
{
    write_file("ana.csv", judgments);
    write_file("bo.csv", "Item1,Item2,Item3,Item4,BestItem,WorstItem\noak,elm,ash,yew,elm,yew\n");
    json_t *rows = run_json("cartal bws reliability ana.csv bo.csv --by-annotator --json");
    ck_assert_str_eq(row_string(rows, 1, "annotator"), "bo.csv");
    ck_assert_double_eq(row_number(rows, 1, "agreement"), 0.5);
}

DATA_TEST(ruddits_published_scores_come_out)
{
    json_t *rows = run_json("cartal bws score %s --resamples 0 --json",
                            data_path("scaling/ruddit-judgments.csv"));
    json_auto_t *ours = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_set_new(ours, row_string(rows, i, "item"),
                            json_real(row_number(rows, i, "score")));
    err_t err;
    OWNED(grid) *published =
        grid_read(data_path("scaling/ruddit-scores.csv"), &(read_options_t){0}, &err);
    ck_assert_uint_eq(published->n_rows, 6000);
    for (size_t i = 0; i < published->n_rows; i++) {
        const json_t *score = json_object_get(ours, strings_get(published->columns[0], i));
        ck_assert_ptr_nonnull(score);
        ck_assert_double_eq_tol(json_real_value(score),
                                g_ascii_strtod(strings_get(published->columns[2], i), NULL),
                                0.000501);
    }
}

DATA_TEST(ruddits_split_half_reliability_comes_out)
{
    json_t *rows =
        run_json("cartal bws reliability %s --json", data_path("scaling/ruddit-judgments.csv"));
    ck_assert_double_eq_tol(row_number(rows, 0, "pearson"), 0.876, 0.005);
}

TEST(judgments_may_have_their_own_column_names)
{
    const char *rows = "oak,elm,ash,fir,1,4\nfir,ash,elm,oak,4,2\noak,elm,ash,yew,2,3\n";
    write_file("series.csv",
               test_keep(g_strconcat("Pair1,Pair2,Pair3,Pair4,Best,Worst\n", rows, NULL)));
    run_t series = run_ok("cartal bws score series.csv -o -");
    ck_assert_str_eq(series.out, scores);
    assert_contains(series.err, "the items are taken from Pair1,Pair2,Pair3,Pair4");

    write_file("own.csv", test_keep(g_strconcat("A,B,C,D,Top,Bottom\n", rows, NULL)));
    assert_refused("cartal bws score own.csv", "--item-columns");
    const char *options = "--item-columns A,B,C,D --best Top --worst Bottom -o -";
    ck_assert_str_eq(run_ok("cartal bws score own.csv %s", options).out, scores);
    ck_assert_str_eq(run_ok("cartal bws score %s %s", write_file("j.csv", judgments), options).out,
                     scores);
}

TEST(tuples_and_scores_can_be_workbooks)
{
    write_file("items.txt", "007\n=b\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\nm\nn\no\np\n");
    run_ok("cartal bws tuples items.txt -o t.xlsx && cartal bws tuples items.txt -o t.csv");
    err_t err;
    OWNED(grid) *sheet = grid_read("t.xlsx", NULL, &err);
    OWNED(grid) *table = grid_read("t.csv", NULL, &err);
    ck_assert(sheet->n_rows && sheet->n_rows == table->n_rows);
    for (size_t row = 0; row < table->n_rows; row++)
        ck_assert_str_eq(strings_get(grid_column(sheet, "Item2"), row),
                         strings_get(grid_column(table, "Item2"), row));
    run_ok("cartal bws score %s -o s.xlsx", write_file("j.csv", judgments));
    OWNED(grid) *scored = grid_read("s.xlsx", NULL, &err);
    ck_assert_str_eq(strings_get(grid_column(scored, "label"), 0), "0.667");
}
