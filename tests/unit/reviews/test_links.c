#include "cartography/base/rng.h"
#include "sampler/studies/reviews/formats/load.h"
#include "sampler/studies/reviews/links/linker.h"
#include "tests/unit/reviews/files.h"

/* "TYPE:TARGET" for each link of a review, with the paper's id left off and "?" for no target. */
static const char *links(const char *paper, const char *text)
{
    err_t err = {0};
    OWNED(strings) *notes = strings_new();
    const char *path =
        test_keep(g_build_filename(source_path("tests/unit/reviews/files"), paper, NULL));
    OWNED(review_corpus) *corpus = review_corpus_load(path, &(corpus_options_t){0}, notes, &err);
    OWNED(review) *review = review_new("r");
    const review_field_t *field = review_add_field(review, MAIN_FIELD, text);
    ck_assert_msg(corpus && passages_split(field->sentences, text, "r", &err) == 0, "%s",
                  err.message);
    const document_t *document = review_corpus_get(corpus, 0)->document;
    OWNED(linker) *linker = linker_new(document);
    g_autoptr(GArray) found = linker_find(linker, review);
    GString *out = g_string_new("");
    for (size_t i = 0; i < found->len; i++) {
        const link_t *link = &g_array_index(found, link_t, i);
        ck_assert(link->sentence->start <= link->start && link->end <= link->sentence->end);
        ck_assert(g_utf8_validate_len(text + link->start, link->end - link->start, NULL));
        size_t prefix = strlen(document_get(document, 0)->id) - strlen("0");
        g_string_append_printf(out, "%s%s:%s", i ? " " : "", link_type_name(link->type),
                               link->node ? link->target + prefix : "?");
    }
    return test_keep(g_string_free(out, false));
}

#define assert_links(text, expected) ck_assert_str_eq(links("frogs.xml", text), expected)

TEST(numbered_things)
{
    assert_links("See Fig. 2b and table I.", "fig-ix:16 table-ix:18");
    assert_links("Figures 1–3 are blurred.", "fig-ix:15 fig-ix:16 fig-ix:17");
    assert_links("In Figure 1, 3 ponds are missing.", "fig-ix:15");
    assert_links("Eq. (1) in Section 2.1 is from refs 1 and 2.",
                 "formula:12 sec-ix:7 ref-ix:21 ref-ix:22");
    assert_links("Figure 9 and Supplementary Figure 1 are absent.", "fig-ix:? fig-ix:?");
    assert_links("The table is clear, but the figure is not.", "table-ix:18");
    assert_links("In this section I got lost; p < 0.05 and a stable 2 L tank.", "");
}

TEST(pages_and_lines_need_a_layout)
{
    assert_links("Page 2, line 12 has a typo.", "page:? line:?");
    ck_assert_str_eq(links("nlpeer", "Fix line 12. Cut L35. Line 14 is odd. Drop line 99."),
                     "line:2@0_012 line:3 line:2@0_012 line:?");
    ck_assert_str_eq(links("parsing.tei.xml", "On p. 2, see Table 2. Equation 1 is wrong."),
                     "page:7 table-ix:10 formula:8");
}

TEST(sections_by_name)
{
    assert_links("The title and abstract oversell.", "sec-name:0 sec-name:1");
    assert_links("Say so in the Methods.", "sec-name:6");
    assert_links("Under “Field recordings”, give dates.", "sec-name:7");
    assert_links("The results of other methods are better.", "");
}

TEST(paragraphs_count_within_their_section)
{
    assert_links("The second paragraph of the introduction is vague.", "paragraph:5 sec-name:3");
    assert_links("Results:\nCut the last paragraph.", "sec-name:13 paragraph:20");
    assert_links("Page 3, first paragraph.", "page:? paragraph:?");
}

TEST(quotes_need_not_be_exact)
{
    assert_links("Why were “microphones placed two meters from the shore of the pond”?",
                 "quote:8@1");
    assert_links("\"Nobody has measured the effect ... chorus\" is false.", "quote:5@0");
    assert_links("It's 'six decibels', isn't it?", "quote:14@0");
    assert_links("What is \"volume by weather at every pond\"?", "quote:15");
    assert_links("They say \"rain\" often, and \"snakes never sing at night\".", "quote:?");
    assert_links("\"Toads did not\" should read \"the chorus was six\".", "quote:20@0");
}

PROPERTY_TEST(mentions_stay_inside_their_sentence, 20)
{
    static const char *const pieces[] = {"Figure ",
                                         "§",
                                         "1",
                                         "–",
                                         "“",
                                         "”",
                                         "'",
                                         "\"",
                                         " ",
                                         ". ",
                                         "é",
                                         "Results",
                                         "last paragraph",
                                         "frogs call to ",
                                         "\n",
                                         "IV"};
    rng_t rng = rng_seeded((uint64_t)seed, "links");
    g_autoptr(GString) text = g_string_new("Table 1 ");
    for (size_t i = 0; i < 300; i++)
        g_string_append(text, pieces[rng_below(&rng, G_N_ELEMENTS(pieces))]);
    assert_contains(links("frogs.xml", text->str), "table-ix:");
}

TEST(scores_count_pairs_of_sentence_and_node)
{
    copy_files();
    write_file("answers.csv",
               "paper_id,review_sentence_id,paper_sentence_id,type\n"
               "p1,p1_v1_a_3@0,d_2@0,line\np1,p1_v1_a_3@0,d_2@1,line\n"
               "p1,p1_v1_a_0@0,d_3,quote\np1,p1_v1_a_0@1,d_3,quote\nother,s,n,quote\n");
    json_t *rows = run_json("cartal reviews links nlpeer --answers answers.csv --json");
    ck_assert_str_eq(column(rows, "type"), "line|quote|all");
    ck_assert_double_eq(row_number(rows, 2, "precision"), 0.5);
    ck_assert_double_eq(row_number(rows, 2, "answers"), 3);
    ck_assert_double_eq(row_number(rows, 2, "f1"), 0.4);
    write_file("splits.csv", "paper_id,split\np1,train\n");
    assert_refused(run("cartal reviews links nlpeer --splits splits.csv"), 1, "in that split");
    assert_refused(run("cartal reviews links nlpeer --answers splits.csv"), 1, "no column named");
}
