/* Rounds on dense vectors, from an encoder or imported. */
#include "proto/params.h"
#include "tests/support/corpus.h"
#include "tests/support/rounds.h"
#include "tests/support/tiny_model.h"

static const char *features_of(int round)
{
    return json_string_value(round_field(round, "features"));
}

static int64_t count_in_log(const char *text)
{
    return g_ascii_strtoll(run("grep -c '%s' stack.log", text).out, NULL, 10);
}

TEST(an_encoder_embeds_each_shard_once)
{
    g_setenv("CARTAL_LOG", "debug", TRUE);
    stack_start("--workers 2");
    tiny_model_write("model", 1);
    import_corpus(200);
    json_t *picks = run_json(ROUND "--encoder model --await-vectors");
    ck_assert(json_equal(picks, run_json(SAMPLE "--encoder model")));
    ck_assert_str_eq(features_of(1), "both");

    int64_t jobs = count_in_log("\"kind\":\"embed\"");
    ck_assert_int_gt(jobs, 0);
    stack_stop();
    stack_start("");
    assert_round_is_sample("--encoder model --features vectors");
    ck_assert_str_eq(features_of(2), "vectors");
    ck_assert_int_eq(count_in_log("\"kind\":\"embed\""), jobs);
    json_t *scored = stack_call("predict", "{'project': 'p', 'texts': ['any text']}");
    ck_assert(row_string(json_object_get(scored, "predictions"), 0, "label")[0] == 'c');
}

TEST(rounds_use_ngrams_until_the_vectors_are_there)
{
    stack_start("--workers 0");
    tiny_model_write("model", 1);
    import_corpus(100);
    run_ok(ROUND "--encoder model --no-wait");
    OWNED(puppet) *embedder = puppet_new("embedder");
    puppet_work_until(embedder, "embed");
    puppet_work(embedder); /* the trial of one text */
    puppet_work_until(embedder, "embed");

    OWNED(puppet) *other = puppet_new("other");
    puppet_work_until(other, "select");
    puppet_work(other);
    puppet_poll(other);
    run_t early = run_ok("cartal rounds wait p 1 --json");
    assert_contains(early.err, "this round used n-grams");
    ck_assert(g_str_equal(early.out, run_ok(SAMPLE).out));

    puppet_work(embedder);
    while (puppet_poll(embedder))
        puppet_work(embedder);
    run_ok(ROUND "--encoder model --await-vectors --no-wait");
    do {
        if (puppet_poll(embedder))
            puppet_work(embedder);
    } while (!round_field(2, "finished_at"));
    ck_assert_str_eq(features_of(2), "both");
}

TEST(a_bad_or_changed_encoder_fails_the_round)
{
    stack_start("");
    import_corpus(20);
    run_ok("mkdir model");
    run_t result = run(ROUND "--encoder model");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "round 1 failed");

    tiny_model_write("model", 1);
    run_ok(ROUND "--encoder model --await-vectors");
    stack_stop();
    tiny_model_write("model", 2);
    stack_start("");
    run_ok("cartal import p %s", corpus_write("more.jsonl", "m", 5, 0, 3));
    assert_contains(run(ROUND "--encoder model --await-vectors").err, "no longer the model");
    run_ok(ROUND "--encoder none");
}

TEST(imported_vectors_are_the_features)
{
    stack_start("");
    tiny_model_write("model", 1);
    corpus_write("seed.jsonl", "s", 60, 3, 1);
    corpus_write("pool.jsonl", "p", 100, 0, 2);
    run_ok("cat seed.jsonl pool.jsonl >all.jsonl && cartal embed all.jsonl --encoder model -o "
           "all.npy && "
           "cartal import p all.jsonl --vectors all.npy");
    ck_assert(json_equal(run_json(ROUND), run_json(SAMPLE "--vectors all.npy")));
    ck_assert_str_eq(features_of(1), "vectors");
    ck_assert_int_eq(params_int(stack_call("predict", "{'project': 'p', 'ids': ['p3']}"), "round"),
                     1);
    err_t err;
    ck_assert(!stack_try(&err, "predict", "{'project': 'p', 'texts': ['a text']}"));
    assert_contains(err.message, "give ids");
}
