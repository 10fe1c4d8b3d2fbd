/* Rounds on dense vectors, from an encoder or imported. */
#include "cartography/base/rng.h"
#include "cartography/scout/partial.h"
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

/* Word vectors, which are quick, for every word of a corpus. */
static void write_word_vectors(const char *path)
{
    OWNED(corpus) *corpus = corpus_new(2000, 3, 1);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < corpus->texts->n; i++) {
        g_auto(GStrv) words = g_strsplit(strings_get(corpus->texts, i), " ", -1);
        for (char **word = words; *word; word++) {
            if (!g_hash_table_add(seen, g_strdup(*word)))
                continue;
            rng_t rng = rng_seeded(0, *word);
            g_string_append(lines, *word);
            for (int j = 0; j < 8; j++)
                g_string_append_printf(lines, " %d", (int)rng_below(&rng, 19) - 9);
            g_string_append_c(lines, '\n');
        }
    }
    write_file(path, lines->str);
}

static int64_t count_stored_vectors(void)
{
    return g_ascii_strtoll(
        run_ok("redis-cli -s %s eval \"local n = 0 for _, key in ipairs(redis.call('KEYS', "
               "'*embedding:*:rows:*')) do n = n + redis.call('HLEN', key) end return n\" 0",
               stack_redis_socket())
            .out,
        NULL, 10);
}

TEST(a_large_pool_is_embedded_in_part_with_the_same_picks_everywhere)
{
    stack_start("--workers 2");
    write_word_vectors("words.txt");
    import_corpus(14000);
    json_t *first = assert_round_is_sample("--encoder words.txt");
    ck_assert_str_eq(features_of(1), "both");
    assert_contains(json_string_value(round_field(1, "note")), "--exact");
    ck_assert_int_eq(count_stored_vectors(), 90 + PARTIAL_SAMPLE);
    ck_assert_int_eq(json_integer_value(round_field(1, "eligible")), 14000);

    stack_stop();
    stack_start("");
    ck_assert(json_equal(first, run_json(ROUND "--encoder words.txt")));
    assert_round_is_sample("--encoder words.txt --strategy relevance --target c1 --top-up 30");
    assert_round_is_sample("--encoder words.txt --features vectors --where part=odd");
    /* Chance picks from the whole pool. */
    ck_assert(json_equal(run_json(SAMPLE "--strategy random"),
                         assert_round_is_sample("--encoder words.txt --strategy random")));

    ck_assert_int_lt(count_stored_vectors(), 14000);
    ck_assert(!json_equal(first, assert_round_is_sample("--encoder words.txt --exact")));
    ck_assert_int_eq(count_stored_vectors(), 90 + 14000);
}

static void redis_eval(const char *script)
{
    run_t result = run_ok("redis-cli -s %s eval \"%s\" 0", stack_redis_socket(), script);
    ck_assert_msg(!strstr(result.out, "ERR"), "%s", result.out);
}

/* As release e40f726 stored the vectors of the first shard, which have 8 dimensions here. */
static void join_stored_vectors(void)
{
    redis_eval("local rows = redis.call('KEYS', '*embedding:*:rows:0')[1] "
               "local key, n, scales, values = rows:sub(1, -8), redis.call('HLEN', rows), '', '' "
               "for row = 0, n - 1 do local one = redis.call('HGET', rows, row) "
               "scales, values = scales .. one:sub(1, 4), values .. one:sub(5) end "
               "redis.call('SET', key .. ':0', struct.pack('<I4I4', n, 8) .. scales .. values) "
               "local state = cjson.decode(redis.call('GET', key)) state.shards = 1 "
               "redis.call('SET', key, cjson.encode(state)) redis.call('DEL', rows)");
}

PROPERTY_TEST(a_corrected_text_alone_is_embedded_again, 2)
{
    stack_start("");
    write_word_vectors("words.txt");
    corpus_write("seed.jsonl", "s", 90, 3, 1);
    run_ok("cat seed.jsonl %s >all.jsonl && cartal import p all.jsonl",
           corpus_write("pool.jsonl", "p", 100, 0, 2));
    run_ok(ROUND "--encoder words.txt");
    bool is_old_store = seed == 1;
    if (is_old_store)
        join_stored_vectors();
    run_ok(
        "sed -i '1s/\"text\": \"[a-z]* [a-z]* /\"text\": \"/' seed.jsonl && head -1 seed.jsonl | "
        "sed 's/, \"part.*/}/' >fix.jsonl && cartal project set p --retrain-every 0 && "
        "cartal items edit p fix.jsonl");
    assert_round_is_sample("--encoder words.txt");
    ck_assert_int_eq(count_stored_vectors(), is_old_store ? 1 : 190);
}

TEST(picks_do_not_depend_on_the_cache_of_vectors)
{
    write_word_vectors("words.txt");
    corpus_write("seed.jsonl", "s", 90, 3, 1);
    corpus_write("pool.jsonl", "p", 500, 0, 2);
    json_t *cold = run_json(SAMPLE "--encoder words.txt");
    const char *before = run_ok("cksum vector-cache/*.vectors").out;
    ck_assert(json_equal(cold, run_json(SAMPLE "--encoder words.txt")));
    ck_assert_str_eq(run_ok("cksum vector-cache/*.vectors").out, before); /* nothing was new */

    run_ok("for f in vector-cache/*; do truncate -s -1000 $f; yes | head -c 5000 >>$f; done");
    ck_assert(json_equal(cold, run_json(SAMPLE "--encoder words.txt")));
    run_ok("for f in vector-cache/*; do yes | head -c 5000 >$f; done");
    ck_assert(json_equal(cold, run_json(SAMPLE "--encoder words.txt")));
    ck_assert(json_equal(
        cold, run_json("CARTAL_VECTOR_CACHE=pool.jsonl/no " SAMPLE "--encoder words.txt")));
    ck_assert(json_equal(cold, run_json("CARTAL_VECTOR_CACHE= " SAMPLE "--encoder words.txt")));
}

PROPERTY_TEST(fast_predictions_are_nearly_the_models, 2)
{
    write_word_vectors("words.txt");
    run_ok("cartal train --labeled %s --encoder words.txt --learner %s -o m",
           corpus_write("seed.jsonl", "s", 90, 3, 1), seed ? "rbf" : "linear");
    json_t *exact =
        run_json("cartal predict m %s --json", corpus_write("pool.jsonl", "p", 6000, 0, 2));
    run_t told = run_ok("cartal predict m pool.jsonl --fast --json >fast.jsonl");
    assert_contains(told.err, "of 6000 different texts");
    json_t *fast = run_json("cat fast.jsonl");
    ck_assert_uint_eq(json_array_size(fast), 6000);
    size_t n_alike = 0;
    for (size_t i = 0; i < 6000; i++) {
        ck_assert_str_eq(row_string(fast, i, "id"), row_string(exact, i, "id"));
        n_alike += g_str_equal(row_string(fast, i, "label"), row_string(exact, i, "label"));
    }
    ck_assert_uint_gt(n_alike, 5400);
    ck_assert(json_equal(run_json("cartal predict m seed.jsonl --json"),
                         run_json("cartal predict m seed.jsonl --json --fast")));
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
