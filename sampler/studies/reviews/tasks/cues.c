#include "sampler/studies/reviews/tasks/cues.h"

bool cue_matches(const char *list, const char *word)
{
    const char start[] = {' ', word[0], '\0'};
    for (const char *entry = list; (entry = strstr(entry, start));) {
        size_t length = strcspn(++entry, " *");
        if (strncmp(entry, word, length) == 0 && (entry[length] == '*' || !word[length]))
            return true;
    }
    return false;
}

size_t cue_count(const char *list, const strings_t *words)
{
    size_t count = 0;
    for (size_t i = 0; i < words->n; i++)
        count += cue_matches(list, strings_get(words, i));
    return count;
}
