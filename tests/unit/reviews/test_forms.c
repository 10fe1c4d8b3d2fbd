/* Forms, verdicts and letters, as conference systems and journals write them. */
#include "tests/unit/reviews/files.h"

static json_t *export(const char *arguments)
{
    return run_json("cartal reviews export %s", arguments);
}

/* JSON with ' for ". */
static void write_json(const char *path, const char *text)
{
    write_file(path, test_keep(g_strdelimit(g_strdup(text), "'", '"')));
}

static void write_review_note(const char *content)
{
    write_json(
        "notes.json",
        test_keep(g_strdup_printf(
            "[{'id': 'r', 'forum': 'p', 'invitations': ['V/-/Official_Review'], 'content': {%s}}]",
            content)));
}

static void check_scores(const json_t *rows, const double *expected, size_t n)
{
    ck_assert_uint_eq(json_array_size(rows), n);
    for (size_t i = 0; i < n; i++)
        ck_assert_double_eq(row_number(rows, i, "score"), expected[i]);
}

TEST(private_fields_and_fixed_choices_are_left_out_aloud)
{
    write_review_note(
        "'summary': {'value': 'It counts frogs.', 'readers': ['everyone']},"
        "'soundness,_in_words': {'value': 'Sound enough.'},"
        "'feedback': {'value': 'I know the author.', 'readers': ['V/Chairs']},"
        "'comments_to_the_editor': {'value': 'Do not ask me again.'},"
        "'code_compliance': {'value': 'I have kept to all of the rules of this venue.'},"
        "'last_box': {'value': 'I confirm that I wrote this myself.'}");
    run_t result = run_ok("cartal reviews export notes.json -o out.jsonl");
    ck_assert_str_eq(column(run_json("cat out.jsonl"), "text"), "It counts frogs.|Sound enough.");
    assert_contains(result.err, "not meant for the authors: feedback, comments_to_the_editor");
    assert_contains(result.err, "fixed choices: code_compliance, last_box");
}

TEST(a_column_is_prose_or_a_fixed_choice_as_a_whole)
{
    write_file("t.csv", "Reviewer Comments,extra,box,Affiliation\n"
                        "One,It is too long.,I have read it all.,Univ. of St. Elsewhere.\n"
                        "Two,Rubbish,I have read it all.,None\n"
                        "Three,,I have read it all.,None\n");
    ck_assert_str_eq(column(export("t.csv"), "text"), "One|It is too long.|Two|Rubbish|Three");
}

TEST(nested_json_is_read_as_fields_and_never_as_text)
{
    write_json("d.json",
               "{'metadata': {'review_id': 'r', 'forum_id': 'p', 'rating': 6}, "
               "'review_sentences': [{'text': 'It is fine. Really.'}, {'text': 'Add more'}]}");
    ck_assert_str_eq(column(export("d.json"), "text"), "It is fine. Really.|Add more");
    ck_assert_double_eq(row_number(export("d.json"), 0, "score"), 6);
    write_json("n.jsonl", "{'id': 'p', 'reviews': [{'review': 'One.', 'rating': 3}, 'Two.']}\n"
                          "{'paper': 'q', 'form': {'weaknesses': ['Too long.', 'Too dull.']}, "
                          "'log': [{'event': 'It was sent at noon, and then once more.'}]}\n");
    ck_assert_str_eq(column(export("n.jsonl"), "text"), "One.|Two.|Too long.|Too dull.");
    ck_assert_str_eq(column(export("n.jsonl"), "paper"), "p|p|q|q");
    assert_contains(run_ok("cartal reviews export n.jsonl").err, "nested data: log");
}

TEST(a_letter_is_split_among_its_reviewers)
{
    write_file(
        "a.xml",
        "<article><body><p>Text.</p></body><sub-article article-type='decision-letter' id='d'>"
        "<body><p>Dear authors.</p><p>Is it sound?</p><p>Reviewer #1: Yes</p><p>Reviewer #2: No</p>"
        "<p>**********</p><p>Comments</p><p>Reviewer #1: Fine.</p><p>Reviewer 2 is wrong.</p>"
        "<p>Reviewer #2 (Public Review):</p><p>Weak.</p></body></sub-article>"
        "<sub-article article-type='reply'><body><p>Thanks.</p></body></sub-article></article>");
    json_t *rows = export("a.xml --reviewers");
    ck_assert_str_eq(column(rows, "text"), "Fine.|Reviewer 2 is wrong.|Weak.");
    ck_assert_str_eq(column(rows, "reviewer"), "Reviewer 1|Reviewer 1|Reviewer 2");
    const char *notes = run_ok("cartal reviews export a.xml").err;
    assert_contains(notes, "editors' letters (1)");
    assert_contains(notes, "replies (1)");
}

TEST(verdicts_in_words_are_scores_and_no_decision)
{
    write_file("v.csv", "paper,review,recommendation\n1,A,Reject\n1,B,Major Revisions\n"
                        "2,C,minor-revision\n2,D,Accept (as is)\n2,E,Strong accept\n");
    check_scores(export("v.csv"), (double[]){0, 1, 2, 3, 4}, 5);
    json_t *stats = run_json("cartal reviews stats v.csv --json");
    ck_assert(json_is_null(json_object_get(json_array_get(stats, 0), "accepted")));
}

TEST(a_journals_decision_is_its_recommendation)
{
    write_json("t.json",
               "[{'id': 'p', 'forum': 'p', 'content': {'title': {'value': 'T'}, "
               "'authors': {'value': [{'fullname': 'Ada Rao'}]}}}, "
               "{'id': 'd', 'forum': 'p', 'invitations': ['J/-/Decision'], "
               "'content': {'recommendation': {'value': 'Accept with minor revision'}}}]");
    ck_assert_double_eq(row_number(run_json("cartal reviews stats t.json --json"), 0, "accepted"),
                        1);
    assert_contains(
        run_ok("cartal reviews convert t.json -o out && cat out/data/p/v1/meta.json").out,
        "Ada Rao");
}

TEST(options_name_the_score_and_number_its_words)
{
    write_file(
        "s.csv",
        "submission,member name,text,Merit,Mood\n1,Ada,One,4,Very keen\n1,Ben,Two,-2,cold\n");
    assert_contains(run_ok("cartal reviews export s.csv").err, "--score-field names one of merit");
    check_scores(export("s.csv --score-field Merit"), (double[]){4, -2}, 2);
    check_scores(export("s.csv --score-field mood --score-word 'very keen=5' --score-word Cold=1"),
                 (double[]){5, 1}, 2);
    ck_assert_str_eq(column(export("s.csv --reviewers"), "reviewer"), "Ada|Ben");
    assert_refused(run("cartal reviews export s.csv --score-field x"), 1, "there are merit, mood");
    assert_refused(run("cartal reviews export s.csv --score-word cold"), 2, "words and a number");
}
