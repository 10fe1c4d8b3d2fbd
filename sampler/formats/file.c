#include "sampler/formats/file.h"

#include "sampler/formats/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct output {
    FILE *stream;
    char *path;
    char *target;    /* where `path` leads, so that a link stays a link */
    char *temporary; /* NULL where the stream is written directly */
};

static int refuse_size(const char *path, size_t limit, err_t *err)
{
    g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    return err_set(err, ERR_LIMIT, "%s is larger than the limit of %s", path, size);
}

static int read_all(FILE *file, const char *path, size_t limit, GString *content, err_t *err)
{
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)status.st_size > limit)
        return refuse_size(path, limit, err);
    char block[1 << 16];
    while (!feof(file) && !ferror(file)) {
        span_append(content, (span_t){block, fread(block, 1, sizeof block, file)});
        if (content->len > limit)
            return refuse_size(path, limit, err);
    }
    return ferror(file) ? file_error(err, "read", path) : 0;
}

GBytes *file_read(const char *path, size_t limit, err_t *err)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file) {
        file_error(err, "read", path);
        return NULL;
    }
    g_autoptr(GString) content = g_string_new("");
    int rc = read_all(file, path, limit, content, err);
    if (file != stdin)
        fclose(file);
    return rc < 0 ? NULL : g_string_free_to_bytes(g_steal_pointer(&content));
}

char *file_read_text(const char *path, const char *encoding, size_t limit, err_t *err)
{
    OWNED(source) *source = source_open(path, NULL, err);
    OWNED(input) *input = source ? input_open(source, encoding, err) : NULL;
    if (!input)
        return NULL;
    g_autoptr(GString) text = g_string_new("");
    int more;
    while ((more = input_more(input, err)) > 0) {
        span_append(text, input_window(input));
        input->line += span_count(input_window(input), '\n');
        input->next = input->end;
        if (text->len > limit) {
            refuse_size(path, limit, err);
            return NULL;
        }
    }
    return more < 0 ? NULL : g_string_free(g_steal_pointer(&text), false);
}

int file_write(const char *path, const void *bytes, size_t size, err_t *err)
{
    OWNED(output) *output = output_open(path, err);
    if (!output)
        return -1;
    if (size)
        fwrite(bytes, 1, size, output->stream);
    return output_commit(output, err);
}

static FILE *open_beside(output_t *self, const struct stat *replaced)
{
    char *resolved = realpath(self->path, NULL);
    self->target = g_strdup(resolved ? resolved : self->path);
    free(resolved);
    g_autofree char *folder = g_path_get_dirname(self->target);
    g_autofree char *temporary = g_build_filename(folder, ".cartal-XXXXXX", NULL);
    int mode = replaced ? (int)(replaced->st_mode & 0777) : 0666;
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, mode);
    if (fd < 0)
        return NULL;
    self->temporary = g_steal_pointer(&temporary);
    return fdopen(fd, "wb");
}

output_t *output_open(const char *path, err_t *err)
{
    OWNED(output) *self = g_new0(output_t, 1);
    self->path = g_strdup(path);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (strcmp(path, "-") == 0)
        self->stream = stdout;
    else if (exists && !S_ISREG(status.st_mode))
        self->stream = fopen(path, "wbe");
    else
        self->stream = open_beside(self, exists ? &status : NULL);
    if (self->stream)
        return g_steal_pointer(&self);
    file_error(err, "write", path);
    return NULL;
}

FILE *output_stream(const output_t *self)
{
    return self->stream;
}

int output_commit(output_t *self, err_t *err)
{
    if (fflush(self->stream) != 0 || ferror(self->stream))
        return file_error(err, "write", self->path);
    if (self->temporary &&
        (fsync(fileno(self->stream)) != 0 || rename(self->temporary, self->target) != 0))
        return file_error(err, "write", self->path);
    g_clear_pointer(&self->temporary, g_free);
    return 0;
}

void output_destroy(output_t **self_p)
{
    output_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    if (self->stream && self->stream != stdout)
        fclose(self->stream);
    if (self->temporary)
        unlink(self->temporary);
    g_free(self->temporary);
    g_free(self->target);
    g_free(self->path);
    g_free(self);
}
