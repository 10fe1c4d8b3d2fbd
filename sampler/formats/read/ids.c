#include "sampler/formats/read/ids.h"

#include "sampler/formats/read/row.h"
#include "sampler/formats/read/survey.h"

#include <xxhash.h>

enum {
    BATCH = 64
};

/* Ids wait here for their table entries to reach the cache. */
typedef struct {
    seen_t *seen;
    size_t n, lines[BATCH];
    uint64_t hashes[BATCH];
    bool by_votes; /* an id may come again with the same text */
    bool seen_votes;
    size_t repeat_line, blank_line; /* the first of each, or 0 */
} check_t;

static uint64_t hash(span_t text)
{
    return XXH3_64bits(text.bytes, text.length);
}

static void add_made(seen_t *occurrences, uint64_t key, const char *annotator, strings_t *ids)
{
    char id[32] = "t"; /* so that no spreadsheet takes it for a number */
    size_t length = 1;
    for (int shift = 60; shift >= 0; shift -= 4)
        id[length++] = "0123456789abcdef"[key >> shift & 15];
    uint32_t occurrence =
        ++*seen_slot(occurrences, *annotator ? key ^ hash(span_of(annotator)) : key);
    if (occurrence > 1)
        length += (size_t)snprintf(id + length, sizeof id - length, "-%u", occurrence);
    strings_add_bytes(ids, id, length);
}

void ids_make(seen_t *occurrences, items_t *items)
{
    const strings_t *texts = items->texts;
    strings_t *ids = items->ids;
    while (ids->n < texts->n) {
        uint64_t keys[BATCH];
        size_t n = MIN(texts->n - ids->n, BATCH);
        for (size_t i = 0, row = ids->n; i < n; i++, row++) {
            keys[i] = hash((span_t){strings_get(texts, row), strings_length(texts, row)});
            seen_prefetch(occurrences, keys[i]);
        }
        for (size_t i = 0; i < n; i++)
            add_made(occurrences, keys[i], strings_get(items->annotators, ids->n), ids);
    }
}

void ids_make_one(seen_t *occurrences, span_t text, strings_t *ids)
{
    add_made(occurrences, hash(text), "", ids);
}

bool ids_agree(seen_t *texts_by_id, span_t id, span_t text)
{
    uint32_t *known = seen_slot(texts_by_id, hash(id)), mark = (uint32_t)hash(text) | 1;
    if (!*known)
        *known = mark;
    return *known == mark;
}

static void check_waiting(check_t *check)
{
    for (size_t i = 0; i < check->n; i++)
        if (++*seen_slot(check->seen, check->hashes[i]) > 1 && !check->repeat_line)
            check->repeat_line = check->lines[i];
    check->n = 0;
}

static void check_later(check_t *check, span_t id, size_t line)
{
    check->lines[check->n] = line;
    check->hashes[check->n] = hash(id);
    seen_prefetch(check->seen, check->hashes[check->n]);
    if (++check->n == BATCH)
        check_waiting(check);
}

static span_t id_in(const record_t *record, span_t name)
{
    for (size_t i = 0; i < record->n; i++)
        if (span_equal(record->fields[i].name, name) && record->fields[i].kind != FIELD_NESTED)
            return record->fields[i].value;
    return span_of("");
}

static int check_record(check_t *check, columns_t *columns, row_t *row, err_t *err)
{
    const record_t *record = columns->records->record;
    span_t id = id_in(record, columns->id->name);
    if (!check->by_votes && !span_is_blank(id)) {
        check_later(check, id, record->line);
        return 0;
    }
    if (row_fill(row, columns, err) < 0)
        return -1;
    if (span_is_blank(row->text))
        return 0;
    check->seen_votes |= !span_is_blank(id) && *seen_slot(check->seen, hash(id));
    if (span_is_blank(id))
        check->blank_line = record->line;
    else if (!ids_agree(check->seen, id, row->text))
        check->repeat_line = record->line;
    return 0;
}

/* Returns 1 if columns->id will do, 0 if not, or -1. */
static int check_column(columns_t *columns, records_t *records, err_t *err)
{
    if (records_restart(records, err) < 0)
        return -1;
    OWNED(seen) *seen = seen_new();
    OWNED(row) *row = row_new();
    check_t check = {.seen = seen, .by_votes = records->tool || columns_voter(columns)};
    int found = 1;
    records->record->enough = check.by_votes ? span_of("") : columns->id->name;
    while (found > 0 && !check.blank_line && !check.repeat_line)
        if ((found = records_next(records, err)) > 0 && check_record(&check, columns, row, err) < 0)
            found = -1;
    records->record->enough = span_of("");
    check_waiting(&check);
    if (found < 0)
        return -1;
    if (!check.blank_line && !check.repeat_line) {
        columns->annotator = check.seen_votes ? columns_voter(columns) : NULL;
        return 1;
    }
    if (name_rank(columns->id->key, ROLE_ID) >= NAME_USUAL)
        notes_add(records->notes, records->source->name,
                  check.repeat_line ? check.repeat_line : check.blank_line,
                  "\"%s\" %s, so it is kept as metadata and not as the id; --id overrides that",
                  columns->id->name.bytes, check.repeat_line ? "repeats a value" : "is blank");
    return 0;
}

int ids_choose_column(columns_t *columns, records_t *records, err_t *err)
{
    g_autoptr(GPtrArray) candidates = columns_id_candidates(columns);
    bool trusted = columns->options->id || columns->options->mode == READ_LABELS;
    for (size_t i = 0; i < MIN(candidates->len, 4); i++) {
        columns->id = candidates->pdata[i];
        int good = trusted ? 1 : check_column(columns, records, err);
        if (good != 0)
            return MIN(good, 0);
    }
    columns->id = NULL;
    return 0;
}
