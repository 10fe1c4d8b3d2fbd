#include "sampler/formats/parse/source.h"

#include "sampler/formats/file.h"
#include "sampler/formats/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK = 1 << 16
};

static source_t *source_of_fd(const char *name, int fd, err_t *err)
{
    off_t size = lseek(fd, 0, SEEK_END);
    gzFile stream = size >= 0 && lseek(fd, 0, SEEK_SET) == 0 ? gzdopen(fd, "rb") : NULL;
    if (!stream) {
        file_error(err, "read", name);
        if (fd >= 0)
            close(fd);
        return NULL;
    }
    source_t *self = g_new(source_t, 1);
    *self = (source_t){.name = g_strdup(name), .fd = fd, .size = (size_t)size, .stream = stream};
    return self;
}

source_t *source_adopt(const char *name, FILE *file, err_t *err)
{
    source_t *self = NULL;
    if (fflush(file) != 0 || ferror(file))
        file_error(err, "keep a temporary copy of", name);
    else
        self = source_of_fd(name, fcntl(fileno(file), F_DUPFD_CLOEXEC, 0), err);
    fclose(file);
    return self;
}

static source_t *copy_memory(const char *name, GBytes *content, err_t *err)
{
    FILE *copy = fdopen(memfd_create("upload", MFD_CLOEXEC), "w+b");
    if (!copy) {
        file_error(err, "read", name);
        return NULL;
    }
    if (g_bytes_get_size(content))
        fwrite(g_bytes_get_data(content, NULL), 1, g_bytes_get_size(content), copy);
    return source_adopt(name, copy, err);
}

/* Stops after a first block that holds only NULs, which no format allows and /dev/zero gives. */
static source_t *copy_pipe(const char *name, int fd, err_t *err)
{
    FILE *copy = file_temporary(err);
    if (!copy)
        return NULL;
    char block[BLOCK];
    ssize_t n;
    while (!ferror(copy) && (n = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) != 0) {
        if (n < 0) {
            file_error(err, "read", name);
            fclose(copy);
            return NULL;
        }
        bool first = ftell(copy) == 0;
        fwrite(block, 1, (size_t)n, copy);
        if (first && n > 16 && !block[0] && memcmp(block, block + 1, (size_t)n - 1) == 0)
            break;
    }
    return source_adopt(name, copy, err);
}

source_t *source_open(const char *path, GBytes *content, err_t *err)
{
    if (content)
        return copy_memory(path, content, err);
    if (strcmp(path, "-") == 0)
        return copy_pipe("stdin", STDIN_FILENO, err);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        file_error(err, "read", path);
        return NULL;
    }
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        return source_of_fd(path, fd, err);
    source_t *self = copy_pipe(path, fd, err);
    close(fd);
    return self;
}

void source_destroy(source_t **self_p)
{
    source_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    gzclose(self->stream);
    g_free(self->name);
    g_free(self);
}

void source_rewind(source_t *self)
{
    gzclearerr(self->stream);
    gzrewind(self->stream);
    self->delivered = 0;
}

int source_check_inflation(const source_t *self, uint64_t inflated, err_t *err)
{
    if (inflated <= FORMAT_FREE_INFLATION || inflated / FORMAT_MAX_INFLATION <= self->size)
        return 0;
    return err_set(err, ERR_LIMIT,
                   "%s unpacks to more than %d MiB and %d times its size, which is the limit; "
                   "unpack it first",
                   self->name, FORMAT_FREE_INFLATION >> 20, FORMAT_MAX_INFLATION);
}

ssize_t source_read(source_t *self, void *buffer, size_t size, err_t *err)
{
    size_t n = gzfread(buffer, 1, size, self->stream);
    int problem;
    gzerror(self->stream, &problem);
    if (problem == Z_ERRNO)
        return file_error(err, "read", self->name);
    if (problem != Z_OK)
        return err_set(err, ERR_INPUT, "%s: the gzip data is %s", self->name,
                       problem == Z_BUF_ERROR ? "cut short" : "damaged");
    self->delivered += n;
    if (!gzdirect(self->stream) && source_check_inflation(self, self->delivered, err) < 0)
        return -1;
    return (ssize_t)n;
}

size_t source_position(const source_t *self)
{
    return (size_t)MAX(gzoffset(self->stream), 0);
}

int source_inflate(source_t **self_p, err_t *err)
{
    source_rewind(*self_p);
    if (gzdirect((*self_p)->stream))
        return 0;
    FILE *copy = file_temporary(err);
    if (!copy)
        return -1;
    char block[BLOCK];
    ssize_t n;
    while ((n = source_read(*self_p, block, sizeof block, err)) > 0)
        fwrite(block, 1, (size_t)n, copy);
    if (n < 0) {
        fclose(copy);
        return -1;
    }
    source_t *inflated = source_adopt((*self_p)->name, copy, err);
    if (!inflated)
        return -1;
    source_destroy(self_p);
    *self_p = inflated;
    return 0;
}
