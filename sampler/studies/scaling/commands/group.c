#include "sampler/studies/scaling/commands/scaling.h"

const command_group_t scaling_commands = {
    "Best-worst scaling",
    (const command_t *const[]){&draw_command, &bws_tuples_command, &bws_simulate_command,
                               &bws_score_command, &bws_reliability_command, &bws_create_command,
                               &bws_next_command, &bws_judge_command, &bws_status_command,
                               &bws_admit_command, &bws_export_command, NULL},
};
