#include "sampler/server/data/shelf.h"

#include "sampler/formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER "backups"

void backup_file_free(void *file)
{
    g_autofree backup_file_t *self = file;
    g_free(self->project);
    g_free(self->path);
}

char *shelf_draft_path(const char *home, const char *project)
{
    return g_build_filename(home, FOLDER, project, "draft", NULL);
}

char *shelf_path(const char *home, const backup_file_t *file)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(file->time);
    g_autofree char *when = g_date_time_format(time, "%Y%m%dT%H%M%SZ");
    return g_strdup_printf("%s/" FOLDER "/%s/%s-%u.%" PRIu64 "-%08x.cartal", home, file->project,
                           when, file->position.number, file->position.offset, file->mark);
}

static void add_file(GPtrArray *files, const char *folder, const char *project, const char *name)
{
    g_auto(GStrv) parts = g_strsplit_set(name, "-.", -1);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    if (g_strv_length(parts) != 5 || !g_str_equal(parts[4], "cartal") || stat(path, &status) < 0)
        return;
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(parts[0], NULL);
    if (!time)
        return;
    backup_file_t file = {
        .project = g_strdup(project),
        .path = g_steal_pointer(&path),
        .time = g_date_time_to_unix(time),
        .position = {.number = (unsigned)g_ascii_strtoull(parts[1], NULL, 10),
                     .offset = g_ascii_strtoull(parts[2], NULL, 10)},
        .mark = (uint32_t)g_ascii_strtoull(parts[3], NULL, 16),
        .size = (uint64_t)status.st_size,
    };
    g_ptr_array_add(files, g_memdup2(&file, sizeof file));
}

static int newest_first(const void *first, const void *second)
{
    const backup_file_t *a = *(backup_file_t *const *)first, *b = *(backup_file_t *const *)second;
    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return log_position_is_after(b->position, a->position) -
           log_position_is_after(a->position, b->position);
}

GPtrArray *shelf_list(const char *home)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(backup_file_free);
    g_autofree char *top = g_build_filename(home, FOLDER, NULL);
    g_autoptr(GDir) projects = g_dir_open(top, 0, NULL);
    for (const char *project; projects && (project = g_dir_read_name(projects));) {
        g_autofree char *folder = g_build_filename(top, project, NULL);
        g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
        for (const char *name; names && (name = g_dir_read_name(names));)
            add_file(files, folder, project, name);
    }
    g_ptr_array_sort(files, newest_first);
    return files;
}

void shelf_remove_drafts(const char *home)
{
    g_autofree char *top = g_build_filename(home, FOLDER, NULL);
    g_autoptr(GDir) projects = g_dir_open(top, 0, NULL);
    for (const char *project; projects && (project = g_dir_read_name(projects));) {
        g_autofree char *draft = shelf_draft_path(home, project);
        unlink(draft);
    }
}

static int empty_folder(const char *folder, err_t *err)
{
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    if (!names)
        return file_error(err, "read", folder);
    for (const char *name; (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (unlink(path) < 0 && errno != ENOENT)
            return file_error(err, "remove the backup", path);
    }
    return 0;
}

int shelf_forget(const char *home, const char *project, err_t *err)
{
    g_autofree char *top = g_build_filename(home, FOLDER, NULL);
    g_autofree char *folder = g_build_filename(top, project, NULL);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return 0;
    /* Again where a draft got its name meanwhile. */
    do {
        if (empty_folder(folder, err) < 0)
            return -1;
    } while (rmdir(folder) < 0 && errno == ENOTEMPTY);
    int fd = open(top, O_RDONLY | O_CLOEXEC);
    int status = fd < 0 || fsync(fd) < 0 ? file_error(err, "sync", top) : 0;
    close(fd);
    return status;
}
