/* The options of a round, which are also settings of its project. options.lua keeps them. */
#pragma once

#include "proto/params.h"

/* As an encoder's name: remove the project's. */
#define NO_ENCODER "none"

enum {
    ROUND_OPTIONS_MAX = 63,
};

/* Every option, without its default: one that is left out comes from the project. Filled before
 * main runs. */
extern param_t round_option_params[ROUND_OPTIONS_MAX + 1];
/* Writes those into a table, and returns how many they are. */
size_t round_options_describe(param_t table[static ROUND_OPTIONS_MAX]);

/* Checks each option by itself, and adds the defaults in place. */
int round_options_complete(json_t *options, err_t *err);
/* A new object of the defaults. */
json_t *round_options_defaults(void);

/* Lays `changes` over `base`, leaves out the names in the array `unset` (or NULL), and returns the
 * options if they then go together. */
json_t *round_options_merge(const json_t *base, const json_t *changes, const json_t *unset,
                            err_t *err);
