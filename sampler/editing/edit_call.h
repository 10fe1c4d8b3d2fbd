/* What the operations that edit have in common. */
#pragma once

#include "sampler/service/operation.h"
#include "sampler/store/edit.h"

extern const param_t edit_result[];

/* Blocks. `plan` gets the call as its context. */
json_t *edit_call(call_t *call, int (*plan)(void *call, edit_t *edit, err_t *err), err_t *err);

/* Gives the plan its kind, and its line for people. */
void edit_describe(edit_t *edit, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* With a line such as "removed 3 items". */
void edit_describe_items(edit_t *edit, const char *kind, const char *verb, size_t n);
