#include "tests/support/crowd.h"

#include "proto/params.h"

#include <stdatomic.h>

enum {
    ANNOTATORS = 6,
    UNDO_EVERY = 5, /* batches. Unlike a label, an undo that runs twice does harm. */
    PAUSE_MS = 5,
};

typedef struct {
    crowd_t *crowd;
    client_t *client;
    GThread *thread;
    char name[16], key[32];
    unsigned n_calls;
    json_t *events; /* how many each acknowledged key must have in the history */
    json_t *served; /* ids */
    size_t refused, standing;
    double longest_wait;
} annotator_t;

struct crowd {
    const char *project;
    annotator_t annotators[ANNOTATORS];
    atomic_size_t acknowledged;
    atomic_bool stopping;
};

void crowd_import(const char *project, size_t n)
{
    run_ok("seq 0 %zu | awk 'BEGIN { print \"id,text\" } { print $1 \",\" ($1 %% 2 ? \"odd\" : "
           "\"even\") \" item \" $1 }' | cartal import %s - --format csv",
           n - 1, project);
}

/* `events` is how many the call adds to the history. */
static json_t *act(annotator_t *self, const char *op, json_t *params, size_t events)
{
    json_object_update_new(
        params, json_pack("{s:s, s:s}", "project", self->crowd->project, "annotator", self->name));
    g_snprintf(self->key, sizeof self->key, "%s-%u", self->name, self->n_calls++);
    int64_t start = g_get_monotonic_time();
    err_t err;
    OWNED(message) *reply = client_request(self->client, op, params, NULL, self->key, &err);
    self->longest_wait = MAX(self->longest_wait, (double)(g_get_monotonic_time() - start) / 1e6);
    if (!reply) {
        g_printerr("%s: %s\n", op, err.message);
        self->refused++;
        return NULL;
    }
    json_object_set_new(self->events, self->key, json_integer((json_int_t)events));
    self->crowd->acknowledged += events;
    return json_incref(message_result(reply));
}

static void label_batch(annotator_t *self, unsigned number)
{
    json_auto_t *batch = act(self, "next", json_pack("{s:i}", "n", 1 + number % 3), 0);
    const json_t *items = json_object_get(batch, "items");
    size_t n = json_array_size(items);
    if (n == 0)
        return;
    json_t *labels = json_array();
    for (size_t i = 0; i < n; i++) {
        const json_t *item = json_array_get(items, i);
        json_array_append(self->served, json_object_get(item, "id"));
        json_array_append_new(labels, json_pack("{s:s, s:s#}", "id", params_string(item, "id"),
                                                "label", params_string(item, "text"), 1));
    }
    json_auto_t *labeled = act(self, "label", json_pack("{s:o}", "labels", labels), n);
    self->standing += labeled ? n : 0;
    if (labeled && number % UNDO_EVERY == 0) {
        json_auto_t *undone = act(self, "undo", json_object(), 1);
        self->standing -= undone != NULL;
    }
}

static void *annotate(void *annotator)
{
    annotator_t *self = annotator;
    for (unsigned number = 1; !self->crowd->stopping; number++) {
        label_batch(self, number);
        g_usleep(PAUSE_MS * G_TIME_SPAN_MILLISECOND);
    }
    return NULL;
}

crowd_t *crowd_start(const char *project, const char *const *endpoints)
{
    stack_call("project_set", "{'project': '%s', 'lease_ttl': 86400}", project);
    crowd_t *self = g_new0(crowd_t, 1);
    self->project = project;
    for (size_t i = 0; i < ANNOTATORS; i++) {
        annotator_t *each = &self->annotators[i];
        const char *endpoint = endpoints[i % g_strv_length((char **)endpoints)];
        *each = (annotator_t){self, .events = json_object(), .served = json_array()};
        each->client =
            client_new(&(client_options_t){.endpoint = endpoint, .retry = 100}, &(err_t){0});
        g_snprintf(each->name, sizeof each->name, "annotator%zu", i);
        each->thread = g_thread_new("annotator", annotate, each);
    }
    return self;
}

size_t crowd_acknowledged(const crowd_t *self)
{
    return self->acknowledged;
}

void crowd_await(const crowd_t *self, size_t more)
{
    size_t goal = self->acknowledged + more;
    wait_for(self->acknowledged >= goal);
}

static void subtract_history(const char *project, json_t *events)
{
    int64_t cursor = 0;
    do {
        json_t *page =
            stack_call("history", "{'project': '%s', 'cursor': %ld}", project, (long)cursor);
        const json_t *rows = json_object_get(page, "events");
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const char *key = params_string(json_array_get(rows, i), "key");
            json_object_set_new(events, key, json_integer(params_int(events, key) - 1));
        }
        cursor = params_int(page, "cursor");
    } while (cursor);
}

audit_t crowd_finish(crowd_t *self)
{
    audit_t audit = {0};
    json_auto_t *events = json_object(), *served = json_object();
    self->stopping = true;
    for (annotator_t *each = self->annotators; each < self->annotators + ANNOTATORS; each++) {
        g_thread_join(each->thread);
        client_destroy(&each->client);
        json_object_update_new(events, each->events);
        for (size_t i = 0; i < json_array_size(each->served); i++) {
            const char *id = json_string_value(json_array_get(each->served, i));
            audit.served_twice += json_object_get(served, id) != NULL;
            json_object_set_new(served, id, json_true());
        }
        json_decref(each->served);
        audit.refused += each->refused;
        audit.miscounted -= (long)each->standing;
        audit.longest_wait = MAX(audit.longest_wait, each->longest_wait);
    }
    audit.acknowledged = self->acknowledged;
    audit.miscounted +=
        params_int(stack_call("status", "{'project': '%s'}", self->project), "labeled");
    subtract_history(self->project, events);
    const char *key;
    json_t *missing;
    json_object_foreach (events, key, missing) {
        audit.lost += (size_t)MAX(json_integer_value(missing), 0);
        audit.doubled += (size_t)MAX(-json_integer_value(missing), 0);
    }
    g_free(self);
    return audit;
}
