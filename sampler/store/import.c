/* Commits an import. An attempt gives the staged rows their places against the pool as it is,
 * writing only keys of its own, and publishes them unless another import came first. */
#include "sampler/store/import.h"

#include "cartography/learn/task.h"
#include "proto/message.h"
#include "proto/params.h"
#include "sampler/store/classes.h"
#include "sampler/store/known_rows.h"
#include "sampler/store/label_rules.h"
#include "sampler/store/pieces.h"

enum {
    LISTED_ROWS = 100,
    PREFETCHED_ROWS = 8,
    CAST_SECONDS = 5, /* before the caller hears that there is more to do */
};

typedef struct {
    uint32_t row;
    bool starts_group;
    const char *annotator, *label; /* borrowed from the staged parts */
} vote_t;

typedef struct {
    const upload_t *upload;
    const staged_t *staged;
    const char *task;
    GArray *votes;
    pieces_t *pieces;
    class_list_t *classes; /* placed by the row's number among all keys */
    index_t *index;
    GHashTable *duplicates; /* group to count */
    size_t first_shard, n_shards;
    size_t added, groups, unchanged, conflicting;
    ignored_t ignored;
    json_t *publish;   /* import_publish's arguments */
    json_t *conflicts; /* the first rows whose id has another text */
} attempt_t;

/* What becomes of one part's rows. */
typedef struct {
    size_t n_kept, n_known, n_conflicts;
    uint32_t kept[SHARD_ROWS], groups[SHARD_ROWS], conflicts[LISTED_ROWS];
    uint32_t known[SHARD_ROWS], known_rows[SHARD_ROWS]; /* from earlier imports */
    bool has_duplicates;
} placement_t;

static void attempt_destroy(attempt_t **self_p)
{
    attempt_t *self = g_steal_pointer(self_p);
    index_destroy(&self->index);
    g_hash_table_unref(self->duplicates);
    json_decref(self->publish);
    g_array_unref(self->votes);
    pieces_destroy(&self->pieces);
    class_list_destroy(&self->classes);
    json_decref(self->conflicts);
    g_free(self);
}

static uint32_t add_row(attempt_t *self, const row_key_t *key, uint32_t i, placement_t *out)
{
    uint32_t row = (uint32_t)((self->first_shard + self->n_shards) * SHARD_ROWS + out->n_kept);
    index_add(self->index, (index_entry_t){key->id, row, key->text});
    const index_entry_t *twin = index_find(self->index, key->fingerprint);
    out->groups[out->n_kept] = twin ? twin->value : row;
    out->kept[out->n_kept++] = i;
    self->added++;
    if (twin) {
        void *group = GUINT_TO_POINTER(twin->value);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(self->duplicates, group));
        g_hash_table_insert(self->duplicates, group, GUINT_TO_POINTER(count + 1));
        out->has_duplicates = true;
    } else {
        index_add(self->index, (index_entry_t){key->fingerprint, row});
        self->groups++;
    }
    return row;
}

static const row_key_t *keys_of(const attempt_t *self, const staged_part_t *part)
{
    return &g_array_index(self->staged->keys, row_key_t, part->first);
}

static int add_label(attempt_t *self, const staged_part_t *part, size_t i, vote_t vote, err_t *err)
{
    const char *label = part->labels ? strings_get(part->labels, i) : "";
    if (!*label)
        return 0;
    if (label_admit(label, self->task, err) < 0)
        return err_prefix(err, "%s, line %u", part->source, keys_of(self, part)[i].line);
    if (task_type(task_parse(self->task))->has_classes)
        class_list_add(self->classes, label, part->first + i);
    vote.annotator = strings_get(part->annotators, i);
    vote.label = label;
    g_array_append_val(self->votes, vote);
    return 0;
}

static int place_rows(attempt_t *self, const staged_part_t *part, placement_t *out, err_t *err)
{
    const row_key_t *keys = keys_of(self, part);
    for (uint32_t i = 0; i < part->n; i++) {
        index_prefetch(self->index, &keys[MIN(i + PREFETCHED_ROWS, part->n - 1)]);
        const index_entry_t *known = index_find(self->index, keys[i].id);
        if (known && known->text != keys[i].text) {
            if (self->conflicting++ < LISTED_ROWS)
                out->conflicts[out->n_conflicts++] = i;
            continue;
        }
        self->unchanged += known != NULL;
        if (known && known->value / SHARD_ROWS < self->first_shard) {
            out->known[out->n_known] = i;
            out->known_rows[out->n_known++] = known->value;
        }
        uint32_t row = known ? known->value : add_row(self, &keys[i], i, out);
        bool starts_group = !known && out->groups[out->n_kept - 1] == row;
        if (add_label(self, part, i, (vote_t){row, starts_group}, err) < 0)
            return -1;
    }
    return 0;
}

/* Has the part's key of this kind published: the staged one, or else `blob` in its place. */
static int move(attempt_t *self, const char *kind, size_t part, GBytes *blob, err_t *err)
{
    g_autofree char *from =
        g_strdup_printf("%s%s:%zu", blob ? pieces_attempt(self->pieces) : "", kind, part);
    g_autofree char *to = g_strdup_printf("%s:%zu", kind, self->first_shard + self->n_shards);
    json_array_append_new(json_object_get(self->publish, "moves"), json_pack("[s, s]", from, to));
    if (!blob)
        return 0;
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, blob);
    return upload_put(self->upload, json_pack("[s]", from), blobs, err);
}

static GBytes *kept_rows(const shard_t *shard, const placement_t *place)
{
    OWNED(strings) *ids = strings_select(shard->ids, place->kept, place->n_kept);
    OWNED(strings) *texts = strings_select(shard->texts, place->kept, place->n_kept);
    OWNED(strings) *metadata = strings_select(shard->metadata, place->kept, place->n_kept);
    return shard_pack(ids, texts, metadata);
}

static GBytes *kept_vectors(const shard_t *shard, const placement_t *place)
{
    GByteArray *out = g_byte_array_new();
    for (size_t i = 0; i < place->n_kept; i++)
        pack_array(out, shard->vectors + place->kept[i] * shard->dimension, shard->dimension, 4);
    return g_byte_array_free_to_bytes(out);
}

static int place_part(attempt_t *self, size_t number, err_t *err)
{
    const staged_part_t *part = &self->staged->parts[number];
    g_autofree placement_t *place = g_new0(placement_t, 1);
    if (place_rows(self, part, place, err) < 0)
        return -1;
    bool thinned = place->n_kept > 0 && place->n_kept < part->n;
    OWNED(shard) *shard = NULL;
    if (place->n_kept < part->n && !(shard = staged_read_shard(self->upload, number, err)))
        return -1;
    if (shard && known_rows_compare(self->upload, shard, place->known, place->known_rows,
                                    place->n_known, &self->ignored, err) < 0)
        return -1;
    for (size_t c = 0; shard && c < place->n_conflicts; c++) {
        uint32_t i = place->conflicts[c];
        json_array_append_new(self->conflicts,
                              json_pack("{s:s, s:s, s:I}", "id", strings_get(shard->ids, i),
                                        "source", part->source, "line",
                                        (json_int_t)keys_of(self, part)[i].line));
    }
    if (place->n_kept == 0)
        return 0;
    if (move(self, "shard", number, thinned ? kept_rows(shard, place) : NULL, err) < 0 ||
        (self->staged->dimension &&
         move(self, "vectors", number, thinned ? kept_vectors(shard, place) : NULL, err) < 0) ||
        (place->has_duplicates &&
         move(self, "groups", number, g_bytes_new(place->groups, 4 * place->n_kept), err) < 0))
        return -1;
    self->n_shards++;
    return 0;
}

/* Once all rows are placed, for only then is it known which have no duplicates. */
static int stage_votes(attempt_t *self, err_t *err)
{
    for (size_t i = 0; i < self->votes->len; i++) {
        vote_t vote = g_array_index(self->votes, vote_t, i);
        bool is_first = vote.starts_group && !*vote.annotator &&
                        !g_hash_table_contains(self->duplicates, GUINT_TO_POINTER(vote.row));
        if ((is_first
                 ? pieces_add_first_label(self->pieces, vote.row, vote.label, err)
                 : pieces_add_vote(self->pieces, vote.row, vote.annotator, vote.label, err)) < 0)
            return -1;
    }
    return 0;
}

static int count_duplicates(attempt_t *self, err_t *err)
{
    GHashTableIter each;
    void *key, *count;
    g_hash_table_iter_init(&each, self->duplicates);
    while (g_hash_table_iter_next(&each, &key, &count)) {
        uint32_t group = GPOINTER_TO_UINT(key);
        index_add_duplicates(self->index, group, GPOINTER_TO_UINT(count));
        if (group / SHARD_ROWS < self->first_shard &&
            pieces_add_grown(self->pieces, group, err) < 0)
            return -1;
    }
    return 0;
}

static int finish_labels(attempt_t *self, err_t *err)
{
    const upload_t *upload = self->upload;
    size_t refused = SIZE_MAX;
    json_int_t fresh =
        class_list_check(self->classes, upload->store, upload->project, &refused, err);
    if (refused != SIZE_MAX) {
        const staged_part_t *part = self->staged->parts;
        while (refused >= part->first + part->n)
            part++;
        return err_prefix(err, "%s, line %u", part->source,
                          keys_of(self, part)[refused - part->first].line);
    }
    int64_t n_pieces = fresh < 0 ? -1 : pieces_finish(self->pieces, err);
    json_object_update_new(
        self->publish, json_pack("{s:I, s:b}", "fresh_classes", fresh, "pending", n_pieces > 0));
    return n_pieces < 0 ? -1 : 0;
}

static int publish(attempt_t *self, err_t *err)
{
    json_auto_t *summary =
        json_pack("{s:s, s:I, s:I, s:I, s:I, s:O}", "task", self->task, "added",
                  (json_int_t)self->added, "unchanged", (json_int_t)self->unchanged, "conflicting",
                  (json_int_t)self->conflicting, "duplicates",
                  (json_int_t)(self->added - self->groups), "conflicting_rows", self->conflicts);
    if (self->ignored.metadata)
        json_object_set_new(summary, "metadata_ignored",
                            json_integer((json_int_t)self->ignored.metadata));
    if (self->ignored.vectors)
        json_object_set_new(summary, "vectors_ignored",
                            json_integer((json_int_t)self->ignored.vectors));
    g_autofree char *text = json_dumps(summary, JSON_COMPACT);
    json_object_update_new(self->publish,
                           json_pack("{s:s, s:I, s:I, s:I}", "summary", text, "shards",
                                     (json_int_t)self->n_shards, "items", (json_int_t)self->added,
                                     "groups", (json_int_t)self->groups));
    OWNED(store_reply) *reply =
        upload_call(self->upload, "import_publish", json_incref(self->publish), NULL, err);
    return reply ? 0 : -1;
}

static int check_fit(const attempt_t *self, const json_t *status, const char *task, err_t *err)
{
    const char *project = self->upload->project, *has = params_string(status, "task");
    size_t dimension = (size_t)params_int(status, "dimension"), given = self->staged->dimension;
    if (has && task && strcmp(has, task) != 0)
        return err_set(err, ERR_CONFLICT, "project '%s' has the task %s, not %s", project, has,
                       task);
    if (!g_strcmp0(has, "scaling") != !g_strcmp0(task, "scaling"))
        return err_set(err, ERR_CONFLICT, "project '%s' is a scaling task, whose items are fixed",
                       project);
    if (self->first_shard == 0 || self->added == 0)
        return 0;
    if (params_flag(status, "sparse_pairs") != self->staged->sparse_pairs)
        return err_set(err, ERR_CONFLICT, "project '%s' holds %s", project,
                       self->staged->sparse_pairs ? "texts, not LIBSVM rows"
                                                  : "LIBSVM rows, not texts");
    if (dimension == given)
        return 0;
    if (dimension == 0)
        return err_set(err, ERR_CONFLICT, "project '%s' has items without vectors", project);
    return err_set(err, ERR_CONFLICT,
                   "each item of project '%s' needs a vector of %zu numbers, not %zu", project,
                   dimension, given);
}

/* Succeeds also where another import came first: the next status tells. */
static int try_commit(const upload_t *upload, const staged_t *staged, const json_t *status,
                      const char *task, err_t *err)
{
    const char *has = params_string(status, "task");
    OWNED(attempt) *self = g_new(attempt_t, 1);
    *self = (attempt_t){.upload = upload,
                        .staged = staged,
                        .duplicates = g_hash_table_new(NULL, NULL),
                        .first_shard = (size_t)params_int(status, "shards"),
                        .task = has    ? has
                                : task ? task
                                       : staged_task(staged),
                        .votes = g_array_new(FALSE, FALSE, sizeof(vote_t)),
                        .pieces = pieces_new(upload),
                        .classes = class_list_new(),
                        .conflicts = json_array()};
    const char *attempt = pieces_attempt(self->pieces);
    self->publish =
        json_pack("{s:s, s:s, s:s, s:I, s:b, s:[]}", "attempt", attempt, "version",
                  params_string(status, "version"), "task", self->task, "dimension",
                  (json_int_t)staged->dimension, "sparse_pairs", staged->sparse_pairs, "moves");
    json_object_set_new(self->publish, "task_is_given", json_boolean(task));
    self->index = index_read(upload, json_object_get(status, "runs"),
                             (const row_key_t *)(void *)staged->keys->data, staged->keys->len, err);
    if (!self->index)
        return -1;
    for (size_t i = 0; i < staged->n_parts; i++)
        if (place_part(self, i, err) < 0 || check_fit(self, status, task, err) < 0)
            return -1;
    if (stage_votes(self, err) < 0 || count_duplicates(self, err) < 0 ||
        finish_labels(self, err) < 0 ||
        (self->added && index_write(self->index, upload, attempt, self->publish, err) < 0))
        return -1;
    return publish(self, err);
}

static int commit_staged(const upload_t *upload, size_t n_parts, const json_t *status,
                         const char *task, err_t *err)
{
    OWNED(staged) *staged = staged_read(upload, n_parts, err);
    return staged ? try_commit(upload, staged, status, task, err) : -1;
}

json_t *import_commit(const upload_t *upload, size_t n_parts, const char *task, err_t *err)
{
    int64_t deadline = g_get_monotonic_time() + CAST_SECONDS * G_TIME_SPAN_SECOND;
    for (bool failed = false;;) {
        OWNED(store_reply) *reply = upload_call(upload, "import_status", NULL, NULL, err);
        if (!reply)
            return NULL;
        json_t *status = reply->result, *summary = json_object_get(status, "summary");
        bool pending = params_int(status, "pending") > 0;
        if (summary && (!pending || g_get_monotonic_time() > deadline)) {
            json_object_update_new(summary,
                                   json_pack("{s:I, s:I, s:b}", "labels",
                                             params_int(status, "labels"), "relabeled",
                                             params_int(status, "relabeled"), "pending", pending));
            json_object_set(summary, "notice", json_object_get(status, "notice"));
            return json_incref(summary);
        }
        /* An attempt also fails where a repeated call has published the parts under it. */
        if (failed && !summary)
            return NULL;
        if (!pending) {
            failed = commit_staged(upload, n_parts, status, task, err) < 0;
            continue;
        }
        if (pieces_cast(upload, "import_cast", summary ? deadline : G_MAXINT64, err) < 0)
            return NULL;
    }
}
