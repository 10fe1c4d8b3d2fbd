#include "sampler/console/command.h"

extern const command_t reviews_export_command, reviews_stats_command, reviews_convert_command,
    reviews_match_command, reviews_links_command, reviews_score_command, reviews_pragmatics_command,
    reviews_skim_command, reviews_check_command;

const command_group_t review_commands = {
    "Peer review",
    (const command_t *const[]){
        &reviews_export_command, &reviews_stats_command, &reviews_convert_command,
        &reviews_match_command, &reviews_links_command, &reviews_score_command,
        &reviews_pragmatics_command, &reviews_skim_command, &reviews_check_command, NULL},
};
