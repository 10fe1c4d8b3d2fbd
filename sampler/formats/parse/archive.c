#include "sampler/formats/parse/archive.h"

#include "sampler/formats/file_system.h"

#include <fcntl.h>
#include <unistd.h>

archive_t *archive_open(const source_t *source, err_t *err)
{
    int fd = fcntl(source->fd, F_DUPFD_CLOEXEC, 0);
    zip_t *zip = fd >= 0 && lseek(fd, 0, SEEK_SET) == 0 ? zip_fdopen(fd, 0, NULL) : NULL;
    if (!zip) {
        if (fd >= 0)
            close(fd);
        err_set(err, ERR_INPUT, "%s is not a whole xlsx or zip file", source->name);
        return NULL;
    }
    archive_t *self = g_new(archive_t, 1);
    *self = (archive_t){.zip = zip, .source = source};
    return self;
}

void archive_destroy(archive_t **self_p)
{
    if (*self_p)
        zip_discard((*self_p)->zip);
    g_clear_pointer(self_p, g_free);
}

bool archive_has(const archive_t *self, const char *member)
{
    return zip_name_locate(self->zip, member, ZIP_FL_NOCASE) >= 0;
}

const char *archive_next_file(const archive_t *self, int64_t *index)
{
    while (*index < zip_get_num_entries(self->zip, 0)) {
        const char *name = zip_get_name(self->zip, (uint64_t)(*index)++, 0);
        if (name && g_utf8_validate(name, -1, NULL) && !g_str_has_suffix(name, "/") &&
            !g_str_has_prefix(name, "__MACOSX/") && !g_str_has_suffix(name, ".DS_Store"))
            return name;
    }
    return NULL;
}

/* Whether it held exactly `size` bytes with the right checksum. */
static bool copy_member(zip_t *zip, uint64_t index, uint64_t size, FILE *copy)
{
    zip_file_t *member = zip_fopen_index(zip, index, 0);
    if (!member)
        return false;
    char block[1 << 16];
    zip_int64_t n;
    while ((n = zip_fread(member, block, sizeof block)) > 0 && (uint64_t)n <= size) {
        fwrite(block, 1, (size_t)n, copy);
        size -= (uint64_t)n;
    }
    zip_fclose(member);
    return n == 0 && size == 0;
}

source_t *archive_extract(archive_t *self, const char *member, err_t *err)
{
    zip_stat_t entry;
    if (zip_stat(self->zip, member, ZIP_FL_NOCASE, &entry) < 0) {
        err_set(err, ERR_INPUT, "%s lacks its part %s", self->source->name, member);
        return NULL;
    }
    self->unpacked += MIN(entry.size, UINT64_MAX - self->unpacked);
    if (source_check_inflation(self->source, self->unpacked, err) < 0)
        return NULL;
    FILE *copy = file_temporary(err);
    if (!copy)
        return NULL;
    g_autofree char *name = g_strdup_printf("%s (%s)", self->source->name, member);
    if (copy_member(self->zip, entry.index, entry.size, copy))
        return source_adopt(name, copy, err);
    fclose(copy);
    err_set(err, ERR_INPUT, "%s is damaged or encrypted", name);
    return NULL;
}
