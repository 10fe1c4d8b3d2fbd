#include "sampler/formats/source.h"

#include "sampler/formats/file_system.h"
#include "sampler/formats/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK = 1 << 16,
    PIPE_LEAD = 1 << 20, /* bytes beyond a read, so that zlib never meets the copy's end early */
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
    *self = (source_t){
        .name = g_strdup(name), .fd = fd, .size = (size_t)size, .stream = stream, .pipe = -1};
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

/* Takes `fd`. */
static source_t *source_of_pipe(const char *name, int fd, err_t *err)
{
    FILE *copy = file_temporary(err);
    source_t *self = copy ? source_adopt(name, copy, err) : NULL;
    if (self)
        self->pipe = fd;
    else
        close(fd);
    return self;
}

/* Copies from the pipe, if any, until `fd` holds `wanted` bytes. So bad input is refused while it
 * still arrives, and an endless one does not fill the disk first. */
static int fill(source_t *self, size_t wanted, err_t *err)
{
    char block[BLOCK];
    while (self->pipe >= 0 && self->size < wanted) {
        ssize_t n = TEMP_FAILURE_RETRY(read(self->pipe, block, sizeof block));
        if (n < 0)
            return file_error(err, "read", self->name);
        errno = ENOSPC; /* what a short write means */
        if (pwrite(self->fd, block, (size_t)n, (off_t)self->size) != n)
            return file_error(err, "keep a temporary copy of", self->name);
        self->size += (size_t)n;
        if (n == 0) {
            close(self->pipe);
            self->pipe = -1;
        }
    }
    return 0;
}

source_t *source_open(const char *path, GBytes *content, err_t *err)
{
    if (content)
        return copy_memory(path, content, err);
    bool piped = strcmp(path, "-") == 0;
    const char *name = piped ? "stdin" : path;
    int fd = piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        file_error(err, "read", name);
        return NULL;
    }
    struct stat status;
    if (!piped && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        return source_of_fd(name, fd, err);
    return source_of_pipe(name, fd, err);
}

void source_destroy(source_t **self_p)
{
    source_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    gzclose(self->stream);
    if (self->pipe >= 0)
        close(self->pipe);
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
    if (self->pipe >= 0 && fill(self, source_position(self) + 2 * size + PIPE_LEAD, err) < 0)
        return -1;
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
    if (fill(*self_p, SIZE_MAX, err) < 0)
        return -1;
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
