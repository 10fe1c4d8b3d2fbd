/* Runs a tournament's trials on this machine's cores, or as jobs of a service. */
#include "cartography/base/parallel.h"
#include "sampler/local/compare/tournament.h"
#include "workers/models/learners.h"

#include <malloc.h>
#include <stdatomic.h>

enum {
    JOBS_AT_ONCE = 32,
    KEPT_HEAP_BYTES = 32 << 20,
};

typedef struct {
    tournament_t *tournament;
    const tournament_request_t *request;
    const learner_t *learner;
    GPtrArray *frames; /* the testbed, where trials run as jobs */
    atomic_size_t done;
    atomic_bool failed;
    err_t *err; /* written by whichever trial fails first */
} runner_t;

static json_t *job_params(const tournament_t *tournament, size_t trial, const trial_plan_t *plan)
{
    json_t *round = json_copy(tournament_entrant(tournament, trial / tournament->n_seeds)->options);
    json_object_set_new(round, "seed", json_integer(plan->spec.seed));
    const char *learner = params_string(tournament->options, "learner");
    g_autofree char *absolute = learner ? learner_absolute_name(learner) : NULL;
    return json_pack("{s:s, s:{s:o, s:o, s:I, s:s*}}", "kind", "simulate", "params", "protocol",
                     params_pick(protocol_params, tournament->options), "round", round, "seed",
                     (json_int_t)plan->seed, "learner", absolute);
}

static trial_t *run_as_job(const runner_t *self, size_t trial, const trial_plan_t *plan, err_t *err)
{
    OWNED(client) *client = self->request->connect(self->request->context, err);
    if (!client)
        return NULL;
    OWNED(message) *reply = client_request(
        client, "job_run", job_params(self->tournament, trial, plan), self->frames, NULL, err);
    if (!reply)
        return NULL;
    unpack_t in = frames_unpack(reply->frames, 0);
    OWNED(trial) *result = trial_unpack(&in, plan);
    return unpack_finish(&in, "trial", err) < 0 ? NULL : g_steal_pointer(&result);
}

static void run_trial(runner_t *self, size_t trial)
{
    tournament_t *tournament = self->tournament;
    const entrant_t *entrant = tournament_entrant(tournament, trial / tournament->n_seeds);
    trial_plan_t plan = tournament_plan(tournament, trial);
    plan.learner = self->learner;
    err_t err = {0};
    if (self->failed)
        return;
    if (entrant->replayed) {
        const GArray *picks = entrant->replayed->pdata[trial % tournament->n_seeds];
        const uint32_t *rows = (const uint32_t *)picks->data;
        tournament->trials[trial] =
            trial_replay(&plan, rows, trial_length(&plan, rows, picks->len), &err);
    } else {
        tournament->trials[trial] =
            self->frames ? run_as_job(self, trial, &plan, &err) : trial_run(&plan, &err);
    }
    if (!tournament->trials[trial] && !atomic_exchange(&self->failed, true)) {
        *self->err = err;
        err_prefix(self->err, "%s", entrant->name);
    }
    self->done++;
}

static void report(const runner_t *self)
{
    progress_report(self->tournament->progress, "simulating", self->done,
                    tournament_size(self->tournament));
}

static void run_on_lane(void *runner, size_t trial, unsigned lane)
{
    if (lane == 0)
        report(runner);
    run_trial(runner, trial);
}

static int run_here(runner_t *self)
{
    const char *name = params_string(self->tournament->options, "learner");
    OWNED(learner) *learner = learner_open(name, NULL, self->err);
    if (!learner)
        return -1;
    self->learner = learner;
    /* Each round frees what the next needs again, and fresh pages cost a fifth of the time. */
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * KEPT_HEAP_BYTES);
    parallel_for(tournament_size(self->tournament), run_on_lane, self);
    return self->failed ? -1 : 0;
}

static void run_on_thread(void *trial_from_1, void *runner)
{
    run_trial(runner, GPOINTER_TO_SIZE(trial_from_1) - 1);
}

static int run_on_workers(runner_t *self)
{
    g_autoptr(GPtrArray) frames = frames_new();
    g_ptr_array_add(frames, PACKED(testbed_pack, self->tournament->testbed));
    if (frames_check(frames, self->err) < 0)
        return err_prefix(self->err, "the data is too large for --server");
    self->frames = frames;

    GThreadPool *callers = g_thread_pool_new(run_on_thread, self, JOBS_AT_ONCE, FALSE, NULL);
    for (size_t trial = 0; trial < tournament_size(self->tournament); trial++)
        g_thread_pool_push(callers, GSIZE_TO_POINTER(trial + 1), NULL);
    for (; self->done < tournament_size(self->tournament) && !self->failed; g_usleep(50000))
        report(self);
    g_thread_pool_free(callers, TRUE, TRUE);
    return self->failed ? -1 : 0;
}

int tournament_run(tournament_t *self, const tournament_request_t *request, err_t *err)
{
    self->trials = g_new0(trial_t *, tournament_size(self));
    runner_t runner = {.tournament = self, .request = request, .err = err};
    return request->connect ? run_on_workers(&runner) : run_here(&runner);
}
