/* A worker whose reply is well formed, and disagrees with its job in one frame. */
#include "cartography/model/labeler.h"
#include "proto/params.h"
#include "tests/support/rounds.h"

static void put_frame(GPtrArray *frames, unsigned index, GBytes *bytes)
{
    g_bytes_unref(frames->pdata[index]);
    frames->pdata[index] = bytes;
}

static void fit_another_task(GPtrArray *frames)
{
    OWNED(fit) *fit = UNPACKED(fit, frames, 0, &(err_t){0});
    fit->task = TASK_MULTILABEL;
    put_frame(frames, 0, PACKED(fit_pack, fit));
}

static void map_fewer_items(GPtrArray *frames)
{
    OWNED(data_map) *map = UNPACKED(data_map, frames, 1, &(err_t){0});
    map->n--;
    put_frame(frames, 1, PACKED(data_map_pack, map));
}

static void find_wider_rows(GPtrArray *frames)
{
    OWNED(candidates) *found = UNPACKED(candidates, frames, 0, &(err_t){0});
    size_t n = found->head->rows->n;
    g_autofree float *zeros = g_new0(float, n * 64);
    rows_destroy(&found->head->rows);
    found->head->rows = rows_from_dense(zeros, n, 64);
    put_frame(frames, 0, PACKED(candidates_pack, found));
}

static void find_a_row_outside(GPtrArray *frames)
{
    OWNED(candidates) *found = UNPACKED(candidates, frames, 0, &(err_t){0});
    found->ranked[0].row = 1u << 30;
    put_frame(frames, 0, PACKED(candidates_pack, found));
}

static void pick_a_row_twice(GPtrArray *frames)
{
    OWNED(ranking) *ranking = UNPACKED(ranking, frames, 0, &(err_t){0});
    ranking->picks[1].row = ranking->picks[0].row;
    put_frame(frames, 0, PACKED(ranking_pack, ranking));
}

static void train_other_classes(GPtrArray *frames)
{
    put_frame(frames, 0, PACKED(labeler_pack, &((labeler_t){.width = 7})));
}

static void doubt_fewer_rows(GPtrArray *frames)
{
    put_frame(frames, 1, g_bytes_new_from_bytes(frames->pdata[1], 0, sizeof(float)));
}

static const struct {
    const char *kind;
    void (*change)(GPtrArray *frames);
} lies[] = {
    {"train", train_other_classes}, {"train", doubt_fewer_rows}, {"fit", fit_another_task},
    {"fit", map_fewer_items},       {"scan", find_wider_rows},   {"scan", find_a_row_outside},
    {"select", pick_a_row_twice},
};

TEST(each_lie_fails_its_round_and_nothing_else)
{
    stack_start("--workers 0");
    import_corpus(300);
    OWNED(puppet) *liar = puppet_new("liar");
    for (int i = 0; i < (int)G_N_ELEMENTS(lies); i++) {
        /* A goal has each round train the project's model, and asks for one. */
        stack_call("project_set", "{'project': 'p', 'goal': 'accuracy=1', 'seed': %d}", i);
        puppet_work_until(liar, lies[i].kind);
        puppet_work(liar);
        lies[i].change(liar->done->frames);
        puppet_poll(liar);
        wait_for(round_is(i + 1, "failed"));
        ck_assert_str_eq(params_string(round_field(i + 1, "error"), "code"), "input");
    }
    stack_call("round_start", "{'project': 'p'}");
    puppet_work_until(liar, "select");
    puppet_work(liar);
    puppet_poll(liar);
    wait_for(round_is((int)G_N_ELEMENTS(lies) + 1, "done"));
}

TEST(a_round_that_was_canceled_writes_no_checkpoint)
{
    stack_start("--workers 0");
    import_corpus(50);
    run_ok(ROUND "--no-wait");
    OWNED(puppet) *late = puppet_new("late");
    puppet_work_until(late, "select");
    puppet_work(late);
    stack_call("round_cancel", "{'project': 'p'}");
    puppet_poll(late);
    wait_for(strstr(read_file("stack.log"), "round_failed"));
    ck_assert_ptr_null(json_object_get(stack_call("status", "{'project': 'p'}"), "learning"));
}
