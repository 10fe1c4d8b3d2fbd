#include "sampler/scheduler/training/scouting.h"

#include "cartography/round/spec.h"
#include "proto/params.h"
#include "workers/jobs/round_frames.h"

typedef struct {
    const scout_t *scout;
    question_t question;
    finds_t *found;
} gathering_t;

static int add_finds(void *context, const message_t *reply, const GArray *units G_GNUC_UNUSED,
                     err_t *err)
{
    gathering_t *self = context;
    OWNED(finds) *part = UNPACKED(finds, reply->frames, 0, err);
    if (!part || finds_check(part, self->scout, &self->question, err) < 0)
        return -1;
    finds_absorb(&self->found, g_steal_pointer(&part), self->scout);
    return 0;
}

static finds_t *run_scout(void *context, const scout_t *scout, err_t *err)
{
    const scouting_t *self = context;
    const pool_view_t *view = self->view;
    g_auto(job_request_t) request = pool_view_request(view, "scout");
    json_object_del(request.params, "vectors");
    json_object_set_new(request.params, "sparse", json_integer(SPARSE_NGRAMS));
    json_object_set_new(request.params, "options",
                        self->options ? params_pick(round_params, self->options) : json_object());
    bool reads_terms = scout->student || scout->fit;
    g_ptr_array_add(request.inputs, PACKED(scout_pack, scout));
    g_ptr_array_add(request.inputs,
                    reads_terms ? PACKED(space_pack, view->ngrams) : g_bytes_new(NULL, 0));
    g_ptr_array_add(request.inputs, g_bytes_ref(self->eligible));
    gathering_t gathering = {.scout = scout,
                             .question = {.n_rows = view->pool.n_shards * SHARD_ROWS,
                                          .eligible = g_bytes_get_data(self->eligible, NULL)}};
    spread_t spread = {.stage = "scoring the pool", .collect = add_finds, .context = &gathering};
    if (pool_view_spread(view, &request, 0, spread, err) < 0 ||
        finds_check(gathering.found, scout, &gathering.question, err) < 0)
        finds_destroy(&gathering.found);
    return gathering.found;
}

static strings_t *read_texts(void *context, const uint32_t *rows, size_t n, bool lasts, err_t *err)
{
    const scouting_t *self = context;
    return pool_view_texts(self->view, rows, n, lasts, err);
}

static vectors_t *embed(void *context, const uint32_t *rows, const strings_t *texts, bool lasts,
                        err_t *err)
{
    const scouting_t *self = context;
    return lasts ? pool_view_lasting_vectors(self->view, rows, texts->n, err)
                 : pool_view_vectors(self->view, rows, texts->n, err);
}

partial_pool_t scouting_pool(scouting_t *self)
{
    return (partial_pool_t){.space = self->view->space,
                            .ngrams = self->view->ngrams,
                            .scout = run_scout,
                            .texts = read_texts,
                            .vectors = embed,
                            .context = self};
}
