#include "sampler/console/notes.h"
#include "sampler/formats/file.h"
#include "sampler/formats/json_text.h"
#include "sampler/formats/write/writer.h"
#include "sampler/studies/reviews/commands/commands.h"

#include <math.h>

static const param_t options[] = {
    {"unit", PARAM_STRING, "UNIT", "What an item is; a plain paragraph is a paper's", "sentence",
     .choices = "sentence|review-paragraph|review|paragraph"},
    {"reviewers", PARAM_FLAG, NULL, "Add each reviewer's name"},
    {"output", PARAM_STRING, "FILE", "Where to write; its extension picks the format", "-",
     .letter = 'o'},
    {0},
};

typedef struct {
    writer_t *writer;
    const char *unit;
    bool reviewers;
    size_t items;
} exporter_t;

static int add_item(exporter_t *self, const char *id, const char *text, const json_t *metadata,
                    err_t *err)
{
    if (span_is_blank(span_of(text)))
        return 0;
    g_autoptr(GString) packed = g_string_new("");
    json_text_append(packed, metadata);
    self->items++;
    return writer_add(self->writer, &(item_t){id, text, "", packed->str, ""}, err);
}

static int export_paragraphs(exporter_t *self, const version_t *version, err_t *err)
{
    for (size_t i = 0; i < version->document->nodes->len; i++) {
        const node_t *node = document_get(version->document, i);
        if (node->type != NODE_PARAGRAPH)
            continue;
        g_autofree char *id = version_qualify(version, node->id);
        json_auto_t *metadata = json_pack(
            "{s:s, s:i, s:s?, s:s?}", "paper", version->paper, "version", version->number, "field",
            node->section ? node->section->text : NULL, "license", version->license);
        if (add_item(self, id, node->text, metadata, err) < 0)
            return -1;
    }
    return 0;
}

/* A paragraph is the sentences with no line break between them, and has its first one's id. */
static int export_field(exporter_t *self, const review_field_t *field, const json_t *metadata,
                        err_t *err)
{
    bool joined = g_str_equal(self->unit, "review-paragraph");
    for (size_t i = 0; i < field->sentences->len;) {
        passage_t passage = *passages_get(field->sentences, i++);
        for (; joined && i < field->sentences->len && !review_starts_line(field, i); i++)
            passage.end = passages_get(field->sentences, i)->end;
        g_autofree char *text = passage_text(&passage, field->text);
        g_autofree char *id = g_strconcat(passage.id, joined ? "p" : "", NULL);
        if (add_item(self, id, text, metadata, err) < 0)
            return -1;
    }
    return 0;
}

static int export_review(exporter_t *self, const version_t *version, const review_t *review,
                         err_t *err)
{
    double score = review_overall(review);
    json_auto_t *metadata =
        json_pack("{s:s, s:i, s:s, s:n, s:o?, s:s?}", "paper", version->paper, "version",
                  version->number, "review", review->id, "field", "score",
                  score == floor(score) ? json_integer((json_int_t)score) : json_real(score),
                  "license", review->license ?: version->license);
    if (self->reviewers)
        json_object_set_new(metadata, "reviewer", json_string(review->reviewer) ?: json_null());
    if (g_str_equal(self->unit, "review")) {
        g_autofree char *id = version_qualify(version, review->id), *text = review_text(review);
        return add_item(self, id, text, metadata, err);
    }
    for (size_t f = 0; f < review->fields->len; f++) {
        json_object_set_new(metadata, "field", json_string(review_field(review, f)->name));
        if (export_field(self, review_field(review, f), metadata, err) < 0)
            return -1;
    }
    return 0;
}

static int export_corpus(exporter_t *self, const review_corpus_t *corpus, err_t *err)
{
    bool of_papers = g_str_equal(self->unit, "paragraph");
    for (size_t v = 0; v < corpus->versions->len; v++) {
        const version_t *version = review_corpus_get(corpus, v);
        if (of_papers && export_paragraphs(self, version, err) < 0)
            return -1;
        for (size_t r = 0; !of_papers && r < version->reviews->len; r++)
            if (export_review(self, version, version_review(version, r), err) < 0)
                return -1;
    }
    if (!self->items)
        return err_set(err, ERR_INPUT, "%s holds %s", corpus->name,
                       of_papers ? "no paper's text"
                                 : "no reviews; --unit paragraph exports its papers");
    return 0;
}

static int run(const args_t *args, err_t *err)
{
    const char *path = params_string(args->options, "output");
    if (writer_check_path(path, params_string(args->options, "format"), err) < 0)
        return -1;
    OWNED(review_corpus) *corpus = corpus_open(args->operands[0], args, 0, err);
    OWNED(output) *output = corpus ? output_open(path, err) : NULL;
    write_options_t settings = {params_string(args->options, "format")
                                    ?: writer_format_of_path(path)};
    OWNED(writer) *writer = output ? writer_open(output_stream(output), &settings, err) : NULL;
    exporter_t self = {writer, params_string(args->options, "unit"),
                       params_flag(args->options, "reviewers")};
    if (!writer || export_corpus(&self, corpus, err) < 0 || writer_finish(writer, err) < 0 ||
        output_commit(output, err) < 0)
        return -1;
    notes_print(writer_notes(writer));
    if (!g_str_equal(path, "-"))
        terminal_note("wrote %zu items to %s", self.items, path);
    return 0;
}

const command_t reviews_export_command = {
    .name = "reviews export",
    .operands = "CORPUS",
    .summary = "Turn a corpus into items for `import` and `sample`",
    .details =
        "Each item has its paper, version, field, score and license as metadata. " CORPUS_HELP,
    .example = "cartal reviews export ARR-22 -o sentences.jsonl\n"
               "cartal reviews export ARR-22 --unit review | cartal import reviews -",
    .options = {options, write_params, corpus_params},
    .run = run,
};
