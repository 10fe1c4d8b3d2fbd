#include "sampler/server/data/rotation.h"

#include "sampler/formats/file.h"

#include <errno.h>
#include <unistd.h>

enum {
    KEPT_OF_A_PROJECT = 8
};

typedef struct {
    GQueue files; /* links of the rotation's queue, the newest first */
    bool is_protected;
} project_t;

struct rotation {
    char *home;
    uint64_t size;
    uint64_t used, protected_size; /* by all files, and by those that must stay */
    GQueue files;                  /* the newest first */
    GHashTable *projects;
};

static void project_free(void *project)
{
    g_queue_clear(&((project_t *)project)->files);
    g_free(project);
}

static project_t *project_of(rotation_t *self, const char *name)
{
    project_t *project = g_hash_table_lookup(self->projects, name);
    if (!project)
        g_hash_table_insert(self->projects, g_strdup(name), project = g_new0(project_t, 1));
    return project;
}

/* Takes the file, which is newer than all others. */
static void push(rotation_t *self, backup_file_t *file)
{
    g_queue_push_head(&self->files, file);
    g_queue_push_head(&project_of(self, file->project)->files, self->files.head);
    self->used += file->size;
}

static void remove_oldest(rotation_t *self, project_t *project)
{
    GList *link = g_queue_pop_tail(&project->files);
    backup_file_t *file = link->data;
    unlink(file->path);
    self->used -= file->size;
    g_queue_delete_link(&self->files, link);
    backup_file_free(file);
}

rotation_t *rotation_new(const char *home, uint64_t size)
{
    rotation_t *self = g_new0(rotation_t, 1);
    self->home = g_strdup(home);
    self->size = size;
    self->projects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, project_free);
    g_autoptr(GPtrArray) files = shelf_list(home);
    while (files->len > 0)
        push(self, g_ptr_array_steal_index(files, files->len - 1));
    return self;
}

void rotation_destroy(rotation_t **self_p)
{
    g_autofree rotation_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_hash_table_unref(self->projects);
    g_queue_clear_full(&self->files, backup_file_free);
    g_free(self->home);
}

const backup_file_t *rotation_newest(const rotation_t *self, const char *name)
{
    const project_t *project = g_hash_table_lookup(self->projects, name);
    return project && project->files.head ? ((GList *)project->files.head->data)->data : NULL;
}

static uint64_t newest_size(const rotation_t *self, const char *name)
{
    const backup_file_t *newest = rotation_newest(self, name);
    return newest ? newest->size : 0;
}

void rotation_protect(rotation_t *self, const char *name)
{
    project_t *project = project_of(self, name);
    self->protected_size += project->is_protected ? 0 : newest_size(self, name);
    project->is_protected = true;
}

void rotation_trim(rotation_t *self)
{
    for (GList *link = self->files.tail; link && self->used > self->size;) {
        project_t *project = project_of(self, ((backup_file_t *)link->data)->project);
        link = link->prev;
        if (project->files.length > 1 || !project->is_protected)
            remove_oldest(self, project);
    }
}

int rotation_add(rotation_t *self, const backup_file_t *file, err_t *err)
{
    rotation_protect(self, file->project);
    uint64_t needed = self->protected_size - newest_size(self, file->project) + file->size;
    if (needed > self->size)
        return err_set(err, ERR_LIMIT,
                       "it does not fit in --backup-size beside the other projects'");
    g_autofree char *draft = shelf_draft_path(self->home, file->project);
    g_autofree char *path = shelf_path(self->home, file);
    if (rename(draft, path) < 0)
        return errno == ENOENT ? err_set(err, ERR_CANCELED, "the project was erased meanwhile")
                               : file_error(err, "write", path);
    backup_file_t *kept = g_memdup2(file, sizeof *file);
    kept->project = g_strdup(file->project);
    kept->path = g_steal_pointer(&path);
    push(self, kept);
    self->protected_size = needed;
    project_t *project = project_of(self, file->project);
    while (project->files.length > KEPT_OF_A_PROJECT)
        remove_oldest(self, project);
    rotation_trim(self);
    return 0;
}
