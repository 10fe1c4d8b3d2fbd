/* What a file format is, on the way out. Each is one row of the table in writer.c. */
#pragma once

#include "sampler/formats/items.h"
#include "sampler/formats/parse/record.h"
#include "sampler/formats/write_options.h"

#include <stdio.h>

typedef struct writer writer_t;

/* What an item can lose on the way. writer.c has a sentence for each. */
typedef enum {
    LOSS_IDS,
    LOSS_LABELS,
    LOSS_METADATA,
    LOSS_ANNOTATORS,
    LOSS_INHERITED,
    LOSS_TYPES,
    LOSS_KEY_NAMES,
    LOSS_SPACING,
    LOSS_LABEL_SPACES,
    LOSS_LABEL_WORDS,
    LOSS_TEXTS,
    LOSS_UNLABELED,
    LOSS_USERS,
    LOSS_UNTAGGED,
    LOSS_EMPTY_ANSWERS,
    N_LOSSES,
} loss_t;

typedef struct {
    const char *name;
    const char *extensions; /* each between spaces */
    const char *media_type;
    /* Appends to the writer's buffer. Its `extras` are this item's. */
    int (*add)(writer_t *writer, const item_t *item, err_t *err);
    int (*finish)(writer_t *writer, err_t *err); /* optional */
    void (*close)(void *state);                  /* optional */
    const char *reserved; /* keys that metadata may not have, besides ours; each between spaces */
    bool json;            /* `add` appends one value, without a line end */
    bool array;           /* of those values */
    bool bare;            /* has no place for ids, metadata, annotators or marks */
    bool no_empty_answer; /* "no class applies" looks like no label */
} layout_t;

extern const layout_t layout_jsonl, layout_json, layout_csv, layout_tsv, layout_xlsx, layout_ris,
    layout_lines, layout_fasttext, layout_libsvm, layout_label_studio, layout_doccano,
    layout_prodigy, layout_argilla;

struct writer {
    const layout_t *layout;
    write_options_t options;
    FILE *out;
    bool terminal;
    GString *buffer;
    /* The item's metadata, then its annotator and its mark, under names that the layout allows. */
    record_t *extras;
    GStringChunk *new_names;
    void *state; /* the layout's own */
    size_t n_items, losses[N_LOSSES];
    strings_t *notes;
};

/* Writes the buffer out. */
int writer_flush(writer_t *self, err_t *err);
/* The same, once it holds enough. */
int writer_drain(writer_t *self, err_t *err);
