#include "sampler/studies/reviews/formats/load.h"
#include "tests/unit/reviews/files.h"

#include <math.h>

static review_corpus_t *load(const char *path)
{
    err_t err = {0};
    OWNED(strings) *notes = strings_new();
    review_corpus_t *corpus = review_corpus_load(path, &(corpus_options_t){0}, notes, &err);
    ck_assert_msg(corpus, "%s", err.message);
    return corpus;
}

/* Each node's type, then "<" and its parent's place. */
static const char *outline(const version_t *version)
{
    GString *out = g_string_new("");
    for (size_t i = 0; i < version->document->nodes->len; i++) {
        const node_t *node = document_get(version->document, i);
        g_string_append_printf(out, "%s%s", i ? " " : "", node_type_name(node->type));
        if (node->parent)
            g_string_append_printf(out, "<%zu", node->parent->index);
    }
    return test_keep(g_string_free(out, false));
}

static json_t *sentences(const char *corpus)
{
    return run_json("cartal reviews export %s", corpus);
}

TEST(jats_gives_a_graph_and_the_reports)
{
    copy_files();
    OWNED(review_corpus) *corpus = load("frogs.xml");
    const version_t *paper = review_corpus_get(corpus, 0);
    ck_assert_str_eq(paper->title, "Frogs sing louder after rain");
    ck_assert_str_eq(paper->abstract,
                     "We recorded frogs at twelve ponds. They sang louder after rain.");
    ck_assert_str_eq(outline(paper),
                     "title abstract<0 paragraph<1 heading<0 paragraph<3 paragraph<3 heading<0 "
                     "heading<6 paragraph<7 list<7 list_item<9 list_item<9 formula<7 heading<0 "
                     "paragraph<13 figure<13 figure<13 figure<13 table<13 media<18 paragraph<13 "
                     "bib_item<0 bib_item<0");
    assert_contains(document_get(paper->document, 8)->text, "5–9 nights");
    ck_assert_str_eq(node_meta(document_get(paper->document, 7), "section"), "2.1");
    ck_assert_uint_eq(paper->document->links->len, 2);
    json_t *rows = sentences("frogs.xml");
    ck_assert_str_eq(column(rows, "text"),
                     "A naïve but useful study.|Figure 2 needs a legend.|- Add error bars.");
    ck_assert_double_eq(row_number(rows, 0, "score"), 1);
    assert_contains(row_string(rows, 0, "license"), "licenses/by/4.0");
}

TEST(tei_headings_nest_by_number)
{
    copy_files();
    OWNED(review_corpus) *corpus = load("parsing.tei.xml");
    const version_t *paper = review_corpus_get(corpus, 0);
    ck_assert_str_eq(paper->paper, "parsing");
    ck_assert_str_eq(outline(paper),
                     "title abstract<0 paragraph<1 heading<0 paragraph<3 heading<0 "
                     "heading<5 paragraph<6 formula<6 paragraph<6 table<0 media<10 bib_item<0");
    ck_assert_str_eq(document_get(paper->document, 4)->text,
                     "Parsers are slow. Pebbles are fast (2020).");
}

TEST(title_means_different_things_in_the_two_graph_dialects)
{
    copy_files();
    OWNED(review_corpus) *f1000rd = load("f1000rd"), *nlpeer = load("nlpeer");
    ck_assert_str_eq(outline(review_corpus_get(f1000rd, 0)),
                     "title heading paragraph<1 table media");
    ck_assert_str_eq(outline(review_corpus_get(nlpeer, 0)),
                     "title heading<0 paragraph<1 paragraph<1");
    ck_assert_uint_eq(nlpeer->versions->len, 2);
    ck_assert_int_eq(review_corpus_decision(nlpeer, 0), DECISION_ACCEPTED);
    ck_assert_double_eq(f1000rd->scale.high, 2);
}

TEST(given_sentences_keep_their_ids_and_count_characters)
{
    copy_files();
    json_t *rows = sentences("f1000rd");
    ck_assert_str_eq(column(rows, "id"), "report7_0@0|report7_1@0|report7_1@1");
    ck_assert_str_eq(row_string(rows, 2, "text"), "Table 1 is clear.");
    rows = sentences("nlpeer");
    ck_assert_str_eq(column(rows, "text"),
                     "Déjà vu is counted.|That is all|It is clear.|The data is "
                     "small.|Fix line 12.|Cut L35.");
    ck_assert_str_eq(row_string(rows, 3, "field"), "summary_of_weaknesses");
    ck_assert_double_eq(row_number(rows, 3, "score"), 3.5);
}

TEST(peerread_joins_reviews_to_the_parsed_pdf)
{
    copy_files();
    ck_assert_str_eq(column(sentences("peerread"), "text"), "Section 2 is vague.");
    ck_assert_str_eq(column(sentences("peerread --unit paragraph"), "text"),
                     "A board has a square for each word.|Pebbles move.");
    ck_assert_str_eq(column(run_json("cartal reviews links peerread --json"), "target"), "7_v1_1");
}

TEST(openreview_gives_only_live_reviews)
{
    copy_files();
    json_t *rows = sentences("openreview-1.json");
    ck_assert_str_eq(column(rows, "text"), "1: The proof is sound.");
    ck_assert_double_eq(row_number(rows, 0, "score"), 7);
    rows = sentences("- < openreview-2.json");
    ck_assert_str_eq(column(rows, "field"), "summary|strengths|weaknesses|questions");
    ck_assert_double_eq(row_number(rows, 0, "score"), 5);
    ck_assert_str_eq(row_string(rows, 0, "license"), "CC BY 4.0");
}

TEST(a_table_has_a_review_in_each_row)
{
    write_file("t.csv",
               "\xef\xbb\xbfPaper ID;Review;Rating;Weaknesses\r\np1;Good.;3,5;Too long.\r\n"
               "p1;Bad.;2: poor;\r\np2;Odd.;maybe;\r\n");
    json_t *rows = sentences("t.csv");
    ck_assert_str_eq(column(rows, "field"), "main|weaknesses|main|main");
    ck_assert_str_eq(column(rows, "paper"), "p1|p1|p1|p2");
    ck_assert_double_eq(row_number(rows, 0, "score"), 3.5);
    ck_assert_double_eq(row_number(rows, 2, "score"), 2);
    assert_contains(run_ok("cartal reviews stats t.csv").err, "\"maybe\"");
    assert_refused(run("cartal reviews stats t.csv --scale 3:5"), 1, "outside the scale");
}

TEST(a_table_may_hold_only_the_fields_of_a_form)
{
    write_file("t.csv", "Title,Strengths,Questions\nFrogs,Neat.,Why?\nToads,,\n");
    ck_assert_str_eq(column(sentences("t.csv"), "field"), "strengths|questions");
    assert_contains(run_ok("cartal reviews stats t.csv").err, "line 3 has no review text");
    write_file("u.csv", "title,opinion\nFrogs,Neat.\n");
    assert_refused(run("cartal reviews stats u.csv"), 1, "--text");
    ck_assert_str_eq(column(sentences("u.csv --text Opinion"), "text"), "Neat.");
}

static const char *const corpora[] = {
    "frogs.xml", "nlpeer", "f1000rd", "peerread", "openreview-1.json", "openreview-2.json"};

PROPERTY_TEST(the_nlpeer_layout_gives_back_what_was_written, 6)
{
    copy_files();
    run_ok("cartal reviews convert %s -o out --reviewers", corpora[seed]);
    const char *const commands[] = {"export --reviewers", "export --unit paragraph",
                                    "links --json --unresolved"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        ck_assert_str_eq(run_ok("cartal reviews %s out", commands[i]).out,
                         run_ok("cartal reviews %s %s", commands[i], corpora[seed]).out);
    assert_refused(run("cartal reviews convert frogs.xml -o out"), 1, "not empty");
}

PROPERTY_TEST(names_and_answers_are_left_out, 6)
{
    copy_files();
    assert_contains(run_ok("cartal reviews export %s --reviewers", corpora[seed]).out,
                    "Named Referee");
    run_ok("cartal reviews convert %s -o out && cartal reviews export %s -o out/items.csv",
           corpora[seed], corpora[seed]);
    ck_assert_int_eq(run("grep -rE 'Referee|an answer' out").status, 1);
}

TEST(a_papers_id_cannot_leave_the_folder)
{
    write_file("t.jsonl", "{\"paper\": \"../../up\", \"text\": \"Fine.\"}\n");
    run_ok("mkdir deep && cartal reviews convert t.jsonl -o deep/out && test \"$(ls deep)\" = out");
    ck_assert_str_eq(column(sentences("deep/out"), "paper"), "../../up");
}

TEST(exported_items_are_an_unlabeled_pool)
{
    copy_files();
    write_file("seed.csv", "text,label\nIt is good.,a\nIt is bad.,b\n");
    run_ok(
        "cartal reviews export nlpeer -o pool.jsonl && cartal reviews export nlpeer -o pool.csv");
    for (const char *const *name = (const char *[]){"pool.jsonl", "pool.csv", NULL}; *name; name++)
        ck_assert_str_eq(column(run_json("cartal sample --labeled seed.csv --pool %s -n 5 --json "
                                         "--where field=summary_of_weaknesses",
                                         *name),
                                "text"),
                         "The data is small.");
    ck_assert_str_eq(column(sentences("frogs.xml --unit review-paragraph"), "text"),
                     "A naïve but useful study. Figure 2 needs a legend.|- Add error bars.");
}

TEST(xml_entities_are_not_expanded)
{
    write_file("secret.txt", "the secret");
    write_file("e.xml",
               "<!DOCTYPE article [<!ENTITY outer SYSTEM 'secret.txt'><!ENTITY inner 'word'>]>"
               "<article><body><p>&outer; &inner; &amp; &eacute;</p></body></article>");
    run_t result = run("cartal reviews export e.xml --unit paragraph");
    assert_refused(result, 1, "eacute");
    run_ok("sed -i 's/ &eacute;//' e.xml");
    ck_assert_str_eq(column(sentences("e.xml --unit paragraph"), "text"), "&outer; &inner; &");
}

TEST(bad_input_is_named)
{
    copy_files();
    run_ok("echo %%PDF > a.pdf; head -c 900 frogs.xml > cut.xml; mkdir empty two; "
           "cp frogs.xml two/frogs.xml; cp frogs.xml two/frogs.nxml; echo '<html/>' > page.xml; "
           "printf '[\\n{\"rid\": ' > nlpeer/data/p1/v1/reviews.json");
    assert_refused(run("cartal reviews stats a.pdf"), 1, "GROBID");
    assert_refused(run("tar -czf two.tar.gz two && cartal reviews stats two.tar.gz"), 1, "unpack");
    assert_refused(run("cartal reviews stats cut.xml"), 1, "is not well-formed XML");
    assert_refused(run("cartal reviews stats page.xml"), 1, "its root is <html>");
    assert_refused(run("cartal reviews stats empty"), 1, "holds no paper or review");
    assert_refused(run("cartal reviews stats two"), 1, "a paper named frogs");
    assert_refused(run("cartal reviews stats nlpeer"), 1,
                   "v1/reviews.json: line 2 is not valid JSON");
    assert_refused(run("cartal reviews export parsing.tei.xml"), 1, "--unit paragraph");
    assert_refused(run("cartal reviews stats frogs.xml --scale 5"), 2, "as in 1:10");
}

TEST(statistics_match_a_count_by_hand)
{
    write_file("a.csv", "paper,text,score,accepted\np,Frogs sing. Frogs jump.,1,true\n"
                        "p,A frog sings.,5,true\nq,The frog.,5,false\n");
    write_file("b.csv", "text\nThe frog and the frogs.\n");
    json_t *rows = run_json("cartal reviews stats a.csv b.csv --json --report r.html");
    ck_assert_str_eq(column(rows, "table"), "corpora|corpora|corpora|scores|scores|overlap");
    ck_assert_double_eq(row_number(rows, 0, "accepted"), 0.5);
    ck_assert_double_eq(row_number(rows, 0, "reviews_per_paper"), 1.5);
    ck_assert_double_eq_tol(row_number(rows, 0, "reviews_per_paper_deviation"), sqrt(0.5), 1e-5);
    ck_assert_double_eq(row_number(rows, 0, "review_tokens"), 13);
    ck_assert_double_eq(row_number(rows, 2, "reviews"), 4);
    ck_assert_double_eq(row_number(rows, 4, "normalized"), 1);
    ck_assert_double_eq(row_number(rows, 4, "reviews"), 2);
    ck_assert_double_eq(row_number(rows, 5, "in_reviews"), 1);
    assert_contains(read_file("r.html"), "<svg");
}

TEST(drafts_find_their_revisions)
{
    copy_files();
    write_file("other.csv", "paper,title,abstract,text\n"
                            "near,Parsing with pebbles,We parse sentences by moving pebbles,x\n"
                            "far,Frogs,We parse no frogs,x\n");
    json_t *rows = run_json("cartal reviews match peerread other.csv --json");
    ck_assert_str_eq(column(rows, "paper"), "near");
    /* All of its 9 words' n-grams occur among the draft's 12, so only brevity counts. */
    ck_assert_double_eq_tol(row_number(rows, 0, "bleu"), exp(1 - 12.0 / 9), 1e-5);
    for (size_t i = 0; i < 3; i++) {
        const char *const revisions[] = {"other.csv", "other.csv --pair 7=near", "parsing.tei.xml"};
        rows = run_json("cartal reviews convert peerread --json -o out%zu --revisions %s", i,
                        revisions[i]);
        ck_assert_double_eq(row_number(rows, 0, "versions"), i ? 2 : 1);
    }
    assert_contains(read_file("out2/data/7/v2/paper.itg.json"), "Each square holds one pebble.");
}

DATA_TEST(the_real_samples_load)
{
    OWNED(review_corpus) *papers = load(data_path("reviews/papers"));
    ck_assert_uint_eq(papers->versions->len, 6);
    for (size_t i = 0; i < papers->versions->len; i++) {
        const version_t *paper = review_corpus_get(papers, i);
        ck_assert(strlen(paper->title) > 20 && strlen(paper->abstract) > 200);
        ck_assert(document_first(paper->document, NODE_HEADING));
        ck_assert(document_first(paper->document, NODE_REFERENCE));
        ck_assert_uint_gt(paper->document->nodes->len, 40);
    }
    OWNED(review_corpus) *peerread = load(data_path("reviews/peerread-conll-25.json"));
    const version_t *paper = review_corpus_get(peerread, 0);
    ck_assert_str_eq(paper->title, "Identifying Temporal Orientation of Word Senses");
    ck_assert_double_eq(review_overall(version_review(paper, 0)), 4);
}

DATA_TEST(f1000rd_loads_whole)
{
    run_ok("tar -xf '%s'", data_path("reviews/f1000rd/itg.tar.xz"));
    json_t *rows = run_json("cartal reviews stats itg --json");
    ck_assert_double_eq(row_number(rows, 0, "papers"), 172);
    ck_assert_double_eq(row_number(rows, 0, "versions"), 311);
    ck_assert_double_eq(row_number(rows, 0, "reviews"), 224);
}
