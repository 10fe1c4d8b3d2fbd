#include "tests/support/run.h"

#define TRAIN "cartal train -o m --encoder words.txt "

static void write_inputs(void)
{
    write_file("words.txt", "fruit 1 0 0\napple 0.9 0.1 0.1\npear 0.8 0.2 0\nfig 1 0.1 0.2\n"
                            "tools 0 1 0\nsaw 0.1 0.9 0\ndrill 0.2 0.8 0.1\nbirds 0 0 1\n"
                            "owl 0.1 0 0.9\ncrow 0 0.2 0.8\n");
    write_file("pool.csv", "id,text\n1,apple pear\n2,saw drill\n3,owl crow\n4,fig\n5,Fig\n6,owl\n");
    write_file("new.txt", "pear\ndrill\ncrow\n");
}

static const char *predicted(void)
{
    return run_ok("cartal predict m new.txt --json | grep -o 'label\": *\"[^\"]*' | "
                  "cut -d '\"' -f 3 | xargs")
        .out;
}

TEST(names_and_descriptions_stand_in_for_labels)
{
    write_inputs();
    write_file("classes.csv",
               "\xef\xbb\xbfLabel;Description\r\nfruit;\r\n T ;saw tools\r\nbirds;\r\n");
    run_t result = run_ok(TRAIN "--class-file classes.csv --pool pool.csv --json");
    assert_contains(result.out, "\"unlabeled\": 5");
    assert_contains(result.err, "confidence is a guess");
    ck_assert_str_eq(predicted(), "fruit T birds\n");
    write_file("classes.txt", "fruit\nhand_tools, small\n\nbirds\n");
    run_ok(TRAIN "--class-file classes.txt");
    ck_assert_str_eq(predicted(), "fruit hand_tools, small birds\n");
}

TEST(a_class_needs_a_name_or_a_label)
{
    write_inputs();
    write_file("classes.jsonl", "{\"label\": \"fruit\"}\n{\"label\": \"birds\"}\n");
    write_file("seed.csv", "text,label\nsaw,x\ndrill saw,x\ndrill,x\n");
    assert_contains(
        run_ok(TRAIN "--class-file classes.jsonl --labeled seed.csv --pool pool.csv").err,
        "lacks become classes too: 1, such as \"x\"");
    ck_assert_str_eq(predicted(), "fruit x birds\n");
}

TEST(the_order_of_the_pool_does_not_matter)
{
    write_inputs();
    write_file("classes.txt", "fruit\ntools\nbirds\n");
    run_ok(TRAIN "--class-file classes.txt --pool pool.csv && mv m first && "
                 "{ head -1 pool.csv; tail -n +2 pool.csv | tac; } > turned.csv && " TRAIN
                 "--class-file classes.txt --pool turned.csv && cmp m first");
}

TEST(wrong_calls_name_their_cause)
{
    write_inputs();
    write_file("good.txt", "fruit\ntools\n");
    write_file("bare.csv", "fruit,sweet\ntools,hard\n");
    write_file("twice.csv", "label,description\nfruit,sweet\nfruit,sour\n");
    write_file("blank.csv", "label,description\nfruit,sweet\n,sour\n");
    write_file("one.csv", "label\nfruit\n");
    write_file("none.csv", "label\n");
    write_file("scores.csv", "text,label\na,0.1\nb,0.2\nc,0.7\n");
    static const char *const cases[][2] = {
        {"cartal train -o m --class-file good.txt", "unless an --encoder"},
        {TRAIN "--pool pool.csv", "--labeled is required"},
        {TRAIN "--class-file bare.csv", "needs a header with label"},
        {TRAIN "--class-file twice.csv", "line 3: \"fruit\" came earlier"},
        {TRAIN "--class-file blank.csv", "line 3: a row needs one label"},
        {TRAIN "--class-file one.csv", "one class"},
        {TRAIN "--class-file none.csv", "none.csv"},
        {TRAIN "--class-file good.txt --learner sgd", "needs the default learner"},
        {TRAIN "--labeled scores.csv --pool pool.csv", "the labels are scores"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_t result = run("%s", cases[i][0]);
        assert_contains(result.err, cases[i][1]);
        ck_assert(result.status != 0 && !g_file_test("m", G_FILE_TEST_EXISTS));
    }
}
