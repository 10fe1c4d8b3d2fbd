/* The command table. Each group is defined beside its commands. */
#include "sampler/console/command.h"

extern const command_group_t lab_commands;
extern const command_group_t sampling_commands;
extern const command_group_t stack_commands;
extern const command_group_t project_commands;
extern const command_group_t round_commands;
extern const command_group_t annotation_commands;
extern const command_group_t editing_commands;
extern const command_group_t suggest_commands;
extern const command_group_t model_commands;
extern const command_group_t scaling_commands;
extern const command_group_t review_commands;
extern const command_group_t access_commands, label_studio_commands;

const command_group_t *const command_groups[] = {
    &sampling_commands,     //
    &stack_commands,        //
    &project_commands,      //
    &round_commands,        //
    &annotation_commands,   //
    &editing_commands,      //
    &suggest_commands,      //
    &lab_commands,          //
    &model_commands,        //
    &scaling_commands,      //
    &review_commands,       //
    &access_commands,       //
    &label_studio_commands, //
    NULL,
};
