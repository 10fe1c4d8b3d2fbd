#include "tests/support/rounds.h"

#include "proto/params.h"
#include "tests/support/corpus.h"
#include "workers/jobs/round_jobs.h"
#include "workers/jobs/table.h"

void import_corpus(size_t n_pool)
{
    corpus_write("seed.jsonl", "s", 90, 3, 1);
    corpus_write("pool.jsonl", "p", n_pool, 0, 2);
    run_ok("cartal import p seed.jsonl pool.jsonl");
}

json_t *assert_round_is_sample(const char *options)
{
    json_t *served = run_json(ROUND "%s", options), *local = run_json(SAMPLE "%s", options);
    ck_assert_msg(json_array_size(served) > 0, "no picks with %s", options);
    ck_assert_msg(json_equal(served, local), "with %s\nround:  %.700s\nsample: %.700s", options,
                  json_dumps(served, 0), json_dumps(local, 0));
    return served;
}

json_t *round_field(int round, const char *key)
{
    return json_object_get(stack_call("round_show", "{'project': 'p', 'round': %d}", round), key);
}

bool round_is(int round, const char *state)
{
    return g_str_equal(json_string_value(round_field(round, "state")), state);
}

size_t count_workers(void)
{
    return json_array_size(json_object_get(stack_call("workers", "{}"), "workers"));
}

puppet_t *puppet_new(const char *name)
{
    puppet_t *self = g_new(puppet_t, 1);
    *self = (puppet_t){client_new(&(client_options_t){.endpoint = stack_endpoint()}, &(err_t){0}),
                       name, workbench_new(shard_cache_new(0, ".", 0), NULL)};
    return self;
}

void puppet_destroy(puppet_t **self_p)
{
    g_autofree puppet_t *self = g_steal_pointer(self_p);
    client_destroy(&self->client);
    workbench_destroy(&self->bench);
    message_destroy(&self->order);
    message_destroy(&self->done);
}

static const char *ordered(const puppet_t *self, const char *key)
{
    return params_string(message_result(self->order), key);
}

const char *puppet_poll(puppet_t *self)
{
    json_t *can = json_pack("[s]", ROUND_JOBS_TAG);
    for (const job_kind_t *kind = job_kinds; kind->name; kind++)
        json_array_append_new(can, json_string(kind->name));
    OWNED(message) *done = g_steal_pointer(&self->done);
    json_t *params = json_pack("{s:s, s:s, s:o, s:O*}", "worker", self->name, "name", self->name,
                               "can", can, "done", done ? done->head : NULL);
    err_t err;
    message_destroy(&self->order);
    self->order =
        client_request(self->client, "worker_poll", params, done ? done->frames : NULL, NULL, &err);
    ck_assert_msg(self->order, "%s", err.message);
    return ordered(self, "kind");
}

void puppet_work(puppet_t *self)
{
    self->done = message_new(json_pack("{s:s, s:{}}", "job", ordered(self, "job"), "result"), NULL);
    job_t job = {.bench = self->bench,
                 .client = self->client,
                 .params = json_object_get(message_result(self->order), "params"),
                 .inputs = self->order->frames,
                 .result = message_result(self->done),
                 .outputs = self->done->frames};
    err_t err;
    ck_assert_msg(job_run_kind(ordered(self, "kind"), &job, &err) == 0, "%s", err.message);
}

void puppet_work_until(puppet_t *self, const char *kind)
{
    for (int idle = 0; g_strcmp0(puppet_poll(self), kind) != 0;) {
        if (ordered(self, "kind"))
            puppet_work(self);
        else
            ck_assert_msg(++idle < 60, "no %s job came", kind);
    }
}

json_t *puppet_beat(puppet_t *self)
{
    return stack_call("worker_beat", "{'worker': '%s', 'job': '%s'}", self->name,
                      ordered(self, "job"));
}
