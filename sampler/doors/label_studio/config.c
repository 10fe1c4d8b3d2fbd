#include "sampler/doors/label_studio/config.h"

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

static void collect(xmlNode *node, const char *tag, GPtrArray *found)
{
    if (g_ascii_strcasecmp((const char *)node->name, tag) == 0)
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

/* The data keys that the tags for text show, by the tag's name. */
static GHashTable *find_texts(xmlNode *root)
{
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) tags = find_tags(root, "Text");
    collect(root, "HyperText", tags);
    for (unsigned i = 0; i < tags->len; i++) {
        g_autofree char *name = attribute(tags->pdata[i], "name");
        g_autofree char *value = attribute(tags->pdata[i], "value");
        if (name && value && value[0] == '$')
            g_hash_table_insert(keys, g_steal_pointer(&name), g_strdup(value + 1));
    }
    return keys;
}

static GPtrArray *read_choices(xmlNode *control)
{
    GPtrArray *choices = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) tags = find_tags(control, "Choice");
    for (unsigned i = 0; i < tags->len; i++) {
        char *alias = attribute(tags->pdata[i], "alias");
        char *choice = alias ? alias : attribute(tags->pdata[i], "value");
        if (choice)
            g_ptr_array_add(choices, choice);
    }
    return choices;
}

/* NULL where the control is not about a text. */
static ls_config_t *read_control(xmlNode *control, GHashTable *texts)
{
    g_autofree char *mode = attribute(control, "choice");
    OWNED(ls_config) *self = g_new0(ls_config_t, 1);
    self->from_name = attribute(control, "name");
    self->to_name = attribute(control, "toName");
    self->text_key = self->to_name ? g_strdup(g_hash_table_lookup(texts, self->to_name)) : NULL;
    if (!self->from_name || !self->text_key)
        return NULL;
    self->choices = read_choices(control);
    self->multiple = g_strcmp0(mode, "multiple") == 0;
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
    for (unsigned i = 0; i < controls->len; i++) {
        ls_config_t *self = read_control(controls->pdata[i], texts);
        if (self)
            return self;
    }
    err_set(err, ERR_INPUT,
            "the labeling configuration needs a <Choices> whose toName is a <Text value=\"$...\">");
    return NULL;
}

void ls_config_destroy(ls_config_t **self_p)
{
    ls_config_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->from_name);
    g_free(self->to_name);
    g_free(self->text_key);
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

const char *ls_config_text(const ls_config_t *self, const json_t *data)
{
    const json_t *text = json_object_get(data, self->text_key);
    /* The key under which Label Studio keeps the lines of a plain text file. */
    return json_string_value(text ? text : json_object_get(data, "$undefined$"));
}

json_t *ls_config_chosen(const ls_config_t *self, const json_t *result)
{
    size_t i;
    json_t *region;
    json_array_foreach (result, i, region) {
        json_t *chosen = json_object_get(json_object_get(region, "value"), "choices");
        const char *from = json_string_value(json_object_get(region, "from_name"));
        if (g_strcmp0(from, self->from_name) == 0 && json_array_size(chosen) > 0)
            return chosen;
    }
    return NULL;
}

json_t *ls_config_result(const ls_config_t *self, const json_t *label)
{
    json_auto_t *chosen = json_array();
    for (size_t i = 0; i < MAX(json_array_size(label), 1); i++) {
        const char *name =
            json_string_value(json_is_array(label) ? json_array_get(label, i) : label);
        if (name && g_ptr_array_find_with_equal_func(self->choices, name, g_str_equal, NULL))
            json_array_append_new(chosen, json_string(name));
    }
    if (json_array_size(chosen) == 0)
        return json_array();
    return json_pack("[{s:s, s:s, s:s, s:{s:O}}]", "from_name", self->from_name, "to_name",
                     self->to_name, "type", "choices", "value", "choices", chosen);
}
