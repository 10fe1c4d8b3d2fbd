/* On a simulated corpus, in which each task has a rule to find. */
#include "cartography/base/rng.h"
#include "sampler/studies/reviews/tasks/skim.h"
#include "tests/support/tiny_model.h"
#include "tests/unit/reviews/files.h"
#include "tests/unit/reviews/offline.h"

enum {
    PAPERS = 20,
    PARAGRAPHS = 6
};

static const char *made_up_words(rng_t *rng, size_t n)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < 5 * n; i++)
        g_string_append_c(text, i % 5 ? (char)('a' + rng_below(rng, 26)) : ' ');
    return test_keep(g_string_free(text, false));
}

/* Reviewers quote the one short paragraph that makes a claim, and praise as they score. */
static void write_papers(void)
{
    rng_t rng = rng_seeded(0, "papers");
    run_ok("mkdir papers");
    for (size_t p = 0; p < PAPERS; p++) {
        g_autoptr(GString) xml = g_string_new("<article><body>");
        const char *claim = made_up_words(&rng, 4);
        for (size_t i = 0, chosen = rng_below(&rng, PARAGRAPHS); i < PARAGRAPHS; i++)
            g_string_append_printf(xml, "<p>%s%s.</p>", i == chosen ? "This may prove" : "We used",
                                   i == chosen ? claim : made_up_words(&rng, 12));
        g_string_append_printf(
            xml,
            "</body><sub-article article-type='ref-report'><front-stub><custom-meta-group>"
            "<custom-meta><meta-name>recommendation</meta-name><meta-value>%s</meta-value>"
            "</custom-meta></custom-meta-group></front-stub><body><p>%s See \"%s\".</p></body>"
            "</sub-article></article>",
            p % 2 ? "approve" : "reject", p % 2 ? "Excellent and clear." : "Flawed and vague.",
            claim + 1);
        write_file(test_keep(g_strdup_printf("papers/p%zu.xml", p)), xml->str);
    }
}

static void write_forms(void)
{
    rng_t rng = rng_seeded(0, "forms");
    g_autoptr(GString) rows = g_string_new("paper,text,summary,strengths,weaknesses,todo\n");
    for (size_t p = 0; p < PAPERS; p++) {
        const char *topic = made_up_words(&rng, 1);
        g_string_append_printf(
            rows, "p%zu,Hello.,The paper studies%s.,I like%s.,It lacks%s.,Please add%s%s.\n", p,
            topic, topic, topic, topic, made_up_words(&rng, 20));
    }
    write_file("forms.csv", rows->str);
}

TEST(score_beats_the_mean_and_runs)
{
    write_papers();
    json_t *rows = run_json("cartal reviews score papers --folds 4 --seeds 2 --json");
    ck_assert_str_eq(column(rows, "metric"),
                     "rmse|rmse_saved|r2|macro_f1|kl_divergence|mse|kl_bits");
    /* The mean is one step from every score, and is a score that no reviewer gave. */
    ck_assert_double_eq_tol(row_number(rows, 5, "baseline"), 1, 0.04);
    ck_assert(json_is_null(json_object_get(json_array_get(rows, 6), "baseline")));
    ck_assert_double_eq(row_number(rows, 6, "median"), 0);
    ck_assert_double_eq_tol(row_number(rows, 0, "baseline"), 1, 0.02);
    ck_assert_double_gt(row_number(rows, 1, "low"), 0.5);
    ck_assert_double_eq(row_number(rows, 3, "median"), 1);
    run_ok("cartal reviews score papers -o m --encoder %s", tiny_model_write("encoder", 1));
    run_ok("echo Excellent and clear. > good.txt; echo Flawed and vague. > bad.txt");
    rows = run_json("cartal reviews score good.txt bad.txt --model m --json");
    ck_assert_double_gt(row_number(rows, 0, "predicted"), 1.3);
    ck_assert_double_lt(row_number(rows, 1, "predicted"), 0.7);
}

TEST(splits_follow_the_paper_or_a_file)
{
    write_papers();
    ck_assert_double_eq(
        row_number(run_json("cartal reviews score papers --seeds 1 --json"), 0, "papers"), 4);
    ck_assert_double_eq(
        row_number(run_json("cartal reviews skim papers --seeds 1 --dev --json"), 0, "items"),
        2 * PARAGRAPHS);
    write_file("s.csv", "paper_id,split\np0,train\np1,train\np2,train\np3,Test\n");
    ck_assert_double_eq(
        row_number(run_json("cartal reviews score papers --splits s.csv --json"), 0, "items"), 1);
    ck_assert_double_eq(
        row_number(run_json("cartal reviews score papers --splits s.csv -o m --json"), 0, "items"),
        3);
    assert_refused(run("cartal reviews score papers --splits s.csv --dev"), 1, "dev split");
    assert_refused(run("cartal reviews score papers/p0.xml papers/p1.xml"), 1,
                   "at least 10 papers");
    assert_refused(run("cartal reviews score papers -o m --folds 2"), 2, "do not go together");
}

TEST(pragmatics_carries_over_from_forms_to_labels)
{
    write_forms();
    write_file("labeled.csv", "text,label\nThe paper studies owls.,Recap\nI like owls.,strength\n"
                              "It lacks owls.,Weakness\nPlease add owls.,Todo\n");
    const char *command = "cartal reviews pragmatics forms.csv --test labeled.csv --seeds 1 --json";
    json_t *rows = run_json("%s --field todo=Request", command);
    ck_assert_double_eq(row_number(rows, 0, "median"), 1);
    ck_assert_double_eq(row_number(rows, 0, "baseline"), 0.1);
    ck_assert_double_eq(row_number(run_json("%s", command), 3, "median"), 0);
    rows = run_json("%s --field todo=Request --confusion", command);
    ck_assert_str_eq(column(rows, "predicted"), "Neutral|Request|Strength|Weakness");
    run_ok("cartal reviews pragmatics forms.csv -o m && echo 'I like it. It lacks data.' > r.txt");
    ck_assert_str_eq(column(run_json("cartal reviews pragmatics r.txt --model m --json"), "label"),
                     "Strength|Weakness");
    ck_assert_str_eq(row_string(run_json("cartal predict m labeled.csv --json"), 0, "label"),
                     "Neutral");
    assert_refused(run("cartal reviews pragmatics r.txt"), 1, "see --label and --field");
    write_file("odd.csv", "text,label\nFine.,Praise\n");
    assert_refused(run("cartal reviews pragmatics odd.csv"), 1, "line 2: \"Praise\"");
}

TEST(skim_learns_from_the_links_that_it_finds)
{
    write_papers();
    json_t *rows = run_json("cartal reviews skim papers --folds 2 --seeds 1 --json");
    ck_assert_double_eq(row_number(rows, 0, "median"), 1);
    ck_assert_double_eq_tol(row_number(rows, 0, "length"), 1.0 / PARAGRAPHS, 1e-5);
    ck_assert_double_eq_tol(row_number(rows, 1, "random"), 0.5, 0.07);
    run_ok("cartal reviews skim papers -o m");
    write_file("new.xml", "<article><body><p>We used many tools of old.</p><p>This may prove "
                          "it.</p></body></article>");
    ck_assert_str_eq(column(run_json("cartal reviews skim new.xml --model m -n 1 --json"), "text"),
                     "This may prove it.");
    assert_refused(run("cartal reviews score papers --model m"), 1, "not a model of this task");
    assert_refused(run("head -c 200 m > cut; cartal reviews skim new.xml --model cut"), 1,
                   "damaged");
}

TEST(stats_tell_where_linked_paragraphs_lie)
{
    write_papers();
    json_t *rows =
        run_json("cartal reviews stats papers --report page.html --json | grep '\"linked\",'");
    ck_assert_str_eq(column(rows, "group"), "other|section|under 25");
    ck_assert_double_eq(row_number(rows, 2, "paragraphs"), PAPERS * PARAGRAPHS);
    ck_assert_double_eq(row_number(rows, 2, "linked"), PAPERS);
    assert_contains(read_file("page.html"), "papers, by words");
}

/* Which of the draft's mentions are said to be missing from a paper with this body. */
static const char *missing_mentions(const char *body, const char *draft)
{
    write_file("p.xml",
               test_keep(g_strdup_printf(
                   "<article><body>%s</body><sub-article "
                   "article-type='ref-report'><body><p>%s</p></body></sub-article></article>",
                   body, draft)));
    return column(
        run_json("cartal reviews links p.xml --unresolved --json | sed -n '/\"missing\": true/p'"),
        "mention");
}

TEST(a_part_is_missing_only_where_that_is_known)
{
    const char *whole = "<p>See Figure 2.</p><fig><label>Figure 1</label></fig>"
                        "<table-wrap><label>Table 1</label></table-wrap>";
    ck_assert_str_eq(missing_mentions(whole, "Figure 3 and Table 2 are odd."), "Figure 3|Table 2");
    ck_assert_str_eq(
        missing_mentions(whole, "See lines 120-125, page 9, Figure 2, Table S4 and Eq. 3. It says "
                                "\"words that are nowhere to be found\"."),
        "");
    ck_assert_str_eq(
        missing_mentions(whole, "Table 4 of Rao et al. is better. So is Fig. 9 in [3], and Table 5 "
                                "of the BERT paper (Lind 2019, Table 7)."),
        "");
    ck_assert_str_eq(missing_mentions("<p>Text.</p><fig><caption><p>Frogs</p></caption></fig>",
                                      "Figure 1 is odd."),
                     "");
    ck_assert_str_eq(missing_mentions("", "Figure 1 is odd."), "");
    missing_mentions(whole, "Table 1 of Rao et al. (2019) is better.");
    ck_assert_str_eq(run_ok("cartal reviews links p.xml --json").out, "");
}

TEST(ranking_metrics_match_a_count_by_hand)
{
    /* Two papers. Class 0 is linked, and the first output is the score. */
    targets_t truth = {TASK_CLASSIFY, 6, 2, (uint32_t[]){1, 0, 1, 0, 0, 1}};
    evaluation_t evaluation = {&truth, (uint32_t[]){0, 0, 0, 0, 1, 1}, 1,
                               (float[]){4, 0, 3, 0, 2, 0, 1, 0, 9, 0, 8, 0}};
    OWNED(strings) *texts = strings_of((const char *[]){"a", "bbbb", "cc", "ddd", "e", "ff", NULL});
    json_auto_t *rows = skim_measures(&evaluation, texts, 0);
    const double expected[] = {0.75, 0.625, 0.5, 5.0 / 12, 0.5, 0.5, 0.75, 1};
    for (size_t m = 0; m < G_N_ELEMENTS(expected); m++)
        ck_assert_double_eq_tol(row_number(rows, m, "median"), expected[m], 1e-5);
    ck_assert_double_eq(row_number(rows, 1, "length"), 0.5);
}

TEST(check_shows_every_part_and_keeps_text_as_text)
{
    copy_files();
    write_papers();
    write_forms();
    write_file("tone.csv",
               "text,label\nThis is utter rubbish.,-1\nWhat utter rubbish.,-0.9\n"
               "I like the idea.,0.9\nIt lacks a legend.,0.8\nI like it.,1\nIt lacks one.,0.8\n");
    run_ok("cartal reviews score papers -o score && cartal reviews skim papers -o skim && "
           "cartal reviews pragmatics forms.csv -o pragmatics && "
           "cartal train --labeled tone.csv -o tone --cost 10");
    write_file("draft.txt",
               "I like Figure 1. It lacks <script>Figure 7</script>.\nThis is utter rubbish.\n");
    json_t *rows = run_json("cartal reviews check draft.txt --paper frogs.xml -o page.html --json "
                            "--score score --skim skim --pragmatics pragmatics --harshness tone");
    ck_assert_double_eq(row_number(rows, 0, "sentences"), 3);
    ck_assert_double_eq(row_number(rows, 0, "harsh"), 1);
    ck_assert_double_eq(row_number(rows, 0, "not_found"), 1);
    const char *page = read_file("page.html");
    assert_contains(page, "title='Strength'>I like <a href='#n15'>Figure 1</a>");
    assert_contains(page, "id='n15'");
    assert_contains(page, "No sentence reads as a request.");
    assert_contains(page, "on a scale from 0 to 2");
    assert_contains(page, "<li><a href='#n");
    ck_assert(!strstr(page, "<script"));
}

TEST(check_works_without_models)
{
    copy_files();
    work_offline();
    run_ok("cartal reviews check frogs.xml -o page.html");
    assert_contains(read_file("page.html"), "Give --pragmatics a model");
    ck_assert(!strstr(read_file("page.html"), "Referee"));
    json_t *rows = run_json(
        "echo Well done. This paper is garbage. | cartal reviews check - -o page.html --json");
    ck_assert_double_eq(row_number(rows, 0, "harsh"), 1);
    assert_contains(read_file("page.html"), "a prompt to read");
    assert_refused(run("cartal reviews check frogs.xml --review x -o page.html"), 1,
                   "no review named x");
}
