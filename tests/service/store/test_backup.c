#include "cartography/base/rng.h"
#include "sampler/transfer/transfer.h"
#include "tests/support/crowd.h"
#include "tests/support/project.h"

static const char *contents_of(const char *project)
{
    return run_ok(
               "for c in export history conflicts rounds; do cartal $c %1$s --json || exit; done;"
               "cartal votes %1$s --json | sort; cartal project show %1$s | tail -n +2;"
               "cartal status %1$s | tail -n +2",
               project)
        .out;
}

TEST(a_restored_project_is_the_same_and_goes_its_own_way)
{
    stack_start("--workers 1");
    crowd_import("p", 5000);
    run_ok("cartal project set p --overlap 2 --retrain-every 0 --guidelines Read. --classes e,o;"
           "(echo id,label; seq 0 1199 | awk '{ print $1 \",\" ($1 %% 2 ? \"o\" : \"e\") }') |"
           "cartal label p - --format csv --annotator ana");
    project_label("ben", "1", "e");
    run_ok("cartal round p -n 5 && cartal next p -n 3 --annotator ben");
    const char *before = contents_of("p");
    run_ok("cartal backup p -o p.cartal && cartal backup p | cartal restore - --as copy");
    ck_assert(g_str_equal(contents_of("copy"), before));

    run_ok("cartal undo copy --annotator ben && cartal round copy -n 5");
    ck_assert(g_str_equal(contents_of("p"), before));
    assert_contains(run("cartal restore p.cartal").err, "there is a project 'p' already");
    run_ok("cartal project delete p && cartal restore p.cartal");
    ck_assert(g_str_equal(contents_of("p"), before));
}

TEST(a_backup_under_load_shows_one_moment)
{
    stack_start("--workers 0");
    crowd_import("p", 10000);
    crowd_t *crowd = crowd_start("p", (const char *[]){stack_endpoint(), NULL});
    crowd_await(crowd, 200);
    run_ok("cartal backup p -o p.cartal");
    audit_t audit = crowd_finish(crowd);
    assert_flawless(audit);

    double labeled = row_number(run_json("cartal restore p.cartal --as copy --json"), 0, "labeled");
    ck_assert_uint_eq(json_array_size(run_json("cartal export copy --labeled")), (size_t)labeled);
    const json_t *events = run_json("cartal history copy --json");
    for (size_t i = 0; i < json_array_size(events); i++)
        labeled -= g_str_equal(row_string(events, i, "kind"), "class") ? 1 : -1;
    ck_assert_double_eq(labeled, 0);
}

typedef struct {
    client_t *client;
    rng_t rng;
    bool started;
} meddler_t;

static void meddle(rng_t *rng)
{
    const char *const changes[][2] = {
        {"label", "'annotator': 'WHO', 'labels': [{'id': 'ID', 'label': 'cID'}]"},
        {"label", "'annotator': 'WHO', 'labels': [{'id': '0', 'label': 'cID'}]"},
        {"retract", "'annotator': 'WHO', 'ids': ['ID']"},
        {"skip", "'annotator': 'WHO', 'ids': ['ID']"},
        {"next", "'annotator': 'WHO', 'n': 3"},
        {"release", "'annotator': 'WHO'"},
        {"import", "'items': [{'text': 'new ID of WHO'}]"},
        {"project_set", "'classes': ['cID', 'WHO'], 'guidelines': 'ID'"},
    };
    const char *const *change = changes[rng_below(rng, G_N_ELEMENTS(changes))];
    g_autoptr(GString) params = g_string_new(change[1]);
    g_string_replace(params, "ID", test_keep(g_strdup_printf("%d", (int)rng_below(rng, 40))), 0);
    g_string_replace(params, "WHO", test_keep(g_strdup_printf("a%d", (int)rng_below(rng, 20))), 0);
    stack_call(change[0], "{'project': 'p', %s}", params->str);
}

static message_t *request_and_meddle(void *context, const char *op, json_t *params,
                                     GPtrArray *frames, err_t *err)
{
    meddler_t *self = context;
    for (int i = 0; self->started && i < 4; i++)
        meddle(&self->rng);
    self->started = true;
    return client_request(self->client, op, params, frames, NULL, err);
}

static const char *all_keys_of(const char *project)
{
    const char *script =
        "local out, prefix = {}, cmsgpack.unpack(redis.call('GET', KEYS[1])).prefix\n"
        "local read = { string = { 'GET' }, hash = { 'HGETALL' }, set = { 'SMEMBERS' },\n"
        "  list = { 'LRANGE', 0, -1 }, zset = { 'ZRANGE', 0, -1, 'WITHSCORES' }, stream = { 'XLEN' "
        "} }\n"
        "for _, key in ipairs(redis.call('KEYS', prefix .. '*')) do\n"
        "  local how = read[redis.call('TYPE', key).ok]\n"
        "  local values = redis.call(how[1], key, unpack(how, 2))\n"
        "  for _, value in ipairs(type(values) == 'table' and values or { values }) do\n"
        "    out[#out + 1] = key:sub(#prefix + 1) .. ' ' .. redis.sha1hex(value)\n"
        "  end\n"
        "end\n"
        "return out\n";
    return run_ok("redis-cli -s %s --eval %s 'cartal:{%s}' | sort", stack_redis_socket(),
                  write_file("keys.lua", script), project)
        .out;
}

PROPERTY_TEST(a_backup_holds_none_of_what_changes_between_its_pieces, 1)
{
    stack_start("--workers 0");
    crowd_import("p", 600);
    run_ok("cartal project set p --overlap 2 --retrain-every 0; (echo id,label; seq 20 599 | sed "
           "'s/$/,x/') | cartal label p - --format csv --annotator a1");
    err_t err;
    OWNED(client) *client = client_new(&(client_options_t){.endpoint = stack_endpoint()}, &err);
    meddler_t meddler = {.client = client, .rng = rng_seeded((uint64_t)seed, "changes")};
    for (int i = 0; i < 100; i++)
        meddle(&meddler.rng);
    const char *before = all_keys_of("p");
    assert_contains(before, "states");

    FILE *out = fopen("p.cartal", "we");
    transfer_t transfer = {.remote = &(remote_t){request_and_meddle, &meddler}, .project = "p"};
    json_auto_t *saved = transfer_backup(&transfer, out, &err);
    fclose(out);
    ck_assert_msg(saved, "%s", err.message);
    run_ok("cartal restore p.cartal --as copy");
    ck_assert(!g_str_equal(all_keys_of("p"), before));
    ck_assert(g_str_equal(all_keys_of("copy"), before));
}

/* Replaces a field in the record of the backup "good", and writes "edited" with a sound checksum.
 */
static void edit_record(const char *field, const char *value)
{
    run_ok("zcat good > plain");
    g_autofree char *bytes = NULL;
    gsize size;
    ck_assert(g_file_get_contents("plain", &bytes, &size, NULL));
    size_t head = strlen("cartal backup 1\n");
    uint32_t length;
    memcpy(&length, bytes + head, sizeof length);
    size_t rest = head + sizeof length + length;
    json_auto_t *record = json_loadb(bytes + head + sizeof length, length, 0, NULL);
    json_object_set_new(record, field, json_loads(value, JSON_DECODE_ANY, NULL));
    g_autofree char *text = json_dumps(record, 0);
    g_autoptr(GByteArray) edited = g_byte_array_new();
    pack_array(edited, bytes, head, 1);
    pack_string(edited, text);
    pack_array(edited, bytes + rest, size - rest, 1);
    ck_assert(g_file_set_contents("plain", (char *)edited->data, edited->len, NULL));
    run_ok("gzip < plain > edited");
}

TEST(a_restored_record_is_checked_like_any_input)
{
    project_start("id,text,label\na,first,x\n");
    run_ok("cartal backup p -o good");
    const char *const edits[][2] = {
        {"created", "1e300"},
        {"created", "-1"},
        {"items", "\"1\""},
        {"items", "99999"},
        {"events", "0"},
        {"task", "\"scaling\""},
        {"rounds", "7"},
        {"rounds", "null"},
        {"lease_ttl", "1e300"},
        {"unranked", "{}"},
        {"runs", "[{\"name\": 1, \"bits\": 28, \"entries\": 2}]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        edit_record(edits[i][0], edits[i][1]);
        assert_contains(run("cartal restore edited --as copy").err, "the backup is damaged");
    }
    edit_record("created", "951782400000");
    run_ok("cartal restore edited --as copy");
    ck_assert_str_eq(row_string(run_json("cartal projects --json"), 0, "created"),
                     "2000-02-29T00:00:00.000Z");
}

TEST(a_damaged_backup_is_refused_and_changes_nothing)
{
    project_start("id,text,label\na,first,x\n");
    run_ok("cartal backup p -o good; head -c -3 good > cut; head -c 200 good > short;"
           "(head -c -8 good; printf 1234; tail -c 4 good) > checksum;"
           "zcat good | sed '1s/1/2/' | gzip > newer;"
           "zcat good | sed 's/\"format\":1/\"format\":2/' | gzip > store; : > empty");
    const char *const cases[][2] = {
        {"cut", "damaged"},
        {"short", "damaged"},
        {"checksum", ""},
        {"newer", "of version 2"},
        {"store", "store format 1"},
        {"empty", "not a backup"},
        {"items.csv", "not a backup"},
        {"absent", "cannot open absent"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_t result = run("cartal restore %s --as copy", cases[i][0]);
        ck_assert_msg(result.status == 1, "%s was taken", cases[i][0]);
        assert_contains(result.err, cases[i][1]);
    }
    ck_assert_str_eq(rows_column(run_json("cartal projects --json"), "project"), "p");
}

/* The fixture is never made anew: a new format needs a migration, and a fixture beside this one. */
TEST(a_backup_of_version_1_keeps_opening)
{
    stack_start("--workers 1");
    run_ok("cartal restore %s --as p", source_path("tests/service/store/version-1.cartal"));
    ck_assert_str_eq(project_labels(), "a=kind b=harsh c=harsh* d= e=kind f= g= h=harsh i=kind j=");
    ck_assert_str_eq(rows_column(run_json("cartal history p --annotator ana --json"), "kind"),
                     "class class skip");
    ck_assert_str_eq(rows_column(run_json("cartal conflicts p --json"), "id"), "b d");
    ck_assert_str_eq(rows_column(run_json("cartal export p --round 1"), "rank"), "1 2");
    ck_assert_uint_eq(json_array_size(run_json("cartal map p --json")), 5);

    ck_assert_str_eq(project_next("ana", 9), "g j");
    run_ok("cartal undo p --annotator ben");
    run_ok("cartal import p %s",
           write_file("more.csv", "id,text\na,A clear paper.\nk,a CLEAR paper.\n"));
    ck_assert_str_eq(project_labels(),
                     "a=kind b=harsh c=harsh* d=harsh e=kind f= g= h=harsh i=kind j= k=kind*");
    ck_assert_uint_eq(json_array_size(run_json("cartal round p -n 9 --json")), 2); /* less a skip */
}
