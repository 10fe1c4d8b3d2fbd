/* `cartal draw`: a seeded, perhaps stratified, random subset of some files. */
#include "cartography/base/rng.h"
#include "cartography/text/fold.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/file.h"
#include "sampler/formats/label.h"
#include "sampler/formats/read/where.h"
#include "sampler/formats/write/writer.h"
#include "sampler/studies/scaling/commands/scaling.h"

typedef struct {
    uint64_t lot; /* from the text and the seed, so the order of the rows does not matter */
    size_t row;
} ticket_t;

typedef struct {
    const json_t *options;
    where_t *where;
    GHashTable *seen; /* fingerprints of the texts that are excluded or already in */
    items_t *items;
    GTree *strata; /* each value of --by, to a GArray of ticket_t */
    bool has_by_column;
} urn_t;

/* Returns whether the fingerprint is new. */
static bool remember(urn_t *self, uint64_t fingerprint)
{
    return g_hash_table_add(self->seen, g_memdup2(&fingerprint, sizeof fingerprint));
}

static uint64_t fingerprint_of(const item_t *item)
{
    return text_fingerprint(item->text, strlen(item->text));
}

/* The row's metadata with its label, so that --by and --where can name that column too. */
static json_t *columns_of(const item_t *item, const char *label_column)
{
    json_t *columns = *item->metadata ? json_loads(item->metadata, 0, NULL) : json_object();
    if (label_column)
        json_object_set_new(columns, label_column, label_to_json(item->label));
    return columns;
}

static int add_row(urn_t *self, const item_t *item, const char *label_column, err_t *err)
{
    json_auto_t *columns = columns_of(item, label_column);
    g_autofree char *text = json_dumps(columns, JSON_COMPACT);
    uint64_t fingerprint = fingerprint_of(item);
    if (!where_matches(self->where, text ? text : item->metadata) || !remember(self, fingerprint))
        return 0;
    const char *by = params_string(self->options, "by");
    const json_t *value = by ? json_object_get(columns, by) : NULL;
    self->has_by_column |= value != NULL;
    char *name = value ? label_from_json(value, err) : g_strdup("");
    if (!name)
        return -1;
    GArray *tickets = g_tree_lookup(self->strata, name);
    if (tickets)
        g_free(name);
    else
        g_tree_insert(self->strata, name, tickets = g_array_new(false, false, sizeof(ticket_t)));
    ticket_t ticket = {rng_mix(fingerprint, (uint64_t)params_int(self->options, "seed")),
                       self->items->n};
    g_array_append_val(tickets, ticket);
    items_add(self->items, item);
    return 0;
}

static int add_file(urn_t *self, const char *path, err_t *err)
{
    read_options_t options = read_options(self->options, READ_ITEMS);
    OWNED(reader) *reader = reader_open(path, &options, err);
    if (!reader)
        return -1;
    for (;;) {
        OWNED(items) *rows = NULL;
        if (reader_next(reader, &rows, err))
            return -1;
        if (!rows)
            break;
        json_auto_t *description = reader_describe(reader);
        for (size_t r = 0; r < rows->n; r++) {
            item_t item = items_get(rows, r);
            if (add_row(self, &item, params_string(description, "label_column"), err))
                return err_prefix(err, "%s:%zu", path, item.line);
        }
    }
    notes_print(reader_notes(reader));
    return 0;
}

static int fill(urn_t *self, const char *const *paths, err_t *err)
{
    const json_t *excluded = json_object_get(self->options, "exclude");
    for (size_t i = 0; i < json_array_size(excluded); i++) {
        const char *path = json_string_value(json_array_get(excluded, i));
        OWNED(items) *rows = items_read_noting(path, NULL, READ_ITEMS, err);
        if (!rows)
            return -1;
        for (size_t r = 0; r < rows->n; r++) {
            item_t item = items_get(rows, r);
            remember(self, fingerprint_of(&item));
        }
    }
    for (; *paths; paths++)
        if (add_file(self, *paths, err))
            return -1;
    return 0;
}

static int compare_tickets(const void *a, const void *b)
{
    const ticket_t *x = a, *y = b;
    return (x->lot > y->lot) - (x->lot < y->lot);
}

/* Takes one row from each stratum in turn, until there are enough. */
static void choose(const urn_t *self, size_t wanted, bool *chosen)
{
    g_auto(GQueue) turns = G_QUEUE_INIT;
    for (GTreeNode *node = g_tree_node_first(self->strata); node; node = g_tree_node_next(node)) {
        g_array_sort(g_tree_node_value(node), compare_tickets);
        g_queue_push_tail(&turns, node);
    }
    for (size_t taken = 0; taken < wanted;) {
        GTreeNode *node = g_queue_pop_head(&turns);
        GArray *tickets = g_tree_node_value(node);
        if (!tickets->len) {
            terminal_note("\"%s\" ran out of rows, so the others get more",
                          (const char *)g_tree_node_key(node));
            continue;
        }
        chosen[g_array_index(tickets, ticket_t, tickets->len - 1).row] = true;
        g_array_set_size(tickets, tickets->len - 1);
        g_queue_push_tail(&turns, node);
        taken++;
    }
}

static items_t *draw(const urn_t *self, err_t *err)
{
    size_t n = self->items->n, wanted = (size_t)params_int(self->options, "count");
    if (!n || wanted > n) {
        err_set(err, ERR_INPUT, "too few rows: %zu distinct texts are left to draw from", n);
        return NULL;
    }
    const char *by = params_string(self->options, "by");
    if (by && !self->has_by_column) {
        err_set(err, ERR_INPUT, "there is no column \"%s\" to draw by", by);
        return NULL;
    }
    g_autofree bool *chosen = g_new0(bool, n);
    choose(self, wanted, chosen);
    const char *label = params_string(self->options, "set_label");
    items_t *drawn = items_new();
    for (size_t r = 0; r < n; r++) {
        item_t item = items_get(self->items, r);
        item.label = label ? label : item.label;
        if (chosen[r] || !wanted)
            items_add(drawn, &item);
    }
    return drawn;
}

static int write_items(const char *path, const items_t *items, err_t *err)
{
    OWNED(output) *output = output_open(path, err);
    write_options_t options = {.format = writer_format_of_path(path)};
    OWNED(writer) *writer = output ? writer_open(output_stream(output), &options, err) : NULL;
    if (!writer || writer_add_items(writer, items, err) || writer_finish(writer, err))
        return -1;
    notes_print(writer_notes(writer));
    return output_commit(output, err);
}

static void print_items(const items_t *items)
{
    OWNED(table) *table = table_new(false, "id label text");
    for (size_t r = 0; r < items->n; r++) {
        item_t item = items_get(items, r);
        table_add(table, json_pack("{s:s, s:o, s:s}", "id", item.id, "label",
                                   label_to_json(item.label), "text", item.text));
    }
}

static int compare_names(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static int run_draw(const args_t *args, err_t *err)
{
    OWNED(where) *where = where_new(json_object_get(args->options, "where"), err);
    OWNED(items) *items = items_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GTree) strata =
        g_tree_new_full(compare_names, NULL, g_free, (GDestroyNotify)g_array_unref);
    urn_t urn = {args->options, where, seen, items, strata};
    OWNED(items) *drawn = where && !fill(&urn, args->operands, err) ? draw(&urn, err) : NULL;
    if (!drawn)
        return -1;
    terminal_note("drew %zu of %zu distinct texts", drawn->n, items->n);
    const char *output = params_string(args->options, "output");
    if (output || args->json)
        return write_items(output ? output : "-", drawn, err);
    print_items(drawn);
    return 0;
}

const command_t draw_command = {
    "draw",
    "FILE...",
    "Draw a random or stratified subset of some files",
    "For building a seed, a pool or a set to scale. Texts that are equal after case and space "
    "folding count as one. Without -n it keeps every row that the filters let through.",
    "cartal draw sentences.csv -n 750 --by sentiment --set-label academic -o seed.jsonl\n"
    "cartal draw sentences.csv --where sentiment=NEG --exclude seed.jsonl -o pool.jsonl",
    {(const param_t[]){
         {"count", PARAM_INT, "N", "Rows to draw", .min = 1, .max = 1e9, .letter = 'n'},
         {"by", PARAM_STRING, "COLUMN", "Draw equally from each value of this column"},
         {"where", PARAM_STRINGS, "KEY=VALUE", "Only rows with this value"},
         {"exclude", PARAM_STRINGS, "FILE", "Leave out the texts in this file"},
         {"set_label", PARAM_STRING, "LABEL", "Give every drawn row this label"},
         {"seed", PARAM_INT, "K", "Seed of the draw", "0"},
         {"output", PARAM_STRING, "FILE", "Write here, in the format that the name suggests",
          .letter = 'o'},
         {0},
     },
     read_params},
    run_draw,
};
