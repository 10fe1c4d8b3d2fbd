/* People's files, through the commands. */
#include "tests/support/project.h"

static void assert_wrong_call(const char *command, const char *message)
{
    run_t result = run("%s", command);
    assert_contains(result.err, message);
    ck_assert_int_eq(result.status, 2);
}

static void write_seed_and_pool(void)
{
    write_file("seed.csv",
               "text,label\nlate parcel,bad\nlovely shop,good\nlate again,bad\ngreat shop,good\n");
    write_file("pool.csv", "text\nslow parcel\nnice shop\nlate box\n");
}

TEST(the_loop_runs_with_one_command_line)
{
    static const struct {
        const char *seed, *pool, *options;
    } loops[] = {
        {"Review\tLiked\nlate parcel\t0\nlovely shop\t1\n", "Review\nslow box\nnice shop\n",
         "--label Liked"},
        {"late parcel\t0\nlovely shop\t1\n", "slow box\nnice shop\n",
         "--no-header --text 1 --label 2"},
        {"text\tlabel\nd\xe9j\xe0 froid\t0\ntr\xe8s bon\t1\n", "text\nth\xe9 froid\ncaf\xe9 bon\n",
         "--encoding windows-1252"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
        write_file("seed.tsv", loops[i].seed);
        write_file("pool.tsv", loops[i].pool);
        const char *sample = test_keep(g_strconcat(
            "cartal sample --labeled seed.tsv --pool pool.tsv --json ", loops[i].options, NULL));
        json_t *first = run_json("%s -n 1 -o batch.csv", sample);
        run_ok("sed -i '2s/$/1/' batch.csv");
        json_t *second = run_json("%s -n 2 --labeled batch.csv", sample);
        ck_assert_uint_eq(json_array_size(second), 1);
        ck_assert_str_ne(row_string(second, 0, "text"), row_string(first, 0, "text"));
    }
}

TEST(an_output_is_what_its_name_says_or_is_refused)
{
    write_seed_and_pool();
    run_ok("cartal sample --labeled seed.csv --pool pool.csv -o batch.xlsx");
    ck_assert_str_eq(
        row_string(run_json("cartal import p batch.xlsx --dry-run --json"), 0, "format"), "xlsx");
    assert_wrong_call("cartal sample --labeled seed.csv --pool pool.csv -o x.parquet", ".xlsx");
    assert_wrong_call("cartal export p -o x.parquet", "cannot write a .parquet file");
    assert_wrong_call("cartal export p --format csv -o x.xlsx", "end the name in .csv");
    assert_wrong_call("cartal backup p -o x.csv", "cartal's own format");
    assert_wrong_call("cartal train --labeled seed.csv -o x.xlsx", "cartal's own format");
    assert_wrong_call("cartal bws score j.csv --report x.svg", "its only format is .html");
    assert_wrong_call("cartal bws tuples pool.csv --size 2 -o x.parquet", ".tuples");
    ck_assert_int_ne(run("ls x.*").status, 0);
}

TEST(an_option_given_twice_counts_twice_or_is_refused)
{
    write_seed_and_pool();
    assert_wrong_call("cartal sample --labeled seed.csv --pool seed.csv --pool pool.csv",
                      "--pool is given twice");
    assert_wrong_call("cartal sample --labeled seed.csv --pool pool.csv -n 1 --count 2",
                      "--count is given twice");
    json_t *picks =
        run_json("cartal sample --labeled seed.csv --pool pool.csv -n 1 -n 1 --json --json");
    ck_assert_uint_eq(json_array_size(picks), 1);
}

TEST(the_short_option_prints_help_too)
{
    ck_assert_str_eq(run_ok("cartal sample -h").out, run_ok("cartal sample --help").out);
    assert_contains(run_ok("cartal bws score -h").out, "Example:");
}

TEST(an_import_without_labels_names_what_looks_like_them)
{
    write_seed_and_pool();
    write_file("mine.csv", "text,verdict\nslow box,bad\nlate box,bad\n");
    write_file("usual.csv", "text,sentiment\nslow box,bad\n");
    assert_contains(run_ok("cartal import p mine.csv --dry-run").err, "--label verdict");
    assert_contains(run_ok("cartal import p seed.csv usual.csv --dry-run").err,
                    "--label sentiment");
    ck_assert_str_eq(run_ok("cartal import p seed.csv mine.csv --dry-run").err, "");
    ck_assert_str_eq(run_ok("cartal import p mine.csv --label '' --dry-run").err, "");
}

TEST(votes_reach_a_project_in_every_shape)
{
    project_start(
        "id,text,annotator,label\n1,a,ana,bad\n1,a,ben,bad\n1,a,cem,good\n2,b,ana,good\n");
    write_file("wide.csv", "id,text,ana,ben,cem\n3,c,bad,good,good\n");
    run_ok("cartal import p wide.csv --votes ana..cem");
    write_file("ana.jsonl", "{\"id\":4,\"text\":\"d\",\"label\":[\"bad\"],\"Comments\":[]}");
    write_file("ben.jsonl", "{\"id\":4,\"text\":\"d\",\"label\":[\"good\"],\"Comments\":[]}");
    run_ok("cartal import p ana.jsonl ben.jsonl");
    ck_assert_str_eq(project_labels(), "1=bad 2=good 3=good 4=");
    ck_assert_uint_eq(json_array_size(run_json("cartal conflicts p --json")), 3);

    write_file("again.csv", "id,text,year\n2,b,2020\n");
    assert_contains(run_ok("cartal import p again.csv").err,
                    "new metadata of 1 known items was not stored");
}

TEST(no_class_is_an_answer_in_a_project_and_comes_back)
{
    project_start("id,text,label\n1,a,\"['x','y']\"\n2,b,[]\n3,c,\n");
    run_ok("cartal export p -o all.xlsx && cartal import q all.xlsx");
    json_t *rows = run_json("cartal export q");
    const json_t *none = json_object_get(json_array_get(rows, 1), "label");
    ck_assert(json_is_array(none) && !json_array_size(none));
    ck_assert(json_is_null(json_object_get(json_array_get(rows, 2), "label")));
}

TEST(a_batch_of_references_keeps_their_tags)
{
    write_seed_and_pool();
    write_file("pool.ris", "TY  - JOUR\nTI  - Pumps\nAB  - We ran ten.\nDO  - 10.1/x\nER  - \n");
    run_ok("cartal sample --labeled seed.csv --pool pool.ris -o batch.ris");
    assert_contains(read_file("batch.ris"), "TI  - Pumps\r\nAB  - We ran ten.\r\nDO  - 10.1/x\r\n");
}
