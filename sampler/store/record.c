#include "sampler/store/record.h"

#include "cartography/learn/task.h"
#include "proto/params.h"
#include "sampler/store/shard.h"

enum {
    MAX_BYTES = 64 << 10,
    MAX_SHARDS = (1 << 20) - 1,
    MAX_RUNS = 64,
    MAX_QUESTIONS = 400,
};

/* As in core.lua. */
#define FORMAT 1
#define EXTENDED_FORMAT 1.1
#define EDITED_FORMAT 1.2

#define MAX_ROWS 4294967296.
#define MAX_COUNT 1e14 /* Lua writes larger ones with an exponent */
#define MAX_TIME 1e14  /* milliseconds since 1970: the year 5138 */

static const param_t record_fields[] = {
    {"created", PARAM_INT, .required = true, .max = MAX_TIME},
    {"task", PARAM_STRING, .required = true, .choices = TASK_CHOICES "|scaling"},
    {"closed", PARAM_FLAG, .required = true},
    {"overlap", PARAM_INT, .required = true, .min = 1, .max = 1000},
    {"consensus", PARAM_STRING, .required = true, .choices = "majority|dawid-skene"},
    {"retrain_every", PARAM_INT, .required = true, .max = 1e9},
    {"lease_ttl", PARAM_REAL, .required = true, .min = 0.001, .max = 31 * 86400},
    {"imports", PARAM_INT, .required = true, .max = MAX_COUNT},
    {"shards", PARAM_INT, .required = true, .max = MAX_SHARDS},
    {"items", PARAM_INT, .required = true, .max = MAX_ROWS},
    {"groups", PARAM_INT, .required = true, .max = MAX_ROWS},
    {"dimension", PARAM_INT, .required = true, .max = 1 << 16},
    {"events", PARAM_INT, .required = true, .max = MAX_COUNT},
    {"labeled", PARAM_INT, .required = true, .max = MAX_ROWS},
    {"labeled_groups", PARAM_INT, .required = true, .max = MAX_ROWS},
    {"ties", PARAM_INT, .required = true, .max = MAX_ROWS},
    {"answered", PARAM_INT, .required = true, .max = MAX_COUNT},
    {"queued", PARAM_INT, .required = true, .max = MAX_COUNT},
    {"ranking_cursor", PARAM_INT, .required = true, .max = MAX_ROWS},
    {"unranked", PARAM_OBJECT, .required = true},
    {"task_is_open", PARAM_FLAG},
    {"sparse_pairs", PARAM_FLAG},
    {"has_estimates", PARAM_FLAG},
    {"skips_indexed", PARAM_FLAG},
    {"importing", PARAM_STRING},
    {"space", PARAM_STRING},
    {"requeue_cursor", PARAM_STRING},
    {"round_entry", PARAM_OBJECT},
    {"scaling", PARAM_OBJECT},
    {"goal", PARAM_OBJECT},
    {"audits", PARAM_INT, .max = MAX_COUNT},
    {"reserved", PARAM_INT, .max = MAX_QUESTIONS},
    {"rounds", PARAM_INT, .max = G_MAXINT32},
    {"last_round", PARAM_INT, .max = G_MAXINT32},
    {"asked_round", PARAM_INT, .max = G_MAXINT32},
    {"mapped_round", PARAM_INT, .max = G_MAXINT32},
    {"ranking_round", PARAM_INT, .max = G_MAXINT32},
    {"estimated", PARAM_INT, .max = MAX_COUNT},
    {"changes", PARAM_INT, .max = MAX_COUNT},
    {"class_changes", PARAM_INT, .max = MAX_COUNT},
    {"has_retired", PARAM_FLAG},
    {"edits", PARAM_INT, .max = G_MAXINT32},
    {"revision", PARAM_INT, .max = G_MAXINT32},
    {"removed", PARAM_INT, .max = MAX_ROWS},
    {"skips_scan", PARAM_OBJECT},
    {"requeue_scan", PARAM_OBJECT},
    {"held_cursor", PARAM_INT, .max = MAX_COUNT},
    {"soonest_deadline", PARAM_INT, .max = MAX_TIME},
    {"cast_at", PARAM_INT, .max = MAX_TIME},
    {0},
};

static const param_t run_fields[] = {
    {"name", PARAM_INT, .required = true, .max = MAX_COUNT},
    {"bits", PARAM_INT, .required = true, .max = 28},
    {"entries", PARAM_INT, .required = true, .max = 3 * MAX_ROWS},
    {0},
};

static const param_t walk_fields[] = {
    {"first", PARAM_INT, .required = true, .max = MAX_SHARDS},
    {"count", PARAM_INT, .required = true, .max = MAX_SHARDS},
    {"step", PARAM_INT, .required = true, .max = MAX_ROWS},
    {"depth", PARAM_INT, .max = SHARD_ROWS},
    {0},
};

static const param_t scaling_fields[] = {
    {"design", PARAM_STRING, .required = true},
    {"salt", PARAM_STRING, .required = true},
    {"size", PARAM_INT, .required = true, .min = 2, .max = 10},
    {"planned", PARAM_INT, .required = true, .max = MAX_COUNT},
    {"tests", PARAM_INT, .required = true, .max = MAX_QUESTIONS},
    {"pass", PARAM_REAL, .required = true, .max = 1},
    {"check_every", PARAM_INT, .required = true, .min = 1, .max = MAX_COUNT},
    {"adaptive", PARAM_FLAG, .required = true},
    {"flip", PARAM_FLAG, .required = true},
    {"quality", PARAM_STRING},
    {0},
};

static const param_t goal_fields[] = {
    {"kind", PARAM_STRING, .required = true, .choices = "accuracy|recall"},
    {"wanted", PARAM_REAL, .required = true, .max = 1},
    {"phase", PARAM_STRING, .required = true, .choices = "learning|auditing|met"},
    {"epoch", PARAM_INT, .max = MAX_COUNT},
    {"changes", PARAM_INT, .max = MAX_COUNT},
    {"news", PARAM_INT, .max = MAX_COUNT},
    {"cursor", PARAM_INT, .max = MAX_COUNT},
    {"served", PARAM_INT, .max = MAX_COUNT},
    {"note", PARAM_STRING},
    {0},
};

/* Fields that the table does not name pass. */
static int check_fields(const param_t *fields, const json_t *object, err_t *err)
{
    json_auto_t *named = params_pick(fields, object);
    for (const param_t *field = fields; field->name; field++)
        if (json_is_null(json_object_get(named, field->name)))
            return err_set(err, ERR_INPUT, "%s is null", field->name);
    return params_check((const param_t *[]){fields, NULL}, named, err);
}

/* Lua writes an empty list as an object. */
static int check_runs(const json_t *runs, err_t *err)
{
    bool is_empty = json_is_object(runs) && json_object_size(runs) == 0;
    if (!is_empty && (!json_is_array(runs) || json_array_size(runs) > MAX_RUNS))
        return err_set(err, ERR_INPUT, "runs must be a list of at most %d", MAX_RUNS);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (check_fields(run_fields, run, err) < 0)
            return -1;
        if ((int64_t)1 << params_int(run, "bits") > params_int(run, "entries"))
            return err_set(err, ERR_INPUT, "a run has more buckets than entries");
    }
    return 0;
}

static bool is_consistent(const json_t *record)
{
    const json_t *walk = json_object_get(record, "unranked");
    const json_t *scaling = json_object_get(record, "scaling");
    int64_t shards = params_int(record, "shards"), items = params_int(record, "items");
    bool is_scaling = strcmp(params_string(record, "task"), "scaling") == 0;
    int64_t rows = items + params_int(record, "removed");
    /* A backup waits for an edit to end. */
    return !json_object_get(record, "edit") && shards <= rows && rows <= shards * SHARD_ROWS &&
           params_int(record, "groups") <= items && params_int(record, "labeled") <= items &&
           params_int(walk, "first") + params_int(walk, "count") <= shards &&
           (params_int(walk, "count") == 0 || json_object_get(walk, "depth")) &&
           params_int(record, "last_round") <= params_int(record, "rounds") &&
           is_scaling == (scaling != NULL) &&
           is_scaling == (json_object_get(record, "reserved") != NULL) &&
           params_int(scaling, "tests") <= params_int(record, "reserved");
}

static int check_contents(const json_t *record, err_t *err)
{
    const json_t *scaling = json_object_get(record, "scaling");
    const json_t *goal = json_object_get(record, "goal");
    if (check_fields(record_fields, record, err) < 0 ||
        (goal && check_fields(goal_fields, goal, err) < 0) ||
        check_runs(json_object_get(record, "runs"), err) < 0 ||
        check_fields(walk_fields, json_object_get(record, "unranked"), err) < 0 ||
        (scaling && check_fields(scaling_fields, scaling, err) < 0))
        return -1;
    return is_consistent(record) ? 0 : err_set(err, ERR_INPUT, "the counts contradict each other");
}

int record_check(GBytes *text, err_t *err)
{
    size_t size;
    const char *bytes = g_bytes_get_data(text, &size);
    if (size > MAX_BYTES)
        return err_set(err, ERR_INPUT, "the backup is damaged: its record has over %d KB",
                       MAX_BYTES >> 10);
    json_auto_t *record = json_loadb(bytes, size, JSON_REJECT_DUPLICATES, NULL);
    double format = params_real(record, "format");
    if (format != FORMAT && format != EXTENDED_FORMAT && format != EDITED_FORMAT)
        return err_set(err, ERR_INPUT,
                       "the backup is not in store format %d, which this cartal reads", FORMAT);
    if (check_contents(record, err) == 0)
        return 0;
    err->code = ERR_INPUT;
    return err_prefix(err, "the backup is damaged: in its record");
}
