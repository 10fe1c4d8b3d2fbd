/* What a command of the `cartal` binary is.
 *
 * An option that is not a list takes one value. One that writes a single format says so in its
 * value's name, and a path that promises another is refused before the command runs: OUT.html, or
 * for -o also MODEL and BACKUP. */
#pragma once

#include "proto/params.h"
#include "sampler/service/operation.h"

enum {
    COMMAND_MAX_TABLES = 8
};

typedef struct {
    json_t *options;             /* checked, with defaults; read with params_int and the like */
    const char *const *operands; /* NULL-terminated */
    size_t n_operands;
    bool json;                          /* --json, which every command takes */
    const operation_list_t *operations; /* all that a server of this release offers */
} args_t;

typedef struct {
    const char *name;     /* one word, or two: "bws score" */
    const char *operands; /* "PROJECT FILE...": [X] is optional, X... repeats. Sets the count. */
    const char *summary;  /* one line, capitalized, without a final stop */
    const char *details;  /* a paragraph for --help, or NULL */
    const char *example;  /* one or more lines that start with "cartal" */
    const param_t *options[COMMAND_MAX_TABLES + 1];
    /* ERR_USAGE makes the exit status 2, and any other failure 1. */
    int (*run)(const args_t *args, err_t *err);
} command_t;

/* Commands that `cartal --help` lists under one heading. */
typedef struct {
    const char *title;
    const command_t *const *commands; /* NULL-terminated */
} command_group_t;

/* Every group, NULL-terminated. */
extern const command_group_t *const command_groups[];

/* Parses the words after the command's name (argv[0] is skipped) and runs it. */
int command_run(const command_t *command, const operation_list_t *operations, int argc, char **argv,
                err_t *err);

/* "top-up" for top_up. Caller frees. */
char *command_option_name(const param_t *param);
/* The option's help with its choices, default and variable. Caller frees. */
char *command_option_help(const param_t *param);
