#include "sampler/scheduler/rounds/round_run.h"

#include "proto/log.h"
#include "sampler/scheduler/rounds/checkpoints.h"
#include "sampler/store/rounds.h"

#include <math.h>

#define SHORTLIST_EXCESS \
    "the shortlist is too large, so ask for fewer items or use --strategy margin"

/* What the steps of a round pass on. */
typedef struct {
    fitting_t fitting;
    quota_t quota;
    candidates_t *candidates;
    ranking_t *ranking;
    gauge_t last_gauge;
    json_t *seconds; /* by step */
} round_t;

round_run_t *round_run_new(scheduler_t *scheduler, json_t *claim)
{
    round_run_t *self = g_atomic_rc_box_new0(round_run_t);
    self->scheduler = scheduler;
    self->claim = json_incref(claim);
    self->project = params_string(claim, "project");
    self->started_at = g_get_monotonic_time();
    self->stage = g_strdup("starting");
    g_mutex_init(&self->lock);
    return self;
}

round_run_t *round_run_ref(round_run_t *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear_run(void *data)
{
    round_run_t *self = data;
    json_decref(self->claim);
    g_free(self->stage);
    g_mutex_clear(&self->lock);
}

void round_run_destroy(round_run_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear_run);
}

json_t *round_run_claim(const round_run_t *self)
{
    return json_pack("{s:s, s:I, s:I, s:s}", "uid", params_string(self->claim, "uid"), "round",
                     params_int(self->claim, "round"), "attempt",
                     params_int(self->claim, "attempt"), "server", g_get_host_name());
}

json_t *round_run_progress(round_run_t *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return json_pack("{s:s, s:I, s:I}", "stage", self->stage, "done", (json_int_t)self->done,
                     "total", (json_int_t)self->total);
}

static void note_progress(void *context, const char *stage, size_t done, size_t total)
{
    round_run_t *self = context;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_free(self->stage);
    self->stage = g_strdup(stage);
    self->done = done;
    self->total = total;
}

static int find_eligible(fitting_t *fitting, err_t *err)
{
    pool_notes_t *notes = fitting->notes;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notes->lock);
    if (eligibility_update(&notes->eligibility, scheduler_store(fitting->scheduler),
                           fitting->project, fitting->pool.n_shards,
                           json_object_get(fitting->options, "where"), fitting->progress, err) < 0)
        return -1;
    fitting->frames[FRAME_ELIGIBLE] = eligibility_bits(notes->eligibility, fitting->labels);
    return 0;
}

static int prepare(round_t *round, err_t *err)
{
    fitting_t *fitting = &round->fitting;
    if (params_check(round_option_tables, fitting->options, err) < 0 ||
        fitting_open(fitting, err) < 0)
        return -1;
    if (fitting->pool.n_shards == 0)
        return err_set(err, ERR_CONFLICT, "project '%s' has no items: import some first",
                       fitting->project);
    return fitting_open_learner(fitting, err) < 0 || find_eligible(fitting, err) < 0 ||
                   fitting_choose_features(fitting, err) < 0
               ? -1
               : fitting_prepare(fitting, err);
}

static int fit(round_t *round, err_t *err)
{
    if (checkpoint_plan(&round->fitting, &round->last_gauge, err) < 0 ||
        fitting_fit(&round->fitting, err) < 0)
        return -1;
    const json_t *result = message_result(round->fitting.fitted);
    round->quota =
        (quota_t){(size_t)params_int(result, "ranked"), (size_t)params_int(result, "expanded"),
                  (size_t)params_int(result, "drawn"), (size_t)params_int(result, "sampled"),
                  (size_t)params_int(result, "watched")};
    return 0;
}

static int add_candidates(void *context, const message_t *reply, const GArray *units G_GNUC_UNUSED,
                          err_t *err)
{
    round_t *round = context;
    candidates_t *part = UNPACKED(candidates, reply->frames, 0, err);
    if (!part)
        return -1;
    candidates_absorb(&round->candidates, part, &round->quota);
    return 0;
}

static int scan(round_t *round, err_t *err)
{
    g_auto(job_request_t) request = fitting_request(&round->fitting, "scan");
    for (size_t unused = FRAME_TEXTS; unused <= FRAME_VECTORS; unused++) {
        g_bytes_unref(request.inputs->pdata[unused]);
        request.inputs->pdata[unused] = g_bytes_new(NULL, 0);
    }
    spread_t spread = {.stage = "scoring the pool", .collect = add_candidates, .context = round};
    return fitting_spread(&round->fitting, &request, 0, spread, err);
}

static GBytes *candidate_texts(const round_t *round, err_t *err)
{
    size_t n = round->candidates->head->rows->n;
    g_autofree uint32_t *rows = g_new(uint32_t, n + 1);
    for (size_t i = 0; i < n; i++)
        rows[i] = round->candidates->ranked[i].row;
    OWNED(shard) *items = store_read_rows(scheduler_store(round->fitting.scheduler),
                                          round->fitting.project, rows, n, false, err);
    return items ? PACKED(strings_pack, items->texts) : NULL;
}

/* The store trusts these rows, and a worker may be anybody's code. */
static int check_picks(const ranking_t *ranking, GBytes *eligible, err_t *err)
{
    size_t size;
    const uint8_t *bits = g_bytes_get_data(eligible, &size);
    for (size_t i = 0; i < ranking->n; i++) {
        uint32_t row = ranking->picks[i].row;
        if (row / 8 >= size || !(bits[row / 8] >> row % 8 & 1) ||
            !isfinite(ranking->picks[i].score))
            return err_set(err, ERR_INPUT, "a worker picked row %u, which it may not", row);
    }
    return 0;
}

static int choose(round_t *round, err_t *err)
{
    fitting_t *fitting = &round->fitting;
    progress_report(fitting->progress, "choosing", 0, 0);
    fitting->frames[FRAME_CANDIDATES] = PACKED(candidates_pack, round->candidates);
    if (fitting->learner && fitting->learner->reads_texts &&
        !(fitting->frames[FRAME_CANDIDATE_TEXTS] = candidate_texts(round, err)))
        return -1;
    OWNED(message) *reply = fitting_run(fitting, "select", select_job_with, err);
    round->ranking = reply ? UNPACKED(ranking, reply->frames, 0, err) : NULL;
    return round->ranking ? check_picks(round->ranking, fitting->frames[FRAME_ELIGIBLE], err) : -1;
}

static GBytes *ranked_groups(const round_t *round)
{
    pool_notes_t *notes = round->fitting.notes;
    size_t n = round->ranking->n;
    uint32_t *groups = g_new(uint32_t, n);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notes->lock);
    for (size_t i = 0; i < n; i++)
        groups[i] = eligibility_group(notes->eligibility, round->ranking->picks[i].row);
    return g_bytes_new_take(groups, n * sizeof *groups);
}

static json_t *describe_outcome(const round_t *round)
{
    const fitting_t *fitting = &round->fitting;
    const ranking_t *ranking = round->ranking;
    g_autofree char *options = json_dumps(fitting->options, JSON_COMPACT);
    json_t *outcome =
        json_pack("{s:s, s:s?, s:I, s:I, s:I, s:b, s:O}", "options", options, "strategy",
                  params_string(message_result(fitting->fitted), "strategy"), "picked",
                  (json_int_t)ranking->batch, "ranked", (json_int_t)ranking->n, "eligible",
                  (json_int_t)round->candidates->eligible, "exhausted",
                  round->candidates->eligible == 0, "seconds", round->seconds);
    json_object_set_new(outcome, "fallback", json_string(ranking->fallback));
    json_object_set_new(outcome, "note",
                        fitting->note && ranking->note
                            ? json_sprintf("%s; %s", fitting->note, ranking->note)
                            : json_string(fitting->note ? fitting->note : ranking->note));
    const char *features = !fitting->vectors ? "ngrams" : fitting->sparse ? "both" : "vectors";
    json_object_update_new(outcome, json_pack("{s:s, s:s, s:I}", "features", features, "task",
                                              fitting->labels->task, "labeled",
                                              (json_int_t)fitting->labels->n));
    return outcome;
}

static int publish(round_run_t *self, round_t *round, err_t *err)
{
    fitting_t *fitting = &round->fitting;
    if (checkpoint_add(fitting, params_int(self->claim, "round"), &round->last_gauge,
                       &round->ranking->gauge, err) < 0)
        return -1;
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, ranked_groups(round));
    g_ptr_array_add(blobs,
                    g_bytes_new(round->ranking->picks, round->ranking->batch * sizeof(pick_t)));
    g_ptr_array_add(blobs, g_bytes_ref(fitting->fitted->frames->pdata[1]));
    g_ptr_array_add(blobs, PACKED(labels_pack, fitting->labels));
    bool stored = g_strcmp0(params_string(self->claim, "space"), fitting->space_name) == 0;
    if (!stored)
        g_ptr_array_add(blobs, g_bytes_ref(fitting->frames[FRAME_SPACE]));
    json_auto_t *args = round_run_claim(self);
    json_object_set_new(args, "outcome", describe_outcome(round));
    json_object_set_new(args, "space", json_string(fitting->space_name));
    OWNED(store_reply) *reply =
        store_wait(scheduler_store(self->scheduler),
                   &(store_call_t){"round_publish", self->project, args, blobs}, err);
    if (!reply)
        return -1;
    pool_notes_t *notes = fitting->notes;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notes->fit_lock);
    g_bytes_unref(notes->fit);
    notes->fit = g_bytes_ref(fitting->frames[FRAME_FIT]);
    notes->fit_round = params_int(self->claim, "round");
    return 0;
}

static double seconds_since(int64_t time)
{
    return round((double)(g_get_monotonic_time() - time) / 100) / 1e4;
}

static int run_steps(round_run_t *self, round_t *round, err_t *err)
{
    static const struct {
        const char *name;
        int (*run)(round_t *round, err_t *err);
        const char *excess; /* what a limit means here */
    } steps[] = {
        {"prepare", prepare, "the labels are past a limit"},
        {"fit", fit, "the labels or their model are too large for a worker"},
        {"scan", scan, SHORTLIST_EXCESS},
        {"select", choose, SHORTLIST_EXCESS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        int64_t started = g_get_monotonic_time();
        if (steps[i].run(round, err) < 0)
            return err->code == ERR_LIMIT ? err_prefix(err, "%s", steps[i].excess) : -1;
        json_object_set_new(round->seconds, steps[i].name, json_real(seconds_since(started)));
    }
    json_object_set_new(round->seconds, "total", json_real(seconds_since(self->started_at)));
    return publish(self, round, err);
}

/* If the store cannot be told, the claim runs out and the round is tried again. */
static void give_up(round_run_t *self, const err_t *failure)
{
    bool interrupted = g_atomic_int_get(&self->interrupted);
    bool again = interrupted || failure->code == ERR_UNAVAILABLE;
    json_t *args = round_run_claim(self);
    if (!interrupted)
        json_object_set_new(args, "error", message_error_json(failure));
    json_decref(store_ask(scheduler_store(self->scheduler), again ? "round_release" : "round_fail",
                          self->project, args, &(err_t){0}));
    /* The message may quote a label, so only its code is logged. */
    log_event(LOG_LEVEL_WARNING, again ? "round_requeued" : "round_failed", "{s:s, s:I, s:s}",
              "project", self->project, "round", params_int(self->claim, "round"), "code",
              err_code_name(failure->code));
}

void round_run_execute(round_run_t *self)
{
    json_auto_t *options = json_loads(params_string(self->claim, "options"), 0, NULL);
    json_auto_t *seconds = json_object();
    progress_t progress = {note_progress, self};
    round_t round = {{self->scheduler, self->project, options, &progress, &self->canceled},
                     .seconds = seconds};
    err_t err;
    self->published = run_steps(self, &round, &err) == 0;
    if (self->published)
        log_event(LOG_LEVEL_INFO, "round_done", "{s:s, s:I, s:f}", "project", self->project,
                  "round", params_int(self->claim, "round"), "seconds",
                  seconds_since(self->started_at));
    else
        give_up(self, &err);
    fitting_clear(&round.fitting);
    candidates_destroy(&round.candidates);
    ranking_destroy(&round.ranking);
    gauge_clear(&round.last_gauge);
}
