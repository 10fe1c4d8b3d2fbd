/* Results on stdout: JSON Lines for programs, aligned columns for people. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

typedef struct table table_t;

/* `columns` lists the keys that people see, such as "rank id score text". JSON has all keys. */
table_t *table_new(bool json, const char *columns);
/* Takes the reference to `row`, an object. */
void table_add(table_t *self, json_t *row);
/* Prints what is still held back for alignment. */
void table_destroy(table_t **self_p);

/* A whole array of rows at once. Borrows it. */
void table_print(bool json, const char *columns, const json_t *rows);
/* One object: a JSON line, or a "key  value" line for each of its keys. Borrows it. */
void table_print_record(bool json, const json_t *record);
