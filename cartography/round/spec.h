/* The options of a round as users give them: those that all strategies share, and each one's own.
 */
#pragma once

#include "cartography/strategies/options.h"

/* Describes round_spec_t: for command options, operation parameters and params_bind. */
extern const param_t round_params[];

round_spec_t round_spec_defaults(void);
/* What the table cannot check, such as the strategy's name. Fails with ERR_USAGE. */
int round_spec_check(const round_spec_t *self, err_t *err);
/* A sentence for each option that is set and has no effect on the spec's strategy, which exists.
 * With `picks_only`, those that shape only the map and the stored model count too. Caller frees. */
strings_t *round_spec_notes(const round_spec_t *self);
