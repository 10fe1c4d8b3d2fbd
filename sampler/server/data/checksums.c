#include "sampler/server/data/checksums.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    FORMAT = 1,
    BLOCK = 1 << 10,
    COLUMNS = 8,
    BLOCKS = 256,
    STRIPE = BLOCKS * BLOCK,
};

typedef struct {
    uint64_t check; /* of all that follows, seeded with the stripe's index */
    uint32_t format;
    uint32_t filled; /* bytes of the file; only the last stripe has fewer than STRIPE */
    int64_t time;
    uint64_t sums[BLOCKS];
    uint8_t parity[COLUMNS][BLOCK]; /* block i is in column i % COLUMNS */
} stripe_t;

struct checksums {
    int record, file;
    uint64_t index;
    stripe_t stripe;
    uint8_t bytes[STRIPE]; /* the file's, up to stripe.filled */
};

typedef int descriptor_t;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(descriptor_t, close, -1)

static uint64_t size_of(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static uint64_t check_of(const stripe_t *stripe, uint64_t index)
{
    return XXH3_64bits_withSeed(&stripe->format, sizeof *stripe - sizeof stripe->check, index);
}

static bool read_stripe(int record, uint64_t index, stripe_t *stripe)
{
    return pread(record, stripe, sizeof *stripe, (off_t)(index * sizeof *stripe)) ==
               sizeof *stripe &&
           stripe->check == check_of(stripe, index) && stripe->format == FORMAT &&
           stripe->filled <= STRIPE;
}

static size_t block_size(const stripe_t *stripe, size_t block)
{
    return MIN(BLOCK, stripe->filled - block * BLOCK);
}

static bool block_is_sound(const stripe_t *stripe, size_t block, const uint8_t *bytes)
{
    return XXH3_64bits(bytes, block_size(stripe, block)) == stripe->sums[block];
}

static void xor_into(uint8_t *restrict sum, const uint8_t *restrict bytes, size_t size)
{
    size_t i = 0;
    for (; i + 64 <= size; i += 64) /* a fixed count, which the compiler vectorizes */
        for (size_t j = 0; j < 64; j++)
            sum[i + j] ^= bytes[i + j];
    for (; i < size; i++)
        sum[i] ^= bytes[i];
}

/* Leaves zeros for what is not there, and for each block that cannot be read. */
static void read_patiently(int file, uint8_t *bytes, size_t size, uint64_t offset)
{
    if (pread(file, bytes, size, (off_t)offset) == (ssize_t)size)
        return;
    memset(bytes, 0, size);
    for (size_t at = 0; at < size; at += BLOCK)
        if (pread(file, bytes + at, MIN(BLOCK, size - at), (off_t)(offset + at)) == 0)
            return;
}

audit_report_t checksums_audit(const char *record_path, int file)
{
    g_auto(descriptor_t) record = record_path ? open(record_path, O_RDONLY | O_CLOEXEC) : -1;
    g_autofree uint8_t *bytes = g_malloc(STRIPE);
    audit_report_t report = {.exists = record >= 0, .sound = G_MAXUINT64};
    uint64_t record_size = size_of(record);
    stripe_t stripe;
    for (uint64_t index = 0; index * sizeof stripe < record_size; index++) {
        if (!read_stripe(record, index, &stripe)) {
            report.is_flawed = true;
            continue;
        }
        report.length = index * STRIPE + stripe.filled;
        report.covered = report.is_flawed ? report.covered : report.length;
        report.is_uneven = stripe.filled < STRIPE;
        report.time = stripe.time;
        read_patiently(file, bytes, stripe.filled, index * STRIPE);
        for (size_t block = 0; block * BLOCK < stripe.filled; block++)
            if (!block_is_sound(&stripe, block, bytes + block * BLOCK))
                report.sound = MIN(report.sound, index * STRIPE + block * BLOCK);
    }
    report.sound = MIN(report.sound, report.length);
    return report;
}

/* `bytes` are the stripe's. It works where all other blocks of the column are sound. */
static bool mend_block(const stripe_t *stripe, size_t block, uint8_t *bytes)
{
    uint8_t mended[BLOCK];
    memcpy(mended, stripe->parity[block % COLUMNS], BLOCK);
    for (size_t other = block % COLUMNS; other * BLOCK < stripe->filled; other += COLUMNS)
        if (other != block)
            xor_into(mended, bytes + other * BLOCK, block_size(stripe, other));
    if (!block_is_sound(stripe, block, mended))
        return false;
    memcpy(bytes + block * BLOCK, mended, block_size(stripe, block));
    return true;
}

static void add_hole(GArray *holes, byte_range_t hole)
{
    byte_range_t *last = holes->len ? &g_array_index(holes, byte_range_t, holes->len - 1) : NULL;
    if (last && last->end == hole.start)
        last->end = hole.end;
    else
        g_array_append_val(holes, hole);
}

static void mend_stripe(remains_t *self, const stripe_t *stripe, uint64_t start, uint64_t file_size)
{
    for (size_t block = 0; block * BLOCK < stripe->filled; block++) {
        byte_range_t range = {start + block * BLOCK};
        range.end = range.start + block_size(stripe, block);
        if (block_is_sound(stripe, block, self->bytes + range.start))
            continue;
        if (mend_block(stripe, block, self->bytes + start)) {
            self->n_mended += range.end - range.start;
            continue;
        }
        /* What a cut leaves of a block cannot be checked, and there is no reason to doubt it. */
        if (file_size > range.start && file_size < range.end)
            range.start = file_size;
        add_hole(self->holes, range);
    }
}

remains_t *remains_read(const char *record_path, const char *path)
{
    g_auto(descriptor_t) file = open(path, O_RDONLY | O_CLOEXEC);
    g_auto(descriptor_t) record = record_path ? open(record_path, O_RDONLY | O_CLOEXEC) : -1;
    uint64_t file_size = size_of(file);
    remains_t *self = g_new0(remains_t, 1);
    self->was = checksums_audit(record_path, file);
    self->size = MAX(file_size, self->was.length);
    self->bytes = g_malloc0(self->size + 1);
    self->holes = g_array_new(FALSE, FALSE, sizeof(byte_range_t));
    for (uint64_t start = 0; start < self->size; start += STRIPE) {
        read_patiently(file, self->bytes + start, MIN(STRIPE, self->size - start), start);
        stripe_t stripe;
        if (read_stripe(record, start / STRIPE, &stripe) && start + stripe.filled <= self->size)
            mend_stripe(self, &stripe, start, file_size);
    }
    return self;
}

void remains_destroy(remains_t **self_p)
{
    g_autofree remains_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->bytes);
    g_array_unref(self->holes);
}

/* Takes in the file's bytes up to `filled` within the present stripe. */
static bool fill(checksums_t *self, size_t filled)
{
    stripe_t *stripe = &self->stripe;
    size_t from = stripe->filled;
    if (pread(self->file, self->bytes + from, filled - from, (off_t)checksums_covered(self)) !=
        (ssize_t)(filled - from))
        return false;
    stripe->filled = (uint32_t)filled;
    for (size_t block = from / BLOCK; block * BLOCK < filled; block++) {
        const uint8_t *bytes = self->bytes + block * BLOCK;
        size_t size = block_size(stripe, block), old = MAX(from, block * BLOCK) - block * BLOCK;
        stripe->sums[block] = XXH3_64bits(bytes, size);
        xor_into(stripe->parity[block % COLUMNS] + old, bytes + old, size - old);
    }
    return true;
}

static bool write_stripe(checksums_t *self)
{
    stripe_t *stripe = &self->stripe;
    stripe->format = FORMAT;
    stripe->time = g_get_real_time() / G_USEC_PER_SEC;
    stripe->check = check_of(stripe, self->index);
    return pwrite(self->record, stripe, sizeof *stripe, (off_t)(self->index * sizeof *stripe)) ==
           sizeof *stripe;
}

void checksums_extend(checksums_t *self, uint64_t length)
{
    while (checksums_covered(self) < length) {
        if (!fill(self, MIN(STRIPE, length - self->index * STRIPE)))
            return;
        bool written = write_stripe(self);
        if (!written || self->stripe.filled == STRIPE) {
            self->index += written;
            self->stripe = (stripe_t){0};
        }
        if (!written)
            return;
    }
}

checksums_t *checksums_open(const char *record, const char *path, uint64_t covered)
{
    OWNED(checksums) *self = g_malloc(sizeof(checksums_t));
    self->file = open(path, O_RDONLY | O_CLOEXEC);
    self->record = self->file < 0 ? -1 : open(record, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    self->index = covered / STRIPE;
    self->stripe = (stripe_t){0};
    off_t kept = (off_t)((covered + STRIPE - 1) / STRIPE * sizeof(stripe_t));
    if (self->record < 0 || ftruncate(self->record, kept) < 0 || !fill(self, covered % STRIPE))
        return NULL;
    return g_steal_pointer(&self);
}

static void *close_file(void *descriptor)
{
    close(GPOINTER_TO_INT(descriptor));
    return NULL;
}

void checksums_destroy(checksums_t **self_p)
{
    g_autofree checksums_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    /* The last to close a log that was replaced frees its blocks, which would stall every call. */
    struct stat status;
    if (fstat(self->file, &status) == 0 && status.st_nlink == 0)
        g_thread_unref(g_thread_new("closing", close_file, GINT_TO_POINTER(self->file)));
    else
        close(self->file);
    close(self->record);
}

uint64_t checksums_file_size(const checksums_t *self)
{
    return size_of(self->file);
}

uint64_t checksums_covered(const checksums_t *self)
{
    return self->index * STRIPE + self->stripe.filled;
}
