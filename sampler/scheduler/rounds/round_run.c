#include "sampler/scheduler/rounds/round_run.h"

#include "proto/log.h"
#include "sampler/scheduler/goals/pursuit.h"
#include "sampler/scheduler/rounds/checkpoints.h"
#include "sampler/scheduler/rounds/doubts.h"
#include "sampler/scheduler/rounds/label_memory.h"
#include "sampler/scheduler/rounds/likeliest.h"
#include "sampler/scheduler/rounds/record.h"
#include "sampler/scheduler/training/round_model.h"

#include <math.h>

#define SHORTLIST_EXCESS \
    "the shortlist is too large, so ask for fewer items or use --strategy margin"

enum {
    MOST_MAP_BYTES = 56 << 10 /* about 2,000 labels */
};

/* What the steps of a round pass on. */
typedef struct {
    round_run_t *run;
    errand_t errand;
    pursuit_t *pursuit;
    fitting_t *fitting;
    checkpoint_t checkpoint;
    picking_t *picking;
    project_model_t *model; /* or NULL */
    bool is_reranked;       /* by the doubts about suggestions */
    json_t *seconds;        /* by step */
} round_t;

round_run_t *round_run_new(workshop_t *workshop, void *owner, json_t *claim)
{
    round_run_t *self = g_atomic_rc_box_new0(round_run_t);
    self->workshop = workshop;
    self->owner = owner;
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

static int prepare(round_t *round, err_t *err)
{
    const errand_t *errand = &round->errand;
    json_auto_t *options = json_loads(params_string(round->run->claim, "options"), 0, NULL);
    if (!(round->pursuit = pursuit_read(errand, err)))
        return -1;
    labels_t *labels = label_memory_read(errand, err);
    if (!labels)
        return -1;
    pursuit_steer(round->pursuit, labels, options);
    round->fitting = fitting_new(errand, options, labels, true, err);
    if (!round->fitting || checkpoint_read(round->fitting, &round->checkpoint, err) < 0)
        return -1;
    pursuit_check_target(round->pursuit, round->fitting, options);
    round->picking = picking_new(round->fitting, round->checkpoint.is_due, err);
    return round->picking ? 0 : -1;
}

static int fit(round_t *round, err_t *err)
{
    const fitting_t *fitting = round->fitting;
    if (pursuit_judge(round->pursuit, fitting, err) < 0)
        return -1;
    /* During an audit few picks are served, and its verdict should not wait for a model. */
    bool is_auditing = round->pursuit->phase == PHASE_AUDITING;
    if (!is_auditing && (fitting->is_guided || fitting->suggestions) &&
        !(round->model = project_model_of(fitting, TRAIN_ON_WORKER, err)))
        return -1;
    const project_model_t *guide = fitting->is_guided ? round->model : NULL;
    json_auto_t *claim = round_run_claim(round->run);
    if (pursuit_plan(round->pursuit, fitting, guide, claim, err) < 0)
        return -1;
    g_autoptr(GBytes) frame = guide ? project_model_frame(guide) : NULL;
    return picking_fit(round->picking, frame, err);
}

static int scan(round_t *round, err_t *err)
{
    return picking_scan(round->picking, err);
}

static int choose(round_t *round, err_t *err)
{
    if (picking_select(round->picking, err) < 0)
        return -1;
    round->is_reranked = round->model && doubts_apply(round->picking, round->model);
    return round->is_reranked ? doubts_rerank(round->picking, round->model, err) : 0;
}

/* Adds to round_publish's arguments what `next` shows with the picks, and which are random. */
static int describe_picks(const round_t *round, GBytes *groups, json_t *args, err_t *err)
{
    if (round->is_reranked)
        doubts_publish(round->picking, groups, args);
    if (!params_flag(round->run->claim, "likeliest"))
        return 0;
    json_t *likeliest = likeliest_list(round->picking, round->model, groups, err);
    json_object_set_new(args, "likeliest", likeliest);
    return likeliest ? 0 : -1;
}

/* A large map is made again when it is asked for, unless only another learner could. */
static GBytes *map_to_keep(const picking_t *picking, json_t *args)
{
    GBytes *map = picking->fitted->frames->pdata[1];
    if (picking->learner || g_bytes_get_size(map) <= MOST_MAP_BYTES)
        return g_bytes_ref(map);
    json_object_set_new(args, "map_is_left_out", json_true());
    return g_bytes_new(NULL, 0);
}

static int publish(round_t *round, err_t *err)
{
    const fitting_t *fitting = round->fitting;
    const pool_view_t *view = fitting->view;
    picking_t *picking = round->picking;
    const ranking_t *ranking = picking->ranking;
    json_t *outcome = record_describe(picking, err);
    if (!outcome)
        return -1;
    json_object_set(outcome, "seconds", round->seconds);
    json_auto_t *args = round_run_claim(round->run);
    json_object_set_new(args, "outcome", outcome);
    json_object_set_new(args, "space", json_string(view->space_name));
    json_object_set_new(args, "checkpoint",
                        checkpoint_describe(fitting, &round->checkpoint, &ranking->gauge));

    bool has_space = g_strcmp0(params_string(round->run->claim, "space"), view->space_name) == 0;
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, picking_groups(picking));
    g_ptr_array_add(blobs, g_bytes_new(ranking->picks, ranking->batch * sizeof(pick_t)));
    g_ptr_array_add(blobs, map_to_keep(picking, args));
    size_t labels_slot = blobs->len;
    g_ptr_array_add(blobs, NULL);
    g_ptr_array_add(blobs, has_space ? g_bytes_new(NULL, 0) : g_bytes_ref(view->packed_space));
    g_ptr_array_add(blobs, PACKED(gauge_pack, &ranking->gauge));
    pursuit_publish(round->pursuit, args, blobs);
    if (describe_picks(round, blobs->pdata[0], args, err) < 0 ||
        label_memory_publish(fitting, args, blobs, labels_slot, err) < 0)
        return -1;
    OWNED(round_model) *model =
        round_model_new(params_int(args, "round"), fitting, g_steal_pointer(&picking->fit));

    return 0;
}

static double seconds_since(int64_t time)
{
    return round((double)(g_get_monotonic_time() - time) / 100) / 1e4;
}

static int run_steps(round_t *round, err_t *err)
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
    json_object_set_new(round->seconds, "total", json_real(seconds_since(round->run->started_at)));
    return publish(round, err);
}

/* If the store cannot be told, the claim runs out and the round is tried again. */
static void give_up(round_run_t *self, const err_t *failure)
{
    bool interrupted = g_atomic_int_get(&self->interrupted);
    bool again = interrupted || failure->code == ERR_UNAVAILABLE;
    json_t *args = round_run_claim(self);
    if (!interrupted)
        json_object_set_new(args, "error", message_error_json(failure));
    json_decref(store_ask(self->workshop->store, again ? "round_release" : "round_fail",
                          self->project, args, &(err_t){0}));
    /* The message may quote a label, so only its code is logged. */
    log_event(LOG_LEVEL_WARNING, again ? "round_requeued" : "round_failed", "{s:s, s:I, s:s}",
              "project", self->project, "round", params_int(self->claim, "round"), "code",
              err_code_name(failure->code));
}

void round_run_execute(round_run_t *self)
{
    json_auto_t *seconds = json_object();
    progress_t progress = {note_progress, self};
    round_t round = {.run = self,
                     .errand = {.workshop = self->workshop,
                                .project = self->project,
                                .progress = &progress,
                                .canceled = &self->canceled},
                     .seconds = seconds};
    err_t err;
    self->published = run_steps(&round, &err) == 0;
    if (self->published)
        log_event(LOG_LEVEL_INFO, "round_done", "{s:s, s:I, s:f}", "project", self->project,
                  "round", params_int(self->claim, "round"), "seconds",
                  seconds_since(self->started_at));
    else
        give_up(self, &err);
    picking_destroy(&round.picking);
    project_model_destroy(&round.model);
    fitting_destroy(&round.fitting);
    pursuit_destroy(&round.pursuit);
    gauge_clear(&round.checkpoint.gauge);
}
