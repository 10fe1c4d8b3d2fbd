/* The parts that judge a log, on made-up files. */
#include "cartography/base/rng.h"
#include "sampler/server/data/checksums.h"
#include "sampler/server/data/rotation.h"
#include "sampler/server/data/transactions.h"
#include "tests/support/test.h"

#include <stdio.h>

static void write_bytes(const char *path, const void *bytes, size_t size)
{
    remove(path);
    ck_assert(g_file_set_contents_full(path, bytes, (gssize)size, 0, 0600, NULL));
}

/* As a stack does: in uneven steps, and with restarts. */
static void record_in_steps(rng_t *rng, size_t size)
{
    for (size_t covered = 0; covered < size;) {
        OWNED(checksums) *record = checksums_open("record", "log", covered);
        for (int step = 0; step < 5; step++) {
            covered += 1 + rng_below(rng, 1u << rng_below(rng, 18));
            covered = MIN(covered, size);
            checksums_extend(record, covered);
        }
    }
}

PROPERTY_TEST(any_burst_of_7_kib_is_noticed_and_mended, 25)
{
    rng_t rng = rng_seeded((uint64_t)seed, "burst");
    size_t size = 1 + rng_below(&rng, 600000), start = rng_below(&rng, size);
    size_t end = start + 1 + rng_below(&rng, 7 << 10);
    g_autofree uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)rng_below(&rng, 256);
    write_bytes("log", bytes, size);
    record_in_steps(&rng, size);

    g_autofree uint8_t *damaged = g_memdup2(bytes, size);
    for (size_t i = start; i < MIN(end, size); i++)
        damaged[i] ^= (uint8_t)(1 + rng_below(&rng, 255));
    write_bytes("log", damaged, size);
    OWNED(remains) *remains = remains_read("record", "log");
    ck_assert_uint_eq(remains->was.length, size);
    ck_assert_uint_eq(remains->was.sound, start / 1024 * 1024);
    ck_assert_uint_eq(remains->holes->len, 0);
    ck_assert_mem_eq(remains->bytes, bytes, size);
}

TEST(every_start_of_a_transaction_is_unfinished_and_a_grown_length_is_not)
{
    char text[] =
        "*1\r\n$5\r\nMULTI\r\n*2\r\n$3\r\nDEL\r\n$10\r\n0123456789\r\n*1\r\n$4\r\nEXEC\r\n";
    const uint8_t *bytes = (uint8_t *)text;
    size_t size = strlen(text), end = 0;
    for (size_t cut = 0; cut < size; cut++)
        ck_assert_msg(transaction_is_unfinished(bytes, cut), "cut at %zu", cut);
    ck_assert(transaction_read(bytes, size, &end) == TRANSACTION_WHOLE && end == size);
    strstr(text, "$10")[1] = '9';
    ck_assert(!transaction_is_unfinished(bytes, size));
}

static int shelve(rotation_t *rotation, const backup_file_t *file)
{
    g_autofree char *draft = shelf_draft_path(".", file->project);
    g_autofree char *folder = g_path_get_dirname(draft);
    g_autofree char *bytes = g_malloc0(file->size);
    g_mkdir_with_parents(folder, 0700);
    write_bytes(draft, bytes, file->size);
    return rotation_add(rotation, file, &(err_t){0});
}

PROPERTY_TEST(backups_keep_to_their_size_and_each_project_keeps_its_newest, 10)
{
    rng_t rng = rng_seeded((uint64_t)seed, "rotation");
    char *projects[] = {"a", "b.c", "d-e"};
    backup_file_t newest[3] = {0};
    uint64_t size = 500u << seed / 2;
    OWNED(rotation) *rotation = rotation_new(".", size);
    for (int64_t time = 1; time < 60; time++) {
        size_t p = rng_below(&rng, 3);
        backup_file_t file = {
            .project = projects[p], .time = time, .size = 1 + rng_below(&rng, 400)};
        bool fits = file.size + newest[(p + 1) % 3].size + newest[(p + 2) % 3].size <= size;
        ck_assert_int_eq(shelve(rotation, &file), fits ? 0 : -1);
        newest[p] = fits ? file : newest[p];

        g_autoptr(GPtrArray) files = shelf_list(".");
        uint64_t used = 0;
        for (unsigned i = 0; i < files->len; i++)
            used += ((backup_file_t *)files->pdata[i])->size;
        ck_assert(used <= size && files->len <= 3 * 8);
        OWNED(rotation) *reread = rotation_new(".", size);
        for (p = 0; p < 3; p++)
            ck_assert(!newest[p].size ||
                      rotation_newest(reread, projects[p])->time == newest[p].time);
    }
}

TEST(a_backup_that_was_begun_before_an_erasure_is_never_shelved)
{
    OWNED(rotation) *rotation = rotation_new(".", 1000);
    backup_file_t file = {.project = "p", .time = 1, .size = 5};
    ck_assert_int_eq(shelve(rotation, &file), 0);
    write_file(test_keep(shelf_draft_path(".", "p")), "stale");
    err_t err;
    ck_assert_int_eq(shelf_forget(".", "p", &err), 0);
    ck_assert(rotation_add(rotation, &file, &err) < 0 && err.code == ERR_CANCELED);
    g_autoptr(GPtrArray) files = shelf_list(".");
    ck_assert_uint_eq(files->len, 0);
}
