#include "sampler/server/data/inspection.h"

#include "sampler/formats/file.h"
#include "sampler/server/data/checksums.h"
#include "sampler/server/data/shelf.h"
#include "sampler/server/data/transactions.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static char *log_path(const char *home, const log_file_t *file)
{
    return g_build_filename(home, LOG_FOLDER, file->name, NULL);
}

static uint64_t file_size(const char *home, const log_file_t *file)
{
    g_autofree char *path = log_path(home, file);
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static GArray *files_below(const char *home, const char *name)
{
    g_autofree char *folder = g_build_filename(home, name, NULL);
    return log_files_in(folder);
}

/* A first start that was killed may leave the empty base, and an increment with nothing in it. */
static bool has_had_data(const char *home)
{
    g_autoptr(GArray) present = files_below(home, LOG_FOLDER);
    g_autoptr(GArray) recorded = files_below(home, LEDGER_FOLDER);
    g_autoptr(GPtrArray) backups = shelf_list(home);
    for (unsigned i = 0; i < present->len; i++) {
        const log_file_t *file = &g_array_index(present, log_file_t, i);
        if (file->is_base ? file->number > 1 : file_size(home, file) > 0)
            return true;
    }
    return recorded->len > 0 || backups->len > 0;
}

static bool is_newer_than_all(const GArray *listed, const log_file_t *file)
{
    const log_file_t *newest =
        &g_array_index(listed, log_file_t, file->is_base ? 0 : listed->len - 1);
    return newest->is_base != file->is_base || file->number > newest->number;
}

static int left_out(const log_file_t *file, err_t *err)
{
    return err_set(err, ERR_INPUT, "%s no longer lists %s", LOG_MANIFEST, file->name);
}

static int check_nothing_is_left_out(const char *home, const GArray *listed, err_t *err)
{
    /* A rewrite that was killed leaves a base that nothing lists, or an empty increment. */
    g_autoptr(GArray) present = files_below(home, LOG_FOLDER);
    for (unsigned i = 0; i < present->len; i++) {
        const log_file_t *file = &g_array_index(present, log_file_t, i);
        if (!file->is_base && is_newer_than_all(listed, file) && file_size(home, file) > 0)
            return left_out(file, err);
    }
    /* One that ended unseen leaves the records of the files that it has replaced. */
    g_autoptr(GArray) recorded = files_below(home, LEDGER_FOLDER);
    bool was_rewritten = !log_files_find(recorded, g_array_index(listed, log_file_t, 0).name);
    for (unsigned i = 0; i < recorded->len; i++) {
        const log_file_t *file = &g_array_index(recorded, log_file_t, i);
        if (!log_files_find(listed, file->name) &&
            (!was_rewritten || is_newer_than_all(listed, file)))
            return left_out(file, err);
    }
    return 0;
}

GArray *inspect_manifest(const char *home, err_t *err)
{
    g_autoptr(GArray) listed = manifest_read(home, err);
    if (!listed && err->code == ERR_NOT_FOUND && !has_had_data(home))
        return g_array_new(FALSE, FALSE, sizeof(log_file_t));
    if (listed && check_nothing_is_left_out(home, listed, err) == 0)
        return g_steal_pointer(&listed);
    err->code = ERR_INPUT;
    return NULL;
}

static int audit(const char *home, const log_file_t *file, audit_report_t *report, err_t *err)
{
    g_autofree char *path = log_path(home, file);
    g_autofree char *record = g_build_filename(home, LEDGER_FOLDER, file->name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return err_set(err, ERR_INPUT, "%s is missing", file->name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return file_error(err, "read", path);
    *report = checksums_audit(record, fd);
    close(fd);
    uint64_t size = file_size(home, file);
    if (size < report->length)
        return err_set(err, ERR_INPUT,
                       "%s is cut short: it had %" PRIu64 " bytes, and has %" PRIu64, file->name,
                       report->length, size);
    if (report->sound < report->length)
        return err_set(err, ERR_INPUT, "%s has changed since it was written, near byte %" PRIu64,
                       file->name, report->sound);
    return 0;
}

static int cut_with_copy(const char *home, const log_file_t *file, const remains_t *content,
                         size_t length, err_t *err)
{
    g_autofree char *folder = g_build_filename(home, BEFORE_REPAIR_FOLDER, NULL);
    g_autofree char *copy =
        g_build_filename(folder, file->is_base ? "base" : "appendonly.aof", NULL);
    g_autofree char *path = log_path(home, file);
    mkdir(folder, 0700);
    if (file_write(copy, content->bytes, content->size, err) < 0)
        return err_prefix(err, "the log ends in an unfinished write, and is cut only with a copy");
    return truncate(path, (off_t)length) < 0 ? file_error(err, "cut", path) : 0;
}

static char *describe_repair(const char *home, size_t n_cut, bool is_vouched_for)
{
    return g_strdup_printf(
        "the log ended in an unfinished write or in zeros, and those %zu bytes were cut off; %s. "
        "The file as it was is in %s/" BEFORE_REPAIR_FOLDER,
        n_cut,
        is_vouched_for ? "nothing acknowledged is missing"
                       : "there is no sound record of how far it had got, so labels may be missing",
        home);
}

/* For a file with bytes that no record vouches for. Redis reads those after a base as commands. */
static int check_syntax(const char *home, const log_file_t *file, const audit_report_t *report,
                        bool is_last, char **note, err_t *err)
{
    g_autofree char *path = log_path(home, file);
    OWNED(remains) *content = remains_read(NULL, path);
    size_t end = file->is_base ? report->length : 0;
    while (!file->is_base &&
           transaction_read(content->bytes, content->size, &end) == TRANSACTION_WHOLE)
        continue;
    if (end == content->size)
        return 0;
    if (!(is_last || file->is_base) || end < report->length ||
        !transaction_is_unfinished(content->bytes + end, content->size - end))
        return err_set(err, ERR_INPUT, "%s is garbled after byte %zu", file->name, end);
    if (cut_with_copy(home, file, content, end, err) < 0)
        return -1;
    g_free(*note);
    *note = describe_repair(home, content->size - end, report->exists && !report->is_flawed);
    return 0;
}

static int inspect_files(const char *home, const GArray *files, ledger_t *ledger, char **note,
                         err_t *err)
{
    const log_file_t *file = (log_file_t *)files->data;
    g_autofree audit_report_t *reports = g_new0(audit_report_t, files->len);
    bool is_flawed = false;
    for (unsigned i = 0; i < files->len; i++) {
        if (audit(home, &file[i], &reports[i], err) < 0)
            return -1;
        uint64_t size = file_size(home, &file[i]);
        bool is_unvouched = file[i].is_base ? reports[i].is_uneven && reports[i].length < size
                                            : reports[i].covered < size;
        if (is_unvouched &&
            check_syntax(home, &file[i], &reports[i], i + 1 == files->len, note, err) < 0)
            return -1;
        is_flawed |= reports[i].is_flawed;
    }
    if (is_flawed && !*note)
        *note = g_strdup_printf("the record in %s/" LEDGER_FOLDER " was damaged, and is made anew; "
                                "the log shows no damage, but could not be checked in full",
                                home);
    for (unsigned i = 0; i < files->len; i++)
        ledger_resume(ledger, &file[i], reports[i].covered);
    return 0;
}

char *recovery_advice(const char *home)
{
    g_autofree char *copy = g_strconcat(home, "-recovered", NULL);
    g_autofree char *from = g_shell_quote(home);
    g_autofree char *to = g_shell_quote(copy);
    return g_strdup_printf("run `cartal recover --home %s %s`", from, to);
}

int inspect_log(const char *home, ledger_t *ledger, char **note, err_t *err)
{
    *note = NULL;
    ledger_reset(ledger);
    g_autoptr(GArray) files = inspect_manifest(home, err);
    g_autofree char *settings = g_build_filename(home, "redis", "redis.conf", NULL);
    if (files && files->len == 0 && g_file_test(settings, G_FILE_TEST_EXISTS))
        *note = g_strdup_printf("%s has been used before, but has no log and no record of one: it "
                                "starts empty, and any projects that it had are missing",
                                home);
    if (files && inspect_files(home, files, ledger, note, err) == 0)
        return 0;
    if (err->code != ERR_INPUT)
        return -1;
    g_autofree char *cause = g_strdup(err->message);
    g_autofree char *advice = recovery_advice(home);
    return err_set(err, ERR_INPUT,
                   "the stored data is damaged: %s. Nothing was changed. To copy all that can be "
                   "recovered into a new home, %s",
                   cause, advice);
}
