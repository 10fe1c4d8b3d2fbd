#include "sampler/formats/file_system.h"

#include "sampler/formats/span.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int file_error(err_t *err, const char *verb, const char *path)
{
    err_code_t code = errno == ENOENT ? ERR_NOT_FOUND : errno == EISDIR ? ERR_INPUT : ERR_SYSTEM;
    g_autofree char *reason = g_strdup(g_strerror(errno));
    reason[0] = g_ascii_tolower(reason[0]);
    return err_set(err, code, "cannot %s %s: %s", verb, path, reason);
}

FILE *file_temporary(err_t *err)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "cartal-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    FILE *file = fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w+b") : NULL;
    if (!file)
        file_error(err, "make a temporary file in", g_get_tmp_dir());
    return file;
}

bool file_has_extension(const char *path, const char *extensions)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot : "", -1);
    return span_is_among(span_of(extension), extensions);
}
