#include "sampler/server/data/manifest.h"

#include "sampler/formats/file.h"

enum {
    MAX_MANIFEST_BYTES = 1 << 20
};

static unsigned fetch_number(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return (unsigned)g_ascii_strtoull(digits, NULL, 10);
}

bool log_file_parse(const char *name, log_file_t *file)
{
    g_autoptr(GRegex) form =
        g_regex_new("^appendonly\\.aof\\.([1-9]\\d{0,8})\\.(base\\.rdb|base\\.aof|incr\\.aof)$",
                    G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, name, 0, &match))
        return false;
    *file = (log_file_t){.number = fetch_number(match, 1), .is_base = strstr(name, "base") != NULL};
    g_strlcpy(file->name, name, sizeof file->name);
    return true;
}

static int compare_files(const void *first, const void *second)
{
    const log_file_t *a = first, *b = second;
    return a->is_base != b->is_base ? b->is_base - a->is_base : (int)a->number - (int)b->number;
}

void log_files_sort(GArray *files)
{
    g_array_sort(files, compare_files);
}

const log_file_t *log_files_find(const GArray *files, const char *name)
{
    for (unsigned i = 0; i < files->len; i++)
        if (g_str_equal(g_array_index(files, log_file_t, i).name, name))
            return &g_array_index(files, log_file_t, i);
    return NULL;
}

GArray *log_files_in(const char *folder)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(log_file_t));
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    log_file_t file;
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (log_file_parse(name, &file))
            g_array_append_val(files, file);
    log_files_sort(files);
    return files;
}

static char *line_of(const log_file_t *file, char type)
{
    return g_strdup_printf("file %s seq %u type %c", file->name, file->number, type);
}

static char type_of(const log_file_t *file)
{
    return file->is_base ? 'b' : 'i';
}

/* A file of the type "h" waits to be deleted, and is left out. Redis 8 adds offsets to a line. */
static bool add_line(GArray *files, const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 3);
    log_file_t file;
    if (g_strv_length(words) < 3 || !log_file_parse(words[1], &file))
        return false;
    g_autofree char *live = line_of(&file, type_of(&file));
    g_autofree char *past = line_of(&file, 'h');
    if (g_str_has_prefix(line, live))
        g_array_append_val(files, file);
    else if (!g_str_has_prefix(line, past))
        return false;
    return g_regex_match_simple("^( [a-z]+ \\d+)*$", line + strlen(live), G_REGEX_RAW, 0);
}

static bool is_whole(const GArray *files)
{
    const log_file_t *file = (log_file_t *)files->data;
    for (unsigned i = 0; i < files->len; i++)
        if (file[i].is_base != (i == 0) || (i > 1 && file[i].number <= file[i - 1].number))
            return false;
    return files->len > 0;
}

static GArray *parse(GBytes *bytes)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size == 0 || memchr(data, '\0', size) || data[size - 1] != '\n')
        return NULL;
    g_autofree char *text = g_strndup(data, size - 1);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(log_file_t));
    for (char **line = lines; *line; line++)
        if (!add_line(files, *line))
            return NULL;
    return is_whole(files) ? g_steal_pointer(&files) : NULL;
}

GArray *manifest_read(const char *home, err_t *err)
{
    g_autofree char *path = g_build_filename(home, LOG_FOLDER, LOG_MANIFEST, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        err_set(err, ERR_NOT_FOUND, "%s is missing", LOG_MANIFEST);
        return NULL;
    }
    g_autoptr(GBytes) bytes = file_read(path, MAX_MANIFEST_BYTES, err);
    GArray *files = bytes ? parse(bytes) : NULL;
    if (bytes && !files)
        err_set(err, ERR_INPUT, "%s is garbled or cut short", LOG_MANIFEST);
    return files;
}

int manifest_write(const char *home, const GArray *files, err_t *err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < files->len; i++) {
        const log_file_t *file = &g_array_index(files, log_file_t, i);
        g_autofree char *line = line_of(file, type_of(file));
        g_string_append_printf(text, "%s\n", line);
    }
    g_autofree char *path = g_build_filename(home, LOG_FOLDER, LOG_MANIFEST, NULL);
    return file_write(path, text->str, text->len, err);
}
