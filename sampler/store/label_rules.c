#include "sampler/store/label_rules.h"

#include "sampler/formats/label.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/targets.h"

static int check_size(const char *label, err_t *err)
{
    size_t n_classes = 0;
    for (const char *name = label; *name; n_classes++) {
        size_t length = strcspn(name, LABEL_SEPARATOR);
        if (length > FORMAT_MAX_NAME)
            return err_set(err, ERR_INPUT, "a score or a class name has more than %d bytes",
                           FORMAT_MAX_NAME);
        name += length + (name[length] != '\0');
    }
    if (n_classes > LABEL_MAX_CLASSES)
        return err_set(err, ERR_LIMIT, "a label may have at most %d classes, not %zu",
                       LABEL_MAX_CLASSES, n_classes);
    if (strlen(label) > LABEL_MAX_BYTES)
        return err_set(err, ERR_LIMIT, "a label may have at most %d KB", LABEL_MAX_BYTES >> 10);
    return 0;
}

/* label_check decides. This words its refusal for a project. */
static int check_form(const char *label, task_t task, err_t *err)
{
    if (label_check(label, task, err) == 0)
        return 0;
    const char *name = task_name(task);
    if (strcmp(label, LABEL_NONE) == 0)
        return err_set(err, ERR_INPUT,
                       "its label is empty; skip or retract the item instead. An empty list says "
                       "that no class applies, and the project's task is %s, not multilabel",
                       name);
    if (label_has_several(label))
        return err_set(err, ERR_INPUT,
                       "a label has several classes, and the project's task is %s, not multilabel",
                       name);
    if (label_score(label, NULL))
        return err_set(err, ERR_INPUT, "the score %.60s is too large: a score lies within ±3.4e38",
                       label);
    return err_set(err, ERR_INPUT, "'%.100s' is not a number, and the project's task is %s", label,
                   name);
}

int label_admit(const char *label, const char *task, err_t *err)
{
    return check_size(label, err) < 0 ? -1 : check_form(label, task_parse(task), err);
}

int label_admit_any(json_t *args, const char *label, const char *place, err_t *err)
{
    if (check_size(label, err) < 0)
        return -1;
    if (!json_object_get(args, "refusals"))
        json_object_set_new(args, "refusals", json_object());
    json_t *refusals = json_object_get(args, "refusals");
    for (task_t task = TASK_CLASSIFY; task <= TASK_REGRESS; task++) {
        err_t refusal;
        if (json_object_get(refusals, task_name(task)) || check_form(label, task, &refusal) == 0)
            continue;
        if (place)
            err_prefix(&refusal, "%s", place);
        g_autofree char *message = g_utf8_make_valid(refusal.message, -1);
        json_object_set_new(refusals, task_name(task), json_string(message));
    }
    return 0;
}

int class_name_admit(const char *name, err_t *err)
{
    size_t length = strlen(name);
    bool is_fit =
        length > 0 && length <= FORMAT_MAX_NAME && name[0] != ' ' && name[length - 1] != ' ';
    for (size_t i = 0; is_fit && i < length; i++)
        is_fit = !g_ascii_iscntrl(name[i]);
    return is_fit ? 0 : err_set(err, ERR_USAGE, "'%.100s' cannot name a class", name);
}
