/* A folder with a file for each text. Its path there is its id, and the subfolder that it is in
 * its class. The files are taken in order of their paths, whose numbers stand for line numbers. */
#include "sampler/formats/file.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/parse/parser.h"

typedef struct {
    GPtrArray *paths; /* within the folder */
    size_t n_taken, n_others;
    char *other; /* the first file that is no text */
    char *text, *name, *class;
} folder_t;

/* Collections such as 20 Newsgroups give their files no extension, or a number. */
static bool names_a_text(const char *name)
{
    const char *dot = strrchr(name, '.');
    return !dot || file_has_extension(name, ".txt .text .md .eml") ||
           span_is_number(span_of(dot + 1));
}

static int list(folder_t *self, const char *root, const char *within, size_t depth, err_t *err)
{
    g_autofree char *folder = g_build_filename(root, within, NULL);
    if (depth > FORMAT_MAX_NESTING / 4)
        return err_set(err, ERR_LIMIT, "%s: folders nest deeper than the limit of %d", root,
                       FORMAT_MAX_NESTING / 4);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return file_error(err, "read", folder);
    for (const char *name; (name = g_dir_read_name(entries));) {
        if (*name == '.' || g_str_equal(name, "__MACOSX"))
            continue;
        g_autofree char *path = g_build_filename(within, name, NULL);
        g_autofree char *whole = g_build_filename(root, path, NULL);
        /* Only the top folder's links to folders are followed, so that none leads in a circle. */
        if (g_file_test(whole, G_FILE_TEST_IS_DIR) &&
            (!depth || !g_file_test(whole, G_FILE_TEST_IS_SYMLINK))) {
            if (list(self, root, path, depth + 1, err) < 0)
                return -1;
        } else if (names_a_text(name) && g_file_test(whole, G_FILE_TEST_IS_REGULAR)) {
            g_ptr_array_add(self->paths, g_steal_pointer(&path));
        } else if (!self->n_others++) {
            self->other = g_steal_pointer(&path);
        }
    }
    return 0;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int open_folder(parser_t *parser, err_t *err)
{
    folder_t *self = parser->state = g_new0(folder_t, 1);
    const char *root = parser->source->name;
    self->paths = g_ptr_array_new_with_free_func(g_free);
    if (list(self, root, "", 0, err) < 0)
        return -1;
    if (!self->paths->len)
        return err_set(err, ERR_INPUT,
                       "%s is a directory with no .txt files; to read tables, name their files",
                       root);
    g_ptr_array_sort(self->paths, compare_paths);
    if (self->n_others)
        notes_add(parser->notes, root, 0, "left out %zu files that are not .txt files, such as %s",
                  self->n_others, self->other);
    return 0;
}

static void forget_file(folder_t *self)
{
    g_clear_pointer(&self->text, g_free);
    g_clear_pointer(&self->name, g_free);
    g_clear_pointer(&self->class, g_free);
}

static int next(parser_t *parser, record_t *record, err_t *err)
{
    folder_t *self = parser->state;
    forget_file(self);
    if (self->n_taken == self->paths->len)
        return 0;
    const char *path = self->paths->pdata[self->n_taken++];
    g_autofree char *whole = g_build_filename(parser->source->name, path, NULL);
    self->name = g_utf8_make_valid(path, -1);
    record_reset(record, 0);
    record->line = self->n_taken;
    record_add(record, span_of("id"), span_of(self->name), FIELD_STRING);
    if (span_equal(record->enough, span_of("id")))
        return 1;
    if (!(self->text = file_read_text(whole, parser->options->encoding, FORMAT_MAX_TEXT, err)))
        return -1;
    g_autofree char *parent = g_path_get_dirname(self->name);
    self->class = strchr(path, '/') ? g_path_get_basename(parent) : g_strdup("");
    record_add(record, span_of("text"), span_trim(span_of(self->text)), FIELD_STRING);
    record_add(record, span_of("label"), span_of(self->class), FIELD_STRING);
    return 1;
}

static int rewind_folder(parser_t *parser, err_t *err G_GNUC_UNUSED)
{
    folder_t *self = parser->state;
    self->n_taken = 0;
    return 0;
}

static void close_folder(parser_t *parser)
{
    folder_t *self = parser->state;
    forget_file(self);
    g_ptr_array_unref(self->paths);
    g_free(self->other);
    g_free(self);
}

const format_t format_folder = {
    .name = "folder",
    .open = open_folder,
    .next = next,
    .rewind = rewind_folder,
    .close = close_folder,
    .zipped = true,
    .fixed_columns = true,
};
