/* How often a certificate is false, and how often one is reached, over made-up projects. */
#include "tests/support/made_up_goal.h"

#include <stdio.h>

enum {
    PROJECTS = 300
};

static void report(goal_kind_t kind, story_t story)
{
    static const char *const stories[N_STORIES] = {"usual", "barely", "random"};
    goal_t goal = {.kind = kind, .level = 0.95, .confidence = 0.95};
    int false_ones = 0, reached = 0;
    double answered = 0, fewest = 1, attempts = 0;
    for (uint64_t seed = 0; seed < PROJECTS; seed++) {
        ending_t ending = made_up_goal_run(&goal, story, seed);
        false_ones += ending.truth < goal.level;
        reached += ending.answered < 1;
        answered += ending.answered / PROJECTS;
        fewest = MIN(fewest, ending.answered);
        attempts += (double)ending.attempts / PROJECTS;
    }
    printf("%-8s  %-6s  %8d  %5d  %7d  %7.1f%%  %5.1f%%  %6.2f\n",
           kind == GOAL_RECALL ? "recall" : "accuracy", stories[story], PROJECTS, false_ones,
           reached, 100 * answered, 100 * fewest, attempts);
}

int main(void)
{
    puts("goal      story   projects  false  reached  answered  fewest  audits");
    for (goal_kind_t kind = GOAL_ACCURACY; kind <= GOAL_RECALL; kind++)
        for (story_t story = STORY_USUAL; story < N_STORIES; story++)
            report(kind, story);
    return 0;
}
