/* The many shapes of labels in files. */
#include "tests/support/reading.h"

#define LINES(...) test_keep(g_strjoin("\n", __VA_ARGS__, NULL))

/* JSON with ' for ", for short. */
static const char *json(const char *text)
{
    return test_keep(g_strdelimit(g_strdup(text), "'", '"'));
}

TEST(lists_of_0_and_1_are_classes_by_position)
{
    const char *expected = "#|a|0\n#|b|0+2\n#|c|[]\n";
    reading_t reading =
        READ("a.jsonl", json("{'text':'a','label':[1,0,0]}\n{'text':'b','label':[1.0,0.0,1.0]}\n"
                             "{'text':'c','label':[false,false,false]}"));
    assert_rows(reading, expected);
    assert_contains(reading.notes, "their positions");
    assert_rows(READ("a.csv", "text,labels\na,\"[1, 0, 0]\"\nb,[1 0 1]\nc,[0. 0. 0.]\n"), expected);
    assert_rows(
        READ("a.tsv", "text\tlabel\na\t1,0,0\nb\t1,0,1\nc\t0,0,0\n", .label_separator = ","),
        expected);
    assert_rows(READ("a.jsonl", json("{'text':'a','label':[1,0]}\n{'text':'b','label':[0,1]}")),
                "#|a|0\n#|b|1\n");
}

TEST(lists_of_class_numbers_stay_class_numbers)
{
    assert_rows(READ("a.jsonl", json("{'text':'a','label':[0,1]}\n{'text':'b','label':[1]}")),
                "#|a|0+1\n#|b|1\n");
    assert_rows(READ("a.jsonl", json("{'text':'a','label':[0,1]}\n{'text':'b','label':[1,2]}")),
                "#|a|0+1\n#|b|1+2\n");
    assert_rows(READ("a.csv", "text,labels\na,[ 8 20]\nb,[27]\n"), "#|a|20+8\n#|b|27\n");
}

TEST(a_list_in_a_cell_reads_as_any_language_prints_it)
{
    static const char *const cells[] = {
        "[\"x\", \"it's\"]",
        "['x', \"it's\"]",
        "['x' \"it's\"]",
        "('x', 'it\\'s')",
        "{'x', \"it's\"}",
        "c(\"x\", \"it's\")",
        "{\"choices\":[\"x\",\"it's\"]}",
        "{'x': True, \"it's\": 1.0, 'z': 0}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        assert_rows(READ("a.tsv", test_keep(g_strconcat("text\tlabel\na\t", cells[i], NULL))),
                    "#|a|it's+x\n");
    assert_rows(READ("a.tsv", "text\tlabel\na\t[np.str_('x'), np.str_('y')]\nb\tset()\n"),
                "#|a|x+y\n#|b|[]\n");
    assert_rows(READ("a.tsv", "text\tlabel\na\t[np.int64(0), np.True_, np.float32(0.0)]\n"),
                "#|a|1\n");
    assert_rows(READ("a.jsonl", "{\"text\":\"a\",\"label\":\"['x', 'y']\"}"), "#|a|x+y\n");
    assert_contains(READ("a.csv", "text,label\na,1 0 0\nb,0 1 1\n").notes, "--label-separator ' '");
    assert_rows(READ("a.tsv", "text\tlabel\na\t(0, 5]\nb\t(1,2)\nc\t[sic]\n"),
                "#|a|(0, 5]\n#|b|(1,2)\n#|c|[sic]\n");
}

TEST(classes_that_seem_to_be_lists_name_the_option)
{
    assert_contains(READ("a.csv", "text,label\na,x\nb,x|y\n").notes, "--label-separator '|'");
    assert_contains(READ("a.csv", "text,label\na,x; y\nb,y; z\n").notes, "--label-separator ';'");
    ck_assert_str_eq(READ("a.csv", "text,label\na,Arts|Film\nb,Arts|Books\nc,C#\nd,C\n").notes, "");
    assert_contains(READ("a.tsv", "text\tlabel\na\t4,27\nb\t3\n").notes, "--label-separator ,");
    reading_t lists = READ("a.tsv", "text\tlabel\na\t4,27\nb\t4\nc\t1,4,9\n");
    assert_rows(lists, "#|a|4,27\n#|b|4\n#|c|1,4,9\n");
    assert_contains(lists.notes, "--label-separator ','");
}

TEST(a_tools_table_has_its_lists_and_our_ids)
{
    assert_rows(READ("all.csv", "id,text,label,Comments\n1,a,x#y,\n2,b,C#,\n3,c,,\n"),
                "1|a|x+y\n2|b|C#\n3|c\n");
    reading_t studio = READ("a.csv", "annotation_id,annotator,id,item_id,label,lead_time,text\n"
                                     "9,1,63,2,\"{\"\"choices\"\":[\"\"a\"\",\"\"b\"\"]}\",,one\n"
                                     "10,2,63,2,a,,one\n11,1,64,3,,,two\n,,65,4,,,three\n");
    assert_contains(studio.rows, "2|one|a+b|");
    assert_contains(studio.rows, "|1\n2|one|a|");
    assert_contains(studio.rows, "|2\n3|two|[]|");
    assert_contains(studio.rows, "\n4|three||");
    assert_contains(READ("a.csv", "text,label\na,\"[{\"\"rating\"\": 4}]\"\n").rows, "a|4\n");
}

TEST(a_column_for_each_class)
{
    assert_rows(READ("a.csv", "text,x,y\na,NaN,1\nb,1,0\n", .label = "x,y"), "#|a|y\n#|b|x\n");
    assert_refused(READ("a.csv", "text,x,y\na,0,1\nb,about 1,0\n", .label = "x,y"), ERR_INPUT,
                   "line 3: \"about 1\" is not 0 or 1");
    const char *table = "text,late,billing,login\na,1,0,0\nb,TRUE,x,\nc,0,0,0\nd,,,\n";
    const char *expected = "#|a|late\n#|b|billing+late\n#|c|[]\n#|d\n";
    assert_rows(READ("a.csv", table, .label = "late,billing,login"), expected);
    assert_rows(READ("a.csv", table, .label = "late..login"), expected);
    assert_refused(READ("a.csv", table, .mode = READ_LABELED), ERR_INPUT,
                   "--label late,billing,login");
    assert_refused(READ("a.csv", table, .label = "late,refund"), ERR_INPUT,
                   "--label refund names no");
}

TEST(a_column_or_a_list_for_each_annotator)
{
    const char *table = "text,ana,ben\na,bad,good\nb,,good\nc,,\n";
    const char *expected = "#|a|bad||ana\n#|a|good||ben\n#|b|good||ben\n#|c\n";
    assert_rows(READ("a.csv", table, .votes = "ana,ben"), expected);
    assert_rows(READ("a.csv", table, .label = "ana,ben"), expected);
    assert_refused(READ("a.csv", "text,ana,ben\na,bad,good\nb,good,good\n", .mode = READ_LABELED),
                   ERR_INPUT, "--votes ana,ben");
    assert_rows(READ("a.csv", "id,text,ana,ben\n7,a,1,0\n", .votes = "ana..ben"),
                "7|a|1||ana\n7|a|0||ben\n");
    assert_rows(READ("a.csv", "text,ana,ben\na,x,y\na,y,y\n", .votes = "ana,ben"),
                "#|a|x||ana\n#|a|y||ben\n#-2|a|y||ana\n#-2|a|y||ben\n");

    const char *lists = json("{'text':'a','label':['x','x','y']}");
    assert_contains(READ("a.jsonl", lists).notes, "--votes");
    assert_rows(READ("a.jsonl", lists, .votes = "label"),
                "#|a|x||vote 1\n#|a|x||vote 2\n#|a|y||vote 3\n");
    assert_rows(
        READ("a.jsonl", json("{'text':'a','by':{'ana':'x','ben':['x','y']}}"), .votes = "by"),
        "#|a|x||ana\n#|a|x+y||ben\n");
}

TEST(a_row_for_each_annotator_keeps_its_id)
{
    assert_rows(READ("a.csv", "id,text,annotator,label\n1,a,ana,x\n1,a,ben,y\n"),
                "1|a|x|{\"annotator\":\"ana\"}|ana\n1|a|y|{\"annotator\":\"ben\"}|ben\n");
    assert_rows(READ("a.csv", "text,rater_id,label\na,4,x\na,5,y\na,4,x\n"),
                "#|a|x|{\"rater_id\":\"4\"}|4\n#|a|y|{\"rater_id\":\"5\"}|5\n#-2|a|x|{\"rater_id\":"
                "\"4\"}|4\n");
    assert_rows(READ("a.csv", "id,text,coder,label\n1,a,ana,x\n"), "1|a|x|{\"coder\":\"ana\"}\n");
    assert_contains(READ("a.csv", "id,text,annotator,label\n1,a,ana,x\n1,b,ben,y\n").notes,
                    "repeats a value");
}

TEST(a_file_for_each_annotator_is_named_after_them)
{
    const char *row = json("{'id':1,'text':'a','label':['x'],'Comments':[]}");
    assert_rows(READ("export/ana.jsonl", row), "1|a|x||ana\n");
    assert_rows(READ("all.jsonl", row), "1|a|x\n");
    assert_rows(READ("ana.jsonl", row, .mode = READ_LABELS), "1|a|x\n");
    const char *members[] = {"ana.csv", "id,text,label,Comments\n1,a,x#y,\n", "ben.csv",
                             "id,text,label,Comments\n1,a,y,\n", NULL};
    assert_rows(reading_of_path(zip_write("a.zip", members), (read_options_t){0}),
                "1|a|x+y||ana\n1|a|y||ben\n");
}

TEST(a_mapping_gives_each_class_a_weight)
{
    assert_rows(
        READ("a.jsonl",
             json("{'text':'a','cats':{'x':1.0,'y':0.0}}\n{'text':'b','cats':{'x':true,'y':true}}\n"
                  "{'text':'c','cats':{'x':0,'y':0}}\n{'text':'d','cats':{}}")),
        "#|a|x\n#|b|x+y\n#|c|[]\n#|d\n");
    reading_t soft = READ("a.jsonl", json("{'text':'a','cats':{'x':0.3,'y':0.4,'z':0.3}}"));
    assert_rows(soft, "#|a|y\n");
    assert_contains(soft.notes, "the likeliest is taken");
    assert_refused(READ("a.jsonl", json("{'text':'a','label':{'name':'x'}}")), ERR_INPUT,
                   "a label must be");
}

TEST(accept_and_reject_of_one_class_are_two_classes)
{
    const char *rows = json("{'text':'a','label':'SPAM','answer':'accept'}\n{'text':'b','label':'"
                            "SPAM','answer':'reject'}\n"
                            "{'text':'c','label':'SPAM','answer':'ignore'}");
    assert_rows(READ("a.jsonl", rows), "#|a|SPAM\n#|b|not SPAM\n#|c\n");
    reading_t several =
        READ("a.jsonl", LINES(rows, json("{'text':'d','label':'ADS','answer':'reject'}")));
    assert_rows(several, "#|a|SPAM\n#|b\n#|c\n#|d\n");
    assert_contains(several.notes, "\"SPAM\" is rejected");
}

TEST(an_empty_list_is_an_answer_only_where_the_file_shows_it)
{
    const char *several = json("{'text':'a','label':['x','y']}"),
               *one = json("{'text':'a','label':['x']}");
    const char *empty = json("{'text':'b','label':[]}");
    assert_rows(READ("a.jsonl", LINES(several, empty)), "#|a|x+y\n#|b|[]\n");
    assert_rows(READ("a.jsonl", LINES(several, empty), .empty = "unlabeled"), "#|a|x+y\n#|b\n");
    assert_rows(READ("a.jsonl", LINES(one, empty)), "#|a|x\n#|b\n");
    assert_rows(READ("a.jsonl", LINES(one, empty), .task = "multilabel"), "#|a|x\n#|b|[]\n");
    assert_rows(READ("a.jsonl", empty, .task = "multilabel"), "#|b\n");
    assert_rows(READ("a.jsonl", empty, .task = "multilabel", .mode = READ_LABELS), "#|b|[]\n");
    assert_rows(READ("a.csv", "text,label\na,x\nb,\n", .empty = "none"), "#|a|x\n#|b|[]\n");

    reading_t mostly_pool = READ("a.jsonl", LINES(several, empty, empty));
    assert_rows(mostly_pool, "#|a|x+y\n#|b\n#-2|b\n");
    assert_contains(mostly_pool.notes, "--empty none");
    reading_t doccano =
        READ("all.jsonl", json("{'id':1,'text':'a','label':['x','y'],'Comments':[]}\n"
                               "{'id':2,'text':'b','label':[],'Comments':[]}"));
    assert_rows(doccano, "1|a|x+y\n2|b\n");
    assert_contains(doccano.notes, "--empty none");
}

static const char *task(int id, const char *annotations)
{
    return json(test_keep(
        g_strdup_printf("{'id':%d,'data':{'text':'t'},'annotations':[%s]}", id, annotations)));
}

#define ANSWER(person, value) \
    "{'completed_by':" person ",'result':[{'from_name':'q','value':" value "}]}"
#define SILENCE(person) "{'completed_by':" person ",'result':[]}"

TEST(label_studios_empty_annotation_is_an_answer_among_several_choices)
{
    const char *silent = task(2, SILENCE("1")), *unseen = task(3, "");
    assert_rows(
        READ("a.jsonl",
             LINES(task(1, SILENCE("2") "," ANSWER("1", "{'choices':['x','y']}")), silent, unseen)),
        "1|t|x+y||1\n1|t|[]||2\n2|t|[]||1\n3|t\n");
    assert_rows(READ("a.jsonl", LINES(task(1, SILENCE("2") "," ANSWER("1", "{'choices':['x']}")),
                                      silent, unseen)),
                "1|t|x||1\n2|t\n3|t\n");
}

TEST(annotations_of_other_kinds_are_read_or_named)
{
    assert_rows(READ("a.jsonl", task(1, ANSWER("1", "{'taxonomy':[['help','login']]}"))),
                "1|t|help/login||1\n");
    const char *spans[] = {
        task(1, ANSWER("1", "{'start':0,'end':1,'labels':['ORG']}")),
        json("{'id':1,'text':'t','label':[[0,1,'ORG']],'Comments':[]}"),
        json("{'id':1,'text':'t','entities':[{'label':'ORG'}],'relations':[],'Comments':[]}"),
        json("{'text':'t','label':[{'start':0,'end':1,'label':'ORG'}]}"),
        json("{'text':'t','spans':[{'start':0,'end':1,'label':'ORG'}],'answer':'accept'}"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spans); i++) {
        assert_contains(READ("all.jsonl", spans[i]).notes, "marked spans");
        ck_assert_ptr_null(strstr(READ("all.jsonl", spans[i]).rows, "|ORG"));
    }
    assert_refused(READ("a.jsonl", spans[0], .mode = READ_LABELED), ERR_INPUT, "marked spans");
}

TEST(a_pending_argilla_record_has_no_label)
{
    reading_t reading = READ("a.json", json("[{'id':'a','fields':{'text':'t'},'status':'pending','"
                                            "responses':{'q':[{'value':'x'}]}},"
                                            "{'id':'b','fields':{'text':'u'},'status':'completed','"
                                            "responses':{'q':[{'value':'y'}]}}]"));
    assert_rows(reading, "a|t\nb|u|y\n");
    assert_contains(reading.notes, "may be drafts");
    assert_rows(READ("a.csv", "id,text,q.responses,q.responses.users,q.responses.status\n"
                              "a,t,['x'],['u1'],['draft']\nb,u,['y'],['u1'],['submitted']\n"),
                "a|t\nb|u|y||u1\n");
}

TEST(a_column_that_looks_like_labels_is_named)
{
    assert_refused(
        READ("a.csv", "text,My verdict\nslow box,bad\nnice shop,good\n", .mode = READ_LABELED),
        ERR_INPUT, "--label 'My verdict'");
    assert_contains(READ("a.csv", "id,text,label,mine\n1,slow box,,bad\n2,late box,,bad\n",
                         .mode = READ_LABELED)
                        .notes,
                    "--label mine");
}
