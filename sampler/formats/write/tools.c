/* What the annotation tools import. Those that number items themselves get our id as "item_id". */
#include "sampler/formats/label.h"
#include "sampler/formats/tools/tool.h"
#include "sampler/formats/write/json.h"

/* For a labeling setup with <Text name="text" value="$text"/> and a control named "label". */
static int add_label_studio(writer_t *writer, const item_t *item, err_t *err G_GNUC_UNUSED)
{
    append_string(writer, "{\"data\":{\"text\":", item->text);
    append_string(writer, ",\"item_id\":", item->id);
    append_extras(writer);
    g_string_append(writer->buffer, ",\"annotations\":[");
    if (*item->label) {
        g_string_append(writer->buffer,
                        "{\"result\":[{\"from_name\":\"label\",\"to_name\":\"text\",\"type\":");
        if (writer->options.scores)
            append_label(writer, "\"number\",\"value\":{\"number\":", item->label);
        else
            append_classes(writer, "\"choices\",\"value\":{\"choices\":", item->label);
        g_string_append(writer->buffer, "}}]}");
    }
    g_string_append(writer->buffer, "]}");
    return 0;
}

static int add_doccano(writer_t *writer, const item_t *item, err_t *err G_GNUC_UNUSED)
{
    append_string(writer, "{\"text\":", item->text);
    append_classes(writer, ",\"label\":", item->label);
    append_string(writer, ",\"item_id\":", item->id);
    append_extras(writer);
    return 0;
}

static int add_prodigy(writer_t *writer, const item_t *item, err_t *err G_GNUC_UNUSED)
{
    const strings_t *classes = writer->options.classes;
    append_string(writer, "{\"text\":", item->text);
    append_string(writer, ",\"meta\":{\"item_id\":", item->id);
    append_extras(writer);
    for (size_t i = 0; classes && i < classes->n; i++) {
        append_string(writer, i ? ",{\"id\":" : ",\"options\":[{\"id\":", strings_get(classes, i));
        append_string(writer, ",\"text\":", strings_get(classes, i));
        g_string_append(writer->buffer, i + 1 < classes->n ? "}" : "}]");
    }
    if (*item->label)
        append_classes(writer, ",\"answer\":\"accept\",\"accept\":", item->label);
    g_string_append_c(writer->buffer, '}');
    return 0;
}

/* For a dataset with a field named "text" and a question named "label". */
static int add_argilla(writer_t *writer, const item_t *item, err_t *err G_GNUC_UNUSED)
{
    append_string(writer, "{\"id\":", item->id);
    append_string(writer, ",\"fields\":{\"text\":", item->text);
    g_string_append(writer->buffer, "},\"metadata\":{");
    append_extras(writer);
    g_string_append(writer->buffer, ",\"suggestions\":{},\"responses\":{");
    if (*item->label) {
        bool is_user = g_uuid_string_is_valid(item->annotator);
        writer->losses[LOSS_USERS] += !is_user;
        append_label(writer, "\"label\":[{\"value\":", item->label);
        append_string(writer, ",\"user_id\":", is_user ? item->annotator : ARGILLA_NOBODY);
        g_string_append(writer->buffer, "}]");
    }
    g_string_append(writer->buffer, "}}");
    return 0;
}

const layout_t layout_label_studio = {
    .name = "label-studio",
    .media_type = "application/json",
    .add = add_label_studio,
    .reserved = " item_id ",
    .json = true,
    .array = true,
};

const layout_t layout_doccano = {
    .name = "doccano",
    .media_type = "application/x-ndjson",
    .add = add_doccano,
    .reserved = " item_id Comments ",
    .no_empty_answer = true,
    .json = true,
};

const layout_t layout_prodigy = {
    .name = "prodigy",
    .media_type = "application/x-ndjson",
    .add = add_prodigy,
    .reserved = " item_id ",
    .json = true,
};

const layout_t layout_argilla = {
    .name = "argilla",
    .media_type = "application/json",
    .add = add_argilla,
    .reserved = " item_id ",
    .json = true,
    .array = true,
};
