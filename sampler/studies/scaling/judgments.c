/* Reads judgments: a table of tuples, with a column for the best pick and one for the worst. */
#include "proto/params.h"
#include "sampler/studies/scaling/read.h"
#include "sampler/studies/scaling/tuple_table.h"

typedef enum {
    AS_ITEMS,
    FROM_ONE, /* 1, 2, 3 or A, B, C */
    FROM_ZERO,
    N_READINGS,
} reading_t;

typedef struct {
    const study_t *study;
    const char *path;
    const grid_t *grid;
    const bws_tuples_t *tuples;
    const strings_t *picks[2];  /* best, worst */
    const strings_t *tuple_ids; /* or NULL */
} sheet_t;

static const strings_t *first_column(const grid_t *grid, const char *const *names)
{
    const strings_t *column = NULL;
    while (*names && !column)
        column = grid_column(grid, *names++);
    return column;
}

/* `column` may be NULL. Caller frees. */
static char *trimmed_cell(const strings_t *column, size_t row)
{
    return g_strstrip(g_strdup(column ? strings_get(column, row) : ""));
}

static char *pick_text(const sheet_t *self, size_t row, size_t end)
{
    return trimmed_cell(self->picks[end], row);
}

static bool is_judged(const sheet_t *self, size_t row)
{
    g_autofree char *best = pick_text(self, row, 0);
    g_autofree char *worst = pick_text(self, row, 1);
    return *best || *worst;
}

/* The position of a row's best (0) or worst (1) pick under one reading, or -1. */
static int position(const sheet_t *self, size_t row, size_t end, reading_t reading)
{
    g_autofree char *pick = pick_text(self, row, end);
    int size = (int)self->tuples->size;
    if (reading == AS_ITEMS) {
        const uint32_t *items = self->tuples->items + row * self->tuples->size;
        int64_t named = study_find_item(self->study, pick);
        for (int i = 0; i < size; i++)
            if (items[i] == named ||
                (named < 0 && !strcmp(pick, study_text(self->study, items[i]))))
                return i;
        return -1;
    }
    char *rest = pick + 1;
    double place = reading == FROM_ONE && g_ascii_isalpha(*pick)
                       ? g_ascii_toupper(*pick) - 'A'
                       : g_ascii_strtod(pick, &rest) - (reading == FROM_ONE);
    return *pick && !*rest && place >= 0 && place < size && place == (int)place ? (int)place : -1;
}

/* How well one reading fits the sheet. */
typedef struct {
    size_t misfits, row, end; /* the first misfit */
    bool differs;             /* from reading the picks as items */
} fit_t;

static fit_t try_reading(const sheet_t *self, reading_t reading)
{
    fit_t fit = {0};
    for (size_t row = 0; row < self->grid->n_rows; row++) {
        for (size_t end = 0; end < 2 && is_judged(self, row); end++) {
            int at = position(self, row, end, reading);
            if (at < 0 && !fit.misfits++)
                fit.row = row, fit.end = end;
            fit.differs = fit.differs || at != position(self, row, end, AS_ITEMS);
        }
    }
    return fit;
}

static int refuse(const sheet_t *self, const fit_t *fit, reading_t reading, err_t *err)
{
    g_autofree char *pick = pick_text(self, fit->row, fit->end);
    const char *end = fit->end ? "worst" : "best";
    if (!*pick)
        err_set(err, ERR_INPUT, "the %s pick is blank", end);
    else if (reading == AS_ITEMS)
        err_set(err, ERR_INPUT, "the %s pick, \"%.200s\", is not one of this row's items", end,
                pick);
    else
        err_set(err, ERR_INPUT, "the %s pick, \"%.200s\", is not a position from %d to %zu", end,
                pick, reading == FROM_ONE, self->tuples->size - (reading == FROM_ZERO));
    return err_prefix(err, "%s:%zu", self->path, self->grid->lines[fit->row]);
}

/* One reading holds for the whole file, so that a slip in one row cannot change its meaning. */
static int choose_reading(const sheet_t *self, const char *picks, reading_t *chosen, err_t *err)
{
    reading_t first = g_strcmp0(picks, "positions") ? AS_ITEMS : FROM_ONE;
    reading_t last = g_strcmp0(picks, "items") ? FROM_ZERO : AS_ITEMS;
    fit_t fits[N_READINGS] = {0};
    *chosen = first;
    for (reading_t reading = first; reading <= last; reading++) {
        fits[reading] = try_reading(self, reading);
        if (fits[reading].misfits < fits[*chosen].misfits)
            *chosen = reading;
    }
    if (fits[*chosen].misfits)
        return refuse(self, &fits[*chosen], *chosen, err);
    if (*chosen == AS_ITEMS && !fits[FROM_ONE].misfits && fits[FROM_ONE].differs &&
        !grid_column(self->grid, "BestItem"))
        return err_set(err, ERR_INPUT,
                       "%s: the picks could be items or positions; say which with --picks",
                       self->path);
    return 0;
}

static void note_rows(strings_t *notes, const char *path, const char *what, size_t n)
{
    g_autofree char *note = g_strdup_printf("%s: rows %s: %zu", path, what, n);
    if (n)
        strings_add(notes, note);
}

static void add_rows(study_t *study, const sheet_t *sheet, reading_t reading, const char *annotator,
                     strings_t *notes)
{
    const strings_t *names = first_column(
        sheet->grid, (const char *[]){"annotator", "annotator_id", "worker_id", "worker", "rater",
                                      "judge", "user", "username", NULL});
    size_t size = sheet->tuples->size, blank = 0, same = 0;
    for (size_t row = 0; row < sheet->grid->n_rows; row++) {
        if (!is_judged(sheet, row)) {
            blank++;
            continue;
        }
        g_autofree char *name = trimmed_cell(names, row);
        g_autofree char *tuple_id = trimmed_cell(sheet->tuple_ids, row);
        bws_judgment_t judgment = {.annotator =
                                       study_add_annotator(study, *name ? name : annotator),
                                   .size = (uint8_t)size,
                                   .best = (uint8_t)position(sheet, row, 0, reading),
                                   .worst = (uint8_t)position(sheet, row, 1, reading)};
        memcpy(judgment.items, sheet->tuples->items + row * size, size * sizeof *judgment.items);
        study_add_judgment(study, &judgment, tuple_id);
        same += judgment.best == judgment.worst;
    }
    note_rows(notes, sheet->path, "with no picks, left out", blank);
    note_rows(notes, sheet->path, "with one item as both best and worst, counted as they are",
              same);
    note_rows(notes, sheet->path, "whose positions were read as counting from 0",
              reading == FROM_ZERO ? sheet->grid->n_rows - blank : 0);
}

/* For rows that list no items: in each tuple, the items are called 1, 2, 3 and so on. */
static bws_tuples_t *numbered_tuples(study_t *study, size_t n)
{
    bws_tuples_t *tuples = bws_tuples_new(n, BWS_MAX_SIZE);
    for (size_t i = 0; i < n * BWS_MAX_SIZE; i++)
        tuples->items[i] = study_add_item(study, (char[]){(char)('1' + i % BWS_MAX_SIZE), 0}, NULL);
    return tuples;
}

/* A sheet that we wrote keeps its own names, whatever the options say of other files. */
static const strings_t *pick_column(const grid_t *grid, const char *named, const char *const *usual)
{
    return named ? first_column(grid, (const char *[]){named, usual[0], NULL})
                 : first_column(grid, usual);
}

static int find_columns(sheet_t *self, const judgment_options_t *options, err_t *err)
{
    self->picks[0] =
        pick_column(self->grid, options->best, (const char *[]){"BestItem", "best", "most", NULL});
    self->picks[1] = pick_column(self->grid, options->worst,
                                 (const char *[]){"WorstItem", "worst", "least", NULL});
    self->tuple_ids = first_column(self->grid, (const char *[]){"Tuple", "id", NULL});
    const char *missing = !self->picks[0]   ? "BestItem or best, and none that --best names"
                          : !self->picks[1] ? "WorstItem or worst, and none that --worst names"
                          : options->by_tuple_id && !self->tuple_ids ? "Tuple or id"
                                                                     : NULL;
    if (!missing)
        return 0;
    g_autofree char *names = grid_names(self->grid);
    return err_set(err, ERR_INPUT, "%s: no column %s; found: %s", self->path, missing, names);
}

judgment_options_t judgment_options(const json_t *values)
{
    return (judgment_options_t){.read = read_options(values, READ_ITEMS),
                                .picks = params_string(values, "picks"),
                                .annotator = "",
                                .items = params_string(values, "item_columns"),
                                .best = params_string(values, "best"),
                                .worst = params_string(values, "worst")};
}

int study_read_judgments(study_t *study, const char *path, const judgment_options_t *options,
                         strings_t *notes, err_t *err)
{
    OWNED(grid) *grid = grid_read(path, &options->read, err);
    if (!grid || grid_name_tuples(grid, options->items, path, notes, err) < 0)
        return -1;
    OWNED(bws_tuples) *tuples = options->by_tuple_id && !grid_has_tuples(grid)
                                    ? numbered_tuples(study, grid->n_rows)
                                    : tuples_from_grid(study, grid, path, err);
    sheet_t sheet = {study, path, grid, tuples};
    if (!tuples || find_columns(&sheet, options, err))
        return -1;
    bws_judgments_t earlier = study_judgments(study);
    if (earlier.n && tuples->n && earlier.all->size != tuples->size)
        return err_set(err, ERR_INPUT, "%s: tuples of %zu, where earlier files have tuples of %d",
                       path, tuples->size, earlier.all->size);
    reading_t reading;
    if (choose_reading(&sheet, options->picks, &reading, err))
        return -1;
    add_rows(study, &sheet, reading, options->annotator, notes);
    return 0;
}
