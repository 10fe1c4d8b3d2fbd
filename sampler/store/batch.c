#include "sampler/store/batch.h"

#include "cartography/learn/task.h"
#include "proto/params.h"
#include "sampler/store/classes.h"
#include "sampler/store/label_rules.h"
#include "sampler/store/pages.h"
#include "sampler/store/pieces.h"

enum {
    IDS_PER_CHUNK = 4096,
    IDS_PER_CALL = 128,
};

typedef struct {
    store_t *store;
    const char *project, *task;
    const items_t *items;
    size_t n_sound; /* labels before the first that is refused; each check looks only at those */
    err_t refusal;
    GByteArray *rows; /* a u32 for each */
    int64_t fresh_classes;
    bool checks_voters;
} check_t;

static void check_forms(check_t *self)
{
    for (size_t i = 0; i < self->n_sound; i++)
        if (label_admit(strings_get(self->items->labels, i), self->task, &self->refusal) < 0)
            self->n_sound = i;
}

static void refuse_id(check_t *self, size_t first, const char *id)
{
    self->n_sound = first;
    while (strcmp(strings_get(self->items->ids, self->n_sound), id) != 0)
        self->n_sound++;
    err_set(&self->refusal, ERR_NOT_FOUND, "project '%s' has no item '%s'", self->project, id);
}

static int find_rows(check_t *self, err_t *err)
{
    for (size_t first = 0; first < self->n_sound; first += IDS_PER_CHUNK) {
        json_t *ids = json_array();
        for (size_t i = first; i < MIN(first + IDS_PER_CHUNK, self->n_sound); i++)
            json_array_append_new(ids, json_string(strings_get(self->items->ids, i)));
        json_auto_t *args = json_pack("{s:o}", "ids", ids);
        OWNED(store_reply) *found =
            pages_wait(self->store, &(store_call_t){"find_rows", self->project, args},
                       &(paging_t){.list = "ids", .window = IDS_PER_CALL}, err);
        if (!found)
            return -1;
        const json_t *missing = json_array_get(json_object_get(found->result, "missing"), 0);
        if (missing)
            refuse_id(self, first, json_string_value(missing));
        for (size_t page = 0; page < found->blobs->len; page += 2) {
            size_t size;
            const uint8_t *rows = g_bytes_get_data(found->blobs->pdata[page], &size);
            g_byte_array_append(self->rows, rows, (guint)size);
        }
    }
    return 0;
}

static int check_classes(check_t *self, err_t *err)
{
    if (!task_type(task_parse(self->task))->has_classes)
        return 0;
    OWNED(class_list) *classes = class_list_new();
    for (size_t i = 0; i < self->n_sound; i++)
        class_list_add(classes, strings_get(self->items->labels, i), i);
    size_t place = self->n_sound;
    self->fresh_classes = class_list_check(classes, self->store, self->project, &place, err);
    if (place == self->n_sound)
        return self->fresh_classes < 0 ? -1 : 0;
    self->n_sound = place;
    self->refusal = *err;
    return 0;
}

/* Whether the project has excluded anybody, or asks for leases or a test. */
static int ask_if_guarded(check_t *self, err_t *err)
{
    json_auto_t *result =
        store_ask(self->store, "check_voters", self->project, json_pack("{s:[]}", "voters"), err);
    self->checks_voters = params_flag(result, "is_guarded");
    return result ? 0 : -1;
}

static int check_voters(check_t *self, err_t *err)
{
    const uint32_t *rows = (const uint32_t *)(void *)self->rows->data;
    for (size_t first = 0; self->checks_voters && first < self->n_sound; first += IDS_PER_CHUNK) {
        json_auto_t *args = json_pack("{s:[]}", "voters");
        for (size_t i = first; i < MIN(first + IDS_PER_CHUNK, self->n_sound); i++)
            if (strings_length(self->items->annotators, i) > 0)
                json_array_append_new(json_object_get(args, "voters"),
                                      json_pack("[I, I, s]", (json_int_t)i, (json_int_t)rows[i],
                                                strings_get(self->items->annotators, i)));
        OWNED(store_reply) *reply =
            pages_wait(self->store, &(store_call_t){"check_voters", self->project, args},
                       &(paging_t){.list = "voters", .window = IDS_PER_CALL}, err);
        if (!reply)
            return -1;
        if (params_string(reply->result, "problem")) {
            self->n_sound = (size_t)params_int(reply->result, "place");
            err_set(&self->refusal, ERR_CONFLICT, "%s", params_string(reply->result, "problem"));
        }
    }
    return 0;
}

/* Leaves `refused` alone unless a label is the reason for a failure. */
static int check_all(check_t *self, size_t *refused, err_t *err)
{
    self->n_sound = self->items->n;
    check_forms(self);
    if (find_rows(self, err) < 0 || check_classes(self, err) < 0 || check_voters(self, err) < 0)
        return -1;
    if (self->n_sound == self->items->n)
        return 0;
    *refused = self->n_sound;
    *err = self->refusal;
    return -1;
}

static json_t *read_status(const upload_t *upload, const batch_t *batch, err_t *err)
{
    OWNED(store_reply) *reply = upload_call(
        upload, "batch_status",
        json_pack("{s:s*, s:b}", "digest", batch->digest, "own_checks", batch->find_rows != NULL),
        NULL, err);
    return reply ? g_steal_pointer(&reply->result) : NULL;
}

int batch_check(store_t *store, const char *project, const items_t *items, size_t *refused,
                err_t *err)
{
    *refused = items->n;
    json_auto_t *status = read_status(&(upload_t){store, project, ""}, &(batch_t){0}, err);
    if (!status)
        return -1;
    g_autoptr(GByteArray) rows = g_byte_array_new();
    check_t check = {store, project, params_string(status, "task"), items, .rows = rows};
    return check_all(&check, refused, err);
}

static int publish(const upload_t *upload, const batch_t *batch, const check_t *check,
                   const char *rules, err_t *err)
{
    OWNED(pieces) *pieces = pieces_new(upload);
    const uint32_t *rows = (const uint32_t *)(void *)check->rows->data;
    for (size_t i = 0; i < check->items->n; i++) {
        item_t item = items_get(check->items, i);
        if (pieces_add_vote(pieces, rows[i], item.annotator, item.label, err) < 0)
            return -1;
    }
    json_int_t n_pieces = pieces_finish(pieces, err);
    if (n_pieces < 0)
        return -1;
    json_t *args = json_pack("{s:s, s:I, s:s, s:I, s:s, s:s*, s:b}", "attempt",
                             pieces_attempt(pieces), "pieces", n_pieces, "rules", rules,
                             "fresh_classes", (json_int_t)check->fresh_classes, "digest",
                             batch->digest, "key", batch->key, "final", batch->final);
    OWNED(store_reply) *reply = upload_call(upload, "batch_publish", args, NULL, err);
    return reply ? 0 : -1;
}

/* Succeeds also where the project has changed meanwhile: the next status tells. */
static int try_batch(const upload_t *upload, const batch_t *batch, const json_t *status, err_t *err)
{
    OWNED(items) *items = batch->load(batch->context, err);
    if (!items)
        return -1;
    g_autoptr(GByteArray) rows = g_byte_array_new();
    check_t check = {upload->store, upload->project, params_string(status, "task"), items,
                     .rows = rows};
    if (!batch->final && ask_if_guarded(&check, err) < 0)
        return -1;
    size_t refused = items->n;
    int checked = batch->find_rows ? batch->find_rows(batch->context, rows, err)
                                   : check_all(&check, &refused, err);
    if (checked == 0)
        return publish(upload, batch, &check, params_string(status, "rules"), err);
    if (refused == items->n || !batch->source)
        return -1;
    err->code = ERR_INPUT;
    return err_prefix(err, "%s, line %zu", batch->source, items->lines[refused]);
}

/* Marks the tests and checks that a batch has answered. What fails here is made up for at each
 * annotator's next call. */
static void review_voters(const upload_t *upload)
{
    for (bool is_done = false; !is_done;) {
        json_auto_t *result =
            pages_ask(upload->store, "review_next", upload->project, NULL, &(err_t){0});
        is_done = !result || params_flag(result, "is_done");
    }
}

json_t *batch_record(const upload_t *upload, const batch_t *batch, err_t *err)
{
    int64_t deadline = batch->patience > 0
                           ? g_get_monotonic_time() + (int64_t)(batch->patience * G_USEC_PER_SEC)
                           : G_MAXINT64;
    for (bool failed = false;;) {
        json_auto_t *status = read_status(upload, batch, err);
        json_t *summary = json_object_get(status, "summary");
        /* An attempt also fails where a repeated call has published the batch under it. */
        if (!status || (failed && !summary))
            return NULL;
        bool pending = params_flag(status, "pending");
        if (!summary) {
            failed = try_batch(upload, batch, status, err) < 0;
        } else if (!pending || g_get_monotonic_time() > deadline) {
            if (!pending)
                review_voters(upload);
            json_object_set(summary, "pending", pending ? json_true() : NULL);
            return json_incref(summary);
        } else if (pieces_cast(upload, "batch_cast", deadline, err) < 0) {
            return NULL;
        }
    }
}
