/* Ordinary ways to lay out items that are not a plain table or a row a line. */
#include "tests/support/reading.h"

#include <unistd.h>

#define CLEAN "#|late parcel|bad\n#|nice shop|good\n"

/* JSON with ' for ", for short. */
static reading_t read_json(const char *text, read_options_t options)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return reading_of_bytes("a.json", json, strlen(json), options);
}

TEST(json_as_pandas_and_others_write_it)
{
    static const char *const files[] = {
        "{'text':{'0':'late parcel','1':'nice shop'},'label':{'0':'bad','1':'good'}}",
        "{'0':{'text':'late parcel','label':'bad'},'1':{'text':'nice shop','label':'good'}}",
        "{'columns':['text','label'],'index':[0,1],'data':[['late parcel','bad'],['nice "
        "shop','good']]}",
        "{'schema':{'fields':[{'name':'text'}]},'data':[{'text':'late "
        "parcel','label':'bad'},{'text':'nice shop','label':'good'}]}",
        "{\n 'text': ['late parcel', 'nice shop'],\n 'label': ['bad', 'good']\n}\n",
        "[['text','label'],['late parcel','bad'],['nice shop','good']]",
        "{'description':'Two rows.','n':2,'rows':[{'text':'late "
        "parcel','label':'bad'},{'text':'nice shop','label':'good'}]}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_rows(read_json(files[i], (read_options_t){0}), CLEAN);
    assert_rows(read_json("[['late parcel','bad'],['nice shop','good']]",
                          (read_options_t){.text = "1", .label = "2"}),
                CLEAN);
    assert_rows(read_json("{'text':{'r1':'a','r2':'b'}}", (read_options_t){0}), "r1|a\nr2|b\n");
    assert_rows(read_json("{'text':{'7':'a','9':'b'}}", (read_options_t){.id = "index"}),
                "7|a\n9|b\n");
    assert_refused(
        read_json("{'text':{'0':'a','1':'b'},'label':{'1':'x','0':'y'}}", (read_options_t){0}),
        ERR_INPUT, "the same rows");
}

TEST(several_lists_need_the_key)
{
    const char *file = "{'train':[{'text':'a'}],'test':[{'text':'b'}],'more':{'rows':['c']}}";
    assert_refused(read_json(file, (read_options_t){0}), ERR_INPUT, "--key: train, test");
    assert_rows(read_json(file, (read_options_t){.key = "test"}), "#|b\n");
    assert_rows(read_json(file, (read_options_t){.key = "more.rows"}), "#|c\n");
    assert_refused(read_json(file, (read_options_t){.key = "dev"}), ERR_INPUT, "train, test, more");
    assert_refused(read_json("{'data':[{'text':'a'},\n{'text':b}]}", (read_options_t){0}),
                   ERR_INPUT, "line 2");
}

TEST(one_object_that_is_a_row_stays_one)
{
    assert_refused(read_json("{'items':['a','b'],'texts':['c','d'],'best':1}", (read_options_t){0}),
                   ERR_INPUT, "not a text");
    assert_rows(read_json("{'review':'a','tags':['x','y']}", (read_options_t){0}),
                "#|a||{\"tags\":[\"x\",\"y\"]}\n");
    assert_rows(read_json("{'parts':[{'text':'b'}],'text':'a'}", (read_options_t){0}),
                "#|a||{\"parts\":[{\"text\":\"b\"}]}\n");
    assert_rows(read_json("{'id':1,'data':{'text':'a'},'annotations':[{'result':[]}]}",
                          (read_options_t){0}),
                "1|a\n");
}

TEST(other_delimiters_and_quotes)
{
    assert_rows(READ("a.csv", "text|label\nlate parcel|bad\nnice shop|good\n"), CLEAN);
    assert_rows(READ("a.txt", "text~label\nlate parcel~bad\nnice shop~good\n", .delimiter = "~"),
                CLEAN);
    assert_rows(
        READ("a.txt",
             "\"text\" \"label\"\n\"1\" \"late parcel\" \"bad\"\n\"2\" \"nice shop\" \"good\"\n",
             .delimiter = "space"),
        CLEAN);
    assert_rows(READ("a.csv", "text\nyes | no\nthis | that\n"), "#|yes | no\n#|this | that\n");

    assert_rows(READ("a.csv", "'text','label'\n'late, again','bad'\n"), "#|late, again|bad\n");
    const char *single = "x;'won; then ''left'''\ny;a book\n";
    assert_rows(READ("a.csv", single, .no_header = true, .quote = "'", .label = "1", .text = "2"),
                "#|won; then 'left'|x\n#|a book|y\n");
    assert_contains(READ("a.csv", single, .no_header = true, .label = "1", .text = "2").notes,
                    "--quote");

    const char *escaped = "text,label\n\"say \\\"no\\\", C:\\\\\",x\n";
    assert_refused(READ("a.csv", escaped), ERR_INPUT, "--backslashes");
    assert_rows(READ("a.csv", escaped, .backslashes = true), "#|say \"no\", C:\\|x\n");
    assert_refused(READ("a.csv", single, .delimiter = "::"), ERR_USAGE, "one ASCII mark");
}

TEST(quotes_that_may_be_part_of_a_text_are_named)
{
    assert_contains(READ("a.tsv", "\"text\"\t\"label\"\n\"a \\\"b\\\" c\"\tx\n").notes,
                    "--backslashes");
    assert_contains(READ("a.tsv", "text\tlabel\n\"Well, no\"\tx\n").notes, "--no-quotes");
    ck_assert_str_eq(READ("a.tsv", "\"text\"\t\"label\"\n\"Well\"\t\"x\"\n").notes, "");
    ck_assert_str_eq(READ("a.tsv", "text\tlabel\n\"say \"\"no\"\"\"\tx\n").notes, "");
}

TEST(an_unnamed_column_is_metadata)
{
    assert_rows(READ("a.csv", "id,text,label,\n1,a,x,\n2,b,y,not sure\n"),
                "1|a|x\n2|b|y|{\"4\":\"not sure\"}\n");
    assert_refused(READ("a.csv", "text,label,\na,b,c,d\n"), ERR_INPUT,
                   "the header has only 3 columns");
    const char *sheet = xlsx_write("a.xlsx",
                                   "<row><c t='str'><v>text</v></c></row>"
                                   "<row><c t='str'><v>a</v></c><c r='C2'><v>5</v></c></row>",
                                   "");
    assert_rows(reading_of_path(sheet, (read_options_t){0}), "#|a||{\"3\":\"5\"}\n");
}

TEST(a_header_that_comes_again_is_left_out)
{
    reading_t reading =
        READ("a.csv",
             "text,label\nlate parcel,bad\n\ufeff\"text\",\"label\"\nnice shop,good\ntext,label\n");
    assert_rows(reading, CLEAN);
    assert_contains(reading.notes, "line 3: the header comes again");
}

TEST(ids_dates_addresses_and_labels_are_never_the_text)
{
    static const char *const files[] = {
        "comment_id,post_id,score\nc1a,x9k,-0.1\nc2b,y7m,0.4\n",
        "id,parent,label\n1,t3_ab12,x\n2,t3_cd34,y\n",
        "id,when,label\n1,Mon Apr 06 22:19:45 PDT 2009,x\n2,5 January 2024,y\n",
        "id,data,label\n1,2024-01-05 10:00,x\n2,05/01/2024,y\n",
        "id,post,label\n1,https://example.org/a,x\n2,www.example.org,y\n",
        "email,label\nana@example.org,x\nben@example.org,y\n",
        "id,verdict\n1,good\n2,good\n3,bad\n",
        "late parcel,question\nnice shop,praise\nwhere is it,question\n",
        "late parcel,comment\nnice shop,praise\nwhere is it,other\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_refused(READ("a.csv", files[i]), ERR_INPUT, "no text column");
    reading_t guessed = READ("a.csv", "id,url,Inhalt,label\n1,https://example.org,Sehr gut,x\n");
    assert_contains(guessed.rows, "1|Sehr gut|x");
    assert_contains(guessed.notes, "the texts are taken from \"Inhalt\"");
}

#define RECORDS                                                                                    \
    "\ufeffProvider: A database\r\n\r\n1.\r\nTY  - JOUR\r\nT1  - Pumps\r\nN2  - We "               \
    "ran\r\nten.\r\n"                                                                              \
    "AU  - Doe, J.\r\nAU  - Roe, K.\r\nKW  - cold\r\npumps\r\nN1  - ASReview_irrelevant\r\nER  - " \
    "\r\n\r\n"                                                                                     \
    "TY  - BOOK\r\nTI  - Valves\r\nVL  - 4\r\nER  -"

TEST(ris_gives_an_item_for_each_record_and_takes_labels_back)
{
    const char *expected =
        "#|Pumps We ran ten.|irrelevant|{\"type\":\"JOUR\",\"title\":\"Pumps\",\"authors\":[\"Doe, "
        "J.\",\"Roe, K.\"],"
        "\"keywords\":[\"cold\",\"pumps\"]}\n#|Valves||{\"type\":\"BOOK\",\"title\":\"Valves\","
        "\"VL\":\"4\"}\n";
    assert_rows(READ("a.ris", RECORDS), expected);
    assert_rows(READ("savedrecs.txt", RECORDS), expected);
    assert_contains(READ("a.ris", RECORDS, .text = "abstract").rows, "#|We ran ten.|");

    err_t err;
    OWNED(items) *items = items_read(write_file("a.ris", RECORDS), NULL, NULL, &err);
    writing_t written = writing_of(items, (write_options_t){"ris"});
    assert_contains(written.text, "TI  - Pumps\r\nAB  - We ran ten.\r\nAU  - Doe, J.\r\n");
    assert_contains(written.text, "KW  - label:irrelevant\r\nER  - \r\n");
    ck_assert_str_eq(written.notes, "");
    assert_rows(READ("b.ris", written.text), expected);
    assert_refused(READ("a.bib", "@article{a, title={b}}"), ERR_INPUT, "save it as RIS");
}

TEST(a_folder_has_a_file_for_each_text_and_a_subfolder_for_each_class)
{
    ck_assert(g_mkdir_with_parents("texts/bad", 0777) == 0 &&
              g_mkdir_with_parents("texts/good", 0777) == 0);
    write_file("texts/bad/1.txt", "\ufefflate\nparcel\n");
    write_file("texts/good/10234", "nice shop");
    write_file("texts/good/.DS_Store", "\xff");
    write_file("texts/good/a.png", "\xff");
    write_file("texts/new.txt", "unseen");
    ck_assert_int_eq(symlink("..", "texts/good/up"), 0);
    reading_t reading = reading_of_path("texts", (read_options_t){0});
    assert_rows(reading, "bad/1.txt|late\nparcel|bad\ngood/10234|nice shop|good\nnew.txt|unseen\n");
    assert_contains(reading.notes, "left out 2 files");
    write_file("texts/bad/2.txt", "caf\xe9");
    assert_refused(reading_of_path("texts", (read_options_t){0}), ERR_INPUT,
                   "texts/bad/2.txt, line 1");
}

TEST(a_zip_of_one_file_is_that_file)
{
    const char *one[] = {"a/b.csv", "text,label\nlate parcel,bad\nnice shop,good\n",
                         "__MACOSX/._b.csv", "x", NULL};
    assert_rows(reading_of_path(zip_write("a.zip", one), (read_options_t){.label = "label"}),
                CLEAN);
    const char *two[] = {"train.csv", "text\na\n", "test.csv", "text\nb\n", NULL};
    assert_refused(reading_of_path(zip_write("b.zip", two), (read_options_t){0}), ERR_INPUT,
                   "unpack it");
}
