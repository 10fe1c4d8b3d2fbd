#include "sampler/doors/label_studio/config.h"

#include "sampler/formats/json_text.h"
#include "sampler/formats/limits.h"

#include <libxml/parser.h>

enum {
    MAX_CONFIG_BYTES = 1 << 20
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* NULL where absent. Caller frees. */
static char *attribute(const xmlNode *node, const char *name)
{
    xmlChar *value = xmlGetProp(node, (const xmlChar *)name);
    char *copy = g_strdup((const char *)value);
    xmlFree(value);
    return copy;
}

static bool attribute_is(const xmlNode *node, const char *name, const char *value)
{
    g_autofree char *found = attribute(node, name);
    return found && g_ascii_strcasecmp(found, value) == 0;
}

static bool is_tag(const xmlNode *node, const char *tag)
{
    return g_ascii_strcasecmp((const char *)node->name, tag) == 0;
}

static void collect(xmlNode *node, const char *tag, GPtrArray *found)
{
    if (is_tag(node, tag))
        g_ptr_array_add(found, node);
    for (xmlNode *child = xmlFirstElementChild(node); child; child = xmlNextElementSibling(child))
        collect(child, tag, found);
}

static GPtrArray *find_tags(xmlNode *root, const char *tag)
{
    GPtrArray *found = g_ptr_array_new();
    collect(root, tag, found);
    return found;
}

/* The values that the tags for text show, by the tag's name. */
static GHashTable *find_texts(xmlNode *root)
{
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) tags = find_tags(root, "Text");
    collect(root, "HyperText", tags);
    for (unsigned i = 0; i < tags->len; i++) {
        g_autofree char *name = attribute(tags->pdata[i], "name");
        g_autofree char *value = attribute(tags->pdata[i], "value");
        if (name && value && strchr(value, '$') &&
            !attribute_is(tags->pdata[i], "valueType", "url"))
            g_hash_table_insert(keys, g_steal_pointer(&name), g_steal_pointer(&value));
    }
    return keys;
}

/* A choice, or its path, as a class name. Caller frees. */
static char *class_of(const json_t *choice)
{
    GString *name = g_string_new(json_string_value(choice));
    for (size_t i = 0; i < json_array_size(choice); i++)
        json_text_append_plain(g_string_append(name, i ? "/" : ""), json_array_get(choice, i));
    return g_string_free(name, FALSE);
}

static void read_choices(ls_config_t *self, xmlNode *parent, const json_t *above)
{
    for (xmlNode *node = xmlFirstElementChild(parent); node; node = xmlNextElementSibling(node)) {
        g_autofree char *alias = attribute(node, "alias"), *value = attribute(node, "value");
        json_auto_t *path = self->paths ? json_copy((json_t *)above) : json_array();
        if (is_tag(node, "Choice") && (alias || value)) {
            json_array_append_new(path, json_string(alias ? alias : value));
            g_ptr_array_add(self->choices, class_of(path));
            json_object_set(self->paths, self->choices->pdata[self->choices->len - 1], path);
        }
        read_choices(self, node, path);
    }
}

/* NULL where the control is not about a whole text. */
static ls_config_t *read_control(xmlNode *control, GHashTable *texts)
{
    OWNED(ls_config) *self = g_new0(ls_config_t, 1);
    self->from_name = attribute(control, "name");
    self->to_name = attribute(control, "toName");
    self->text_value = self->to_name ? g_strdup(g_hash_table_lookup(texts, self->to_name)) : NULL;
    if (!self->from_name || !self->text_value || attribute_is(control, "perRegion", "true") ||
        attribute_is(control, "labeling", "true"))
        return NULL;
    bool taxonomy = is_tag(control, "Taxonomy");
    self->type = taxonomy ? "taxonomy" : "choices";
    self->multiple = taxonomy ? !attribute_is(control, "maxUsages", "1")
                              : attribute_is(control, "choice", "multiple");
    self->paths = taxonomy || attribute_is(control, "allowNested", "true") ? json_object() : NULL;
    self->choices = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *top = json_array();
    read_choices(self, control, top);
    return g_steal_pointer(&self);
}

ls_config_t *ls_config_parse(const char *xml, err_t *err)
{
    size_t size = xml ? strlen(xml) : 0;
    if (size > MAX_CONFIG_BYTES) {
        err_set(err, ERR_LIMIT, "the labeling configuration is larger than 1 MiB");
        return NULL;
    }
    g_autoptr(xmlDoc) document = xmlReadMemory(
        xml, (int)size, NULL, "UTF-8", XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (!document || document->intSubset) {
        err_set(err, ERR_INPUT, "the labeling configuration must be XML without a DOCTYPE");
        return NULL;
    }
    g_autoptr(GHashTable) texts = find_texts(xmlDocGetRootElement(document));
    g_autoptr(GPtrArray) controls = find_tags(xmlDocGetRootElement(document), "Choices");
    collect(xmlDocGetRootElement(document), "Taxonomy", controls);
    ls_config_t *first = NULL;
    unsigned n_controls = 0;
    for (unsigned i = 0; i < controls->len; i++) {
        OWNED(ls_config) *each = read_control(controls->pdata[i], texts);
        n_controls += each != NULL;
        first = first ? first : g_steal_pointer(&each);
    }
    if (first)
        first->n_controls = n_controls;
    else
        err_set(
            err, ERR_INPUT,
            "the labeling configuration needs a <Choices> whose toName is a <Text value=\"$...\">; "
            "the choices must be of the whole text, and the text in the task and not at a URL");
    return first;
}

void ls_config_destroy(ls_config_t **self_p)
{
    ls_config_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->from_name);
    g_free(self->to_name);
    g_free(self->text_value);
    json_decref(self->paths);
    g_clear_pointer(&self->choices, g_ptr_array_unref);
    g_free(self);
}

char *ls_config_write(const json_t *classes, bool multiple)
{
    GString *xml = g_string_new("<View>\n  <Text name=\"text\" value=\"$text\"/>\n");
    g_string_append_printf(xml, "  <Choices name=\"label\" toName=\"text\" choice=\"%s\">\n",
                           multiple ? "multiple" : "single");
    for (size_t i = 0; i < json_array_size(classes); i++) {
        g_autofree char *name =
            g_markup_escape_text(json_string_value(json_array_get(classes, i)), -1);
        g_string_append_printf(xml, "    <Choice value=\"%s\"/>\n", name);
    }
    return g_string_free(g_string_append(xml, "  </Choices>\n</View>"), FALSE);
}

/* The length of "doc.parts[0]" after a '$'. */
static size_t variable_length(const char *name)
{
    const char *end = name;
    while (g_ascii_isalnum(*end) || (*end && strchr("_.[]-", *end)) || (unsigned char)*end >= 0x80)
        end++;
    while (end > name && strchr(".-", end[-1]))
        end--;
    return (size_t)(end - name);
}

static const json_t *look_up(const json_t *data, const char *variable)
{
    if (json_object_get(data, variable))
        return json_object_get(data, variable);
    g_auto(GStrv) steps = g_strsplit_set(variable, ".[]", -1);
    for (char **step = steps; *step; step++)
        if (**step)
            data = json_is_array(data) ? json_array_get(data, strtoul(*step, NULL, 10))
                                       : json_object_get(data, *step);
    return data;
}

/* The name in a value such as "$body", or NULL where there is more to it. */
static const char *only_variable(const ls_config_t *self)
{
    const char *name = self->text_value + 1;
    return *self->text_value == '$' && !name[variable_length(name)] ? name : NULL;
}

json_t *ls_config_text(const ls_config_t *self, const json_t *data)
{
    /* Where it is the whole value, a key may have any characters. */
    const json_t *whole =
        *self->text_value == '$' ? json_object_get(data, self->text_value + 1) : NULL;
    if (json_is_string(whole))
        return json_copy((json_t *)whole);
    g_autoptr(GString) text = g_string_new("");
    bool found = false;
    for (const char *at = self->text_value; *at; at++) {
        g_autofree char *name = *at == '$' ? g_strndup(at + 1, variable_length(at + 1)) : NULL;
        if (!name || !*name) {
            g_string_append_c(text, *at);
            continue;
        }
        const json_t *value = look_up(data, name);
        /* The key under which Label Studio keeps the lines of a plain text file. */
        value = value ? value : json_object_get(data, "$undefined$");
        found |= json_is_string(value) || json_is_number(value);
        if (text->len <= FORMAT_MAX_TEXT)
            json_text_append_plain(text, value);
        at += strlen(name);
    }
    return found ? json_string(text->str) : NULL;
}

json_t *ls_config_data(const ls_config_t *self, const char *text)
{
    const char *name = only_variable(self);
    if (!name && *self->text_value == '$' && !strpbrk(self->text_value + 1, "$.["))
        return json_pack("{s:s}", self->text_value + 1, text);
    if (!name || !*name || strchr(name, '['))
        return NULL;
    g_auto(GStrv) steps = g_strsplit(name, ".", FORMAT_MAX_NESTING);
    json_t *data = json_string(text);
    for (size_t i = g_strv_length(steps); i-- > 0;)
        data = json_pack("{s:o}", steps[i], data);
    return data;
}

json_t *ls_config_chosen(const ls_config_t *self, const json_t *result)
{
    json_auto_t *classes = json_array();
    size_t i, k;
    json_t *region, *choice;
    json_array_foreach (result, i, region) {
        if (g_strcmp0(json_string_value(json_object_get(region, "from_name")), self->from_name) !=
            0)
            continue;
        json_array_foreach (json_object_get(json_object_get(region, "value"), self->type), k,
                            choice) {
            g_autofree char *name = class_of(choice);
            if (*name)
                json_array_append_new(classes, json_string(name));
        }
        if (json_array_size(classes))
            break;
    }
    return json_array_size(classes) || (self->multiple && json_is_array(result))
               ? json_incref(classes)
               : NULL;
}

json_t *ls_config_result(const ls_config_t *self, const json_t *label)
{
    json_auto_t *chosen = json_array();
    for (size_t i = 0; i < MAX(json_array_size(label), 1); i++) {
        const char *name =
            json_string_value(json_is_array(label) ? json_array_get(label, i) : label);
        if (name && g_ptr_array_find_with_equal_func(self->choices, name, g_str_equal, NULL))
            json_array_append_new(chosen, self->paths
                                              ? json_copy(json_object_get(self->paths, name))
                                              : json_string(name));
    }
    if (json_array_size(chosen) == 0)
        return json_array();
    return json_pack("[{s:s, s:s, s:s, s:{s:O}}]", "from_name", self->from_name, "to_name",
                     self->to_name, "type", self->type, "value", self->type, chosen);
}
