#include "sampler/studies/reviews/formats/load.h"

#include "cartography/base/parallel.h"
#include "sampler/formats/file.h"
#include "sampler/studies/reviews/formats/docx.h"
#include "sampler/studies/reviews/formats/settle.h"
#include "sampler/studies/reviews/formats/values.h"
#include "sampler/studies/reviews/formats/xml.h"

#include <sys/stat.h>

enum {
    MAX_DEPTH = 8,
    MAX_NOTED_FILES = 5
};

#define PDF_ADVICE                                                                         \
    "a PDF goes through your own GROBID first: curl -F input=@paper.pdf -o paper.tei.xml " \
    "http://localhost:8070/api/processFulltextDocument"

/* A paper's folder or a file, and what it gave. */
typedef struct {
    char *path;
    int (*read_folder)(const char *folder, GPtrArray *versions, err_t *err);
    GPtrArray *versions;
    err_t *failure;
} unit_t;

typedef struct {
    const corpus_options_t *options;
    strings_t *notes;
    bool alone; /* the user named this very file, so it may also be a table or plain text */
    GArray *units;
    GHashTable *visited; /* folders, so that links cannot lead in a circle */
    char *nlpeer_data;   /* where the NLPeer papers so far lie */
    size_t pdfs, archives;
} loader_t;

static char *stem_of(const char *path)
{
    g_autofree char *base = folder_name(path), *name = g_utf8_make_valid(base, -1);
    g_autoptr(GRegex) extensions =
        g_regex_new("(?<=.)(\\.(gz|jsonl?|n?xml|tei|itg|pdf|txt|md|docx|[ct]sv|xlsx))+$",
                    G_REGEX_CASELESS, 0, NULL);
    return g_regex_replace_literal(extensions, name, -1, 0, "", 0, NULL);
}

static int read_xml(const loader_t *self, unit_t *unit, const char *bytes, size_t size,
                    const char *encoding, err_t *err)
{
    g_autoptr(xmlDoc) document = xml_parse(bytes, size, encoding, err);
    if (!document)
        return err_prefix(err, "%s", unit->path);
    const xmlNode *root = xmlDocGetRootElement(document);
    g_autofree char *name = stem_of(unit->path);
    if (xml_is(root, "TEI"))
        tei_read(root, name, unit->versions);
    else if (xml_is(root, "article"))
        jats_read(root, name, unit->versions);
    size_t count = 0;
    for_each_child (article, xml_is(root, "pmc-articleset") ? root : NULL) {
        g_autofree char *numbered = g_strdup_printf("%s-%zu", name, ++count);
        jats_read(article, numbered, unit->versions);
    }
    if (self->alone && !unit->versions->len)
        return err_set(err, ERR_INPUT, "%s is neither JATS nor TEI: its root is <%s>", unit->path,
                       root->name);
    return 0;
}

static const json_reader_t *reader_for(const json_t *value)
{
    static const json_reader_t *const readers[] = {
        &itg_reader, &peerread_reader, &science_parse_reader, &openreview_reader, &disapere_reader};
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (readers[i]->recognizes(value))
            return readers[i];
    return NULL;
}

/* One value, or one on each line. The first decides the format; 1 means that it has none. */
static int read_json(unit_t *unit, const char *text, err_t *err)
{
    g_autofree char *name = stem_of(unit->path);
    const json_reader_t *reader = NULL;
    for (const char *at = text, *end = text + strlen(text); at < end;) {
        json_auto_t *value = values_parse(text, end, &at, err);
        if (value && !reader && !(reader = reader_for(value)))
            return 1;
        if (!value || reader->read(value, name, unit->versions, err) < 0)
            return err_prefix(err, "%s", unit->path);
    }
    return 0;
}

static bool looks_like_json(const char *path, const char *start)
{
    return path_has_extension(path, "jsonl?|ndjson") ||
           (!path_has_extension(path, "txt|md") &&
            g_regex_match_simple("^(\\[\\s*)?\\{\\s*[\"}]", start, G_REGEX_RAW, 0));
}

static void add_plain_review(unit_t *unit, const char *text)
{
    if (!text[strspn(text, " \t\r\n")])
        return;
    g_autofree char *name = stem_of(unit->path);
    review_t *review = version_add_review(version_add(unit->versions, name, 1), "r1");
    review->plain = true;
    review_add_field(review, MAIN_FIELD, text);
}

/* A review that was typed may start with "<b>" or "<3". */
static bool looks_like_xml(const char *path, const char *start)
{
    return path_has_extension(path, "n?xml|tei") ||
           (!path_has_extension(path, "txt|md") &&
            g_regex_match_simple("^<(\\?xml|!|article|TEI|pmc-articleset|html)", start, G_REGEX_RAW,
                                 0));
}

static int read_text(const loader_t *self, unit_t *unit, err_t *err)
{
    const char *path = unit->path;
    g_autofree char *text =
        file_read_text(path, self->options->table.encoding, CORPUS_MAX_FILE, err);
    if (!text)
        return -1;
    const char *start = text + strspn(text, " \t\r\n");
    if (looks_like_xml(path, start))
        return read_xml(self, unit, start, strlen(start), "UTF-8", err);
    if (looks_like_json(path, start)) {
        int status = read_json(unit, text, err);
        if (status != 1 || !self->alone)
            return MIN(status, 0);
        g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));
        return review_table_read(path, content, self->options, unit->versions, self->notes, err);
    }
    add_plain_review(unit, text);
    return 0;
}

static int read_word_file(unit_t *unit, err_t *err)
{
    g_autofree char *text = docx_read(unit->path, err);
    if (text)
        add_plain_review(unit, text);
    return text ? 0 : -1;
}

static int read_unit(const loader_t *self, unit_t *unit, err_t *err)
{
    const char *path = unit->path;
    if (unit->read_folder)
        return unit->read_folder(path, unit->versions, err);
    if (path_has_extension(path, "pdf"))
        return err_set(err, ERR_INPUT, "%s: " PDF_ADVICE, path);
    if (path_has_extension(path, "docx"))
        return read_word_file(unit, err);
    if (path_has_extension(path, "[ct]sv|xlsx") || (self->alone && self->options->table.format))
        return review_table_read(path, NULL, self->options, unit->versions, self->notes, err);
    if (!path_has_extension(path, "n?xml|tei") || g_str_has_suffix(path, ".gz"))
        return read_text(self, unit, err);
    /* XML names its own encoding. */
    g_autoptr(GBytes) bytes = file_read(path, CORPUS_MAX_FILE, err);
    return bytes ? read_xml(self, unit, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                            NULL, err)
                 : -1;
}

static void run_unit(void *context, size_t i, unsigned lane G_GNUC_UNUSED)
{
    const loader_t *self = context;
    unit_t *unit = &g_array_index(self->units, unit_t, i);
    err_t err = {0};
    if (read_unit(self, unit, &err) < 0)
        unit->failure = g_memdup2(&err, sizeof err);
}

static void unit_clear(void *element)
{
    unit_t *self = element;
    g_free(self->path);
    g_ptr_array_unref(self->versions);
    g_free(self->failure);
}

static unit_t *add_unit(loader_t *self, const char *path)
{
    g_array_append_vals(self->units, &(unit_t){g_strdup(path), NULL, versions_new()}, 1);
    return &g_array_index(self->units, unit_t, self->units->len - 1);
}

static int add_nlpeer_paper(loader_t *self, const char *folder, err_t *err)
{
    g_autofree char *data = g_path_get_dirname(folder);
    if (self->nlpeer_data && !g_str_equal(self->nlpeer_data, data))
        return err_set(err, ERR_INPUT, "%s and %s are corpora of their own: name each by itself",
                       self->nlpeer_data, data);
    if (!self->nlpeer_data)
        self->nlpeer_data = g_steal_pointer(&data);
    add_unit(self, folder)->read_folder = nlpeer_read;
    return 0;
}

static bool is_archive(const char *path)
{
    return path_has_extension(path, "zip|tgz|tar|tar\\.(xz|bz2|zst)");
}

static int walk(loader_t *self, const char *folder, unsigned depth, err_t *err)
{
    if (f1000rd_is_paper(folder)) {
        add_unit(self, folder)->read_folder = f1000rd_read;
        return 0;
    }
    if (nlpeer_is_paper(folder))
        return add_nlpeer_paper(self, folder, err);
    g_autoptr(GPtrArray) names = folder_list(folder, err);
    for (size_t i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_str_equal(name, "annotations") || g_str_equal(name, "meta.json"))
            continue;
        if (stat(path, &status) != 0)
            return file_error(err, "read", path);
        if (S_ISDIR(status.st_mode)) {
            char *key =
                g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
            if (g_hash_table_add(self->visited, key) && depth < MAX_DEPTH &&
                walk(self, path, depth + 1, err) < 0)
                return -1;
        } else if (S_ISREG(status.st_mode) && path_has_extension(name, "jsonl?|n?xml|tei")) {
            add_unit(self, path);
        } else if (self->options->other_files && S_ISREG(status.st_mode) &&
                   !path_has_extension(name, "pdf")) {
            strings_add(self->options->other_files, path);
        } else {
            self->pdfs += path_has_extension(name, "pdf");
            self->archives += is_archive(name);
        }
    }
    return names ? 0 : -1;
}

static void note(const loader_t *self, char *text)
{
    strings_add(self->notes, text);
    g_free(text);
}

static int gather(const loader_t *self, GPtrArray *found, err_t *err)
{
    size_t passed_over = 0;
    for (size_t i = 0; i < self->units->len; i++) {
        const unit_t *unit = &g_array_index(self->units, unit_t, i);
        if (unit->failure) {
            *err = *unit->failure;
            return -1;
        }
        if (!unit->versions->len && !self->alone && self->options->other_files)
            strings_add(self->options->other_files, unit->path);
        else if (!unit->versions->len && !self->alone && passed_over++ < MAX_NOTED_FILES)
            note(self, g_strdup_printf("%s: passed over, as it holds no paper", unit->path));
        for (size_t v = 0; v < unit->versions->len; v++) {
            version_t *version = g_steal_pointer(&unit->versions->pdata[v]);
            version->source = g_strdup(unit->path);
            g_ptr_array_add(found, version);
        }
    }
    if (passed_over > MAX_NOTED_FILES)
        note(self, g_strdup_printf("passed over %zu more files", passed_over - MAX_NOTED_FILES));
    return 0;
}

static review_corpus_t *load(loader_t *self, const char *path, err_t *err)
{
    if (self->alone && is_archive(path)) {
        err_set(err, ERR_INPUT, "%s is an archive: unpack it, and name the folder", path);
        return NULL;
    }
    if (self->alone)
        add_unit(self, path);
    else if (walk(self, path, 0, err) < 0)
        return NULL;
    xmlInitParser();
    parallel_for(self->units->len, run_unit, self);
    g_autoptr(GPtrArray) found = versions_new();
    if (gather(self, found, err) < 0)
        return NULL;
    g_autofree char *name = stem_of(path);
    if (reviews_settle(found, name, self->options, self->notes, err) < 0)
        return NULL;
    if (!found->len && !self->options->every_text) {
        err_set(err, ERR_INPUT, "%s holds no paper or review%s", path,
                self->archives ? ": unpack the archive in it first"
                : self->pdfs   ? ": " PDF_ADVICE
                               : "");
        return NULL;
    }
    if (self->pdfs)
        note(self, g_strdup_printf("%s: its %zu PDFs are not read", path, self->pdfs));
    return review_corpus_new(name, found, err);
}

review_corpus_t *review_corpus_load(const char *path, const corpus_options_t *options,
                                    strings_t *notes, err_t *err)
{
    g_autoptr(GArray) units = g_array_new(false, false, sizeof(unit_t));
    g_array_set_clear_func(units, unit_clear);
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    loader_t self = {options, notes, !g_file_test(path, G_FILE_TEST_IS_DIR), units, visited};
    review_corpus_t *corpus = load(&self, path, err);
    g_free(self.nlpeer_data);
    return corpus;
}
