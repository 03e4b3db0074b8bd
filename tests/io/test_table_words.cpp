#include <limpid/detail/concat.hpp>
#include <sstream>

#include "support/files.hpp"

namespace {

using Words = List<std::string>;

/// A stream that cannot go back, as a pipe cannot.
class OneWay : public std::streambuf {
 public:
  explicit OneWay(std::string text) : text_(std::move(text)) {
    setg(text_.data(), text_.data(), text_.data() + text_.size());
  }

 private:
  std::string text_;
};

template <class Columns = limpid::Schema>
limpid::Table table_of(const std::string& text, const limpid::CsvOptions& options = {}, const Columns& columns = {}) {
  std::istringstream in(text);
  limpid::Table table;
  limpid::CsvReader(in, columns, options).read(table, 1'000'000);
  return table;
}

/// Reads one label column with these cells, for a model of one feature that says this much about itself.
limpid::Table outcomes_of(const Words& cells, limpid::ModelDescription description = {}, const Words& classes = {}) {
  std::string text = "x,y\n";
  for (const std::string& cell : cells) text += "0.5," + cell + "\n";
  description.features = 1;
  const auto model = limpid::described([](Row) { return 0.0; }, description);
  return table_of(text, {.label = "y", .classes = classes}, model);
}

/// Returns the columns of a model that takes an unseen label as missing, as LightGBM does.
limpid::Schema lenient(const Words& labels) {
  const limpid::Feature k{
      .name = "k", .kind = limpid::Kind::categorical, .labels = labels, .unseen = limpid::UnseenLabel::as_missing};
  return limpid::Schema({{.name = "j"}, k});
}

Vector codes_of(const Words& cells, const Words& labels, const limpid::CsvOptions& options = {}) {
  std::string text = "j,k\n";
  for (const std::string& cell : cells) text += "1," + cell + "\n";
  return table_of(text, options, lenient(labels)).data.col(1);
}

std::string times_over(const std::string& text, Index count) {
  std::string all;
  for (Index i = 0; i < count; ++i) all += text;
  return all;
}

}  // namespace

TEST_CASE("Words in the label column are positions in the model's classes", "[io]") {
  const limpid::Table table = outcomes_of({"bad", " Good", "1"}, {.classes = {"good", "bad"}});
  CHECK(same(table.labels, Vector{{1, 0, 1}}));
  CHECK(table.classes == Words{"good", "bad"});
  CHECK(same(outcomes_of({"1", "3+", "2.0"}, {.classes = {"1", "2", "3+"}}).labels, Vector{{0, 2, 1}}));
  CHECK(same(outcomes_of({"None", "mild"}, {.classes = {"mild", "None"}}).labels, Vector{{1, 0}}));
  CHECK_THROWS_WITH(outcomes_of({"bad", "fair"}, {.classes = {"good", "bad"}}),
                    says("line 3") && says(R"("fair" is not one of the classes "good", "bad")"));
  CHECK_THROWS_WITH(outcomes_of({"0"}, {.classes = {"1", "2", "3+"}}), says("not one of the classes"));
  CHECK_THROWS_WITH(outcomes_of({"2"}, {.classes = {"good", "bad"}}), says("not one of the classes"));
}

TEST_CASE("Numbers in the label column stay the user's own", "[io]") {
  const limpid::Table table = outcomes_of({"3", "1", "2.0"}, {.classes = {"3", "2", "1"}});
  CHECK(same(table.labels, Vector{{3, 1, 2}}));
  CHECK(table.classes.empty());
  CHECK(outcomes_of({"3", "1"}).classes.empty());
  CHECK_THROWS_WITH(outcomes_of({"1", "0", "x"}), says("line 4") && says("\"x\""));
  CHECK_THROWS_WITH(outcomes_of({"low", "high"}, {.task = limpid::Task::regression}), says("not a finite number"));
}

TEST_CASE("Without the model's classes, words are numbered in sorted order", "[io]") {
  const limpid::Table table = outcomes_of({"good", "bad", "none"});
  CHECK(same(table.labels, Vector{{1, 0, 2}}));
  CHECK(table.classes == Words{"bad", "good", "none"});
  CHECK_THROWS_WITH(outcomes_of({"good", "NA", "bad"}), says("line 3") && says("missing"));
}

TEST_CASE("Sorted order is no guess at classes that the table lacks, or that the model knows as numbers", "[io]") {
  const limpid::ModelDescription binary{.task = limpid::Task::binary, .outputs = 1};
  CHECK_THROWS_WITH(outcomes_of({"good", "good"}, binary), says("2 classes") && says("`classes`"));
  CHECK(same(outcomes_of({"good", "good"}, binary, {"bad", "good"}).labels, Vector{{1, 1}}));
  CHECK_THROWS_WITH(outcomes_of({"good", "bad"}, {.classes = {"0", "1"}}), says("`classes`"));
  CHECK(same(outcomes_of({"good", "bad"}, {.classes = {"0", "1"}}, {"good", "bad"}).labels, Vector{{0, 1}}));
  CHECK_THROWS_WITH(outcomes_of({"a"}, {.classes = {"a", "b"}}, {"b", "a"}), says("differs from the model's own"));
  CHECK_THROWS_WITH(outcomes_of({"a"}, {}, {"a", "a"}), says("repeats"));
  CHECK_THROWS_WITH(table_of("x\n1\n", {.classes = {"a", "b"}}), says("does not apply"));
}

TEST_CASE("A second spelling of a word is no new class", "[io]") {
  const Words cells{"bad", "good", "Good", "good"};
  CHECK(same(outcomes_of(cells, {.task = limpid::Task::binary, .outputs = 1}).labels, Vector{{0, 1, 1, 1}}));
  CHECK_THROWS_WITH(outcomes_of(cells), says("differ only in spelling"));
  CHECK(same(outcomes_of({"\u00E9t\u00E9", "e\u0301te\u0301", "avril"}).labels, Vector{{1, 1, 0}}));
  CHECK(table_of("genes\nAa\nAA\naa\n").schema[0].labels == Words{"AA", "Aa", "aa"});
}

TEST_CASE("True and yes mean the same for any two classes that answer a question", "[io]") {
  CHECK(same(outcomes_of({"Yes", "yes"}).labels, Vector{{1, 1}}));
  CHECK(same(outcomes_of({"TRUE", "FALSE"}).labels, Vector{{1, 0}}));
  CHECK(same(outcomes_of({"yes", "No"}, {.classes = {"0", "1"}}).labels, Vector{{1, 0}}));
  CHECK(same(outcomes_of({"yes", "1", "false", "0"}, {.classes = {"True", "False"}}).labels, Vector{{0, 0, 1, 1}}));
  CHECK_THROWS_WITH(outcomes_of({"true"}, {.classes = {"1", "2"}}), says("not one of the classes"));
  CHECK_THROWS_WITH(outcomes_of({"true"}, {.classes = {"bad", "good"}}), says("not one of the classes"));
}

TEST_CASE("Yes and no suit the classes -1 and 1, and are no guess where yes sorts first", "[io]") {
  CHECK(same(outcomes_of({"yes", "FALSE", "-1"}, {.classes = {"-1", "1"}}).labels, Vector{{1, -1, -1}}));
  CHECK_THROWS_WITH(outcomes_of({"yes"}, {.classes = {"-1", "0", "1"}}), says("not one of the classes"));
  CHECK_THROWS_WITH(outcomes_of({"yes"}, {.classes = {"1", "2"}}), !says("`classes`"));

  const limpid::ModelDescription binary{.task = limpid::Task::binary, .outputs = 1};
  CHECK_THROWS_WITH(outcomes_of({"Yes", "no"}, binary), says("`classes`"));
  CHECK(same(outcomes_of({"Yes", "no"}, binary, {"Yes", "no"}).labels, Vector{{0, 1}}));
  CHECK(same(outcomes_of({"Yes", "no", "yes"}, binary).labels, Vector{{1, 0, 1}}));
}

TEST_CASE("Numbers and words together are classes if the model has that many", "[io]") {
  const limpid::ModelDescription three{.task = limpid::Task::multiclass, .outputs = 3};
  const limpid::Table table = outcomes_of({"3+", "1", "2", "1", "3+"}, three);
  CHECK(table.classes == Words{"1", "2", "3+"});
  CHECK(same(table.labels, Vector{{2, 0, 1, 0, 2}}));
  CHECK(outcomes_of({"5%", "10%", "20%", "5%", "10%", "20%"}, three).classes == Words{"10%", "20%", "5%"});
  CHECK_THROWS_WITH(outcomes_of({"1", "2", "1", "Total"}, three), says("line 5") && says("`classes`"));
  CHECK_THROWS_WITH(outcomes_of({"1", "2", "3", "x", "x"}, three), says("line 5"));
}

TEST_CASE("The label is never a feature in a table whose columns pandas has numbered", "[io]") {
  const limpid::Schema nameless{List<limpid::Feature>(2)};
  const std::string text = ",0,1,2\n0,7,8,9\n";
  CHECK(same(table_of(text, {.label = "0"}, nameless).data, Matrix{{8, 9}}));
  CHECK(same(table_of(text, {.label = "1"}, nameless).data, Matrix{{7, 9}}));
  CHECK(same(table_of(text, {.label = "2"}, nameless).data, Matrix{{7, 8}}));
  CHECK(same(table_of(text, {.weight = "0"}, nameless).data, Matrix{{8, 9}}));
  CHECK(same(table_of("f0,f1,f2\n7,8,9\n", {.label = "f0"}, nameless).data, Matrix{{8, 9}}));
  CHECK(same(table_of("Title,,\n,,\n0,1,2\n7,8,9\n", {.label = "0"}, nameless).data, Matrix{{8, 9}}));
  CHECK(same(table_of("Title,,\n,,\n0,1,2\n7,8,9\n").data, Matrix{{7, 8, 9}}));
  CHECK(same(table_of("f0,f1,f2\n7,8,9\n", {}, nameless).data, Matrix{{7, 8}}));
  CHECK_THROWS_WITH(table_of("id,0,1,2\na,7,8,9\n", {}, nameless), says("the model has 2 features"));
  CHECK_THROWS_WITH(table_of(text, {}, nameless), says("3 columns but the model has 2 features") && says("`label`"));
}

TEST_CASE("The numbers of the columns that pandas kept are not taken for a row of counts", "[io]") {
  const std::string counts = "2,8,3,5,1\n5,12,3,7,2\n4,1,6,8,6\n";
  CHECK_THROWS_WITH(table_of("1,2,3,4,5\n" + counts), says("`has_header`"));
  CHECK(table_of("1,2,3,4,5\n" + counts, {.has_header = true}).data.rows() == 3);
  CHECK(table_of("1,2,3,4,6\n" + counts).data.rows() == 4);
  CHECK(table_of("1,2,3,4,5\n" + counts + "2,4,5,7,9\n").data.rows() == 5);
  CHECK_THROWS_WITH(table_of("0,1,2,4,5,6,8,9\n" + times_over("2,8,3,5,1,8,13,0\n", 3)), says("`has_header`"));
}

TEST_CASE("Classes and categories do not depend on the block, in a file or a pipe", "[io]") {
  // The words that sort first come after more rows than the reader's window holds.
  const Index rows = 30'000;
  const std::string row = "red," + std::string(100, ' ') + "good\n";
  const std::string text = "colour,y\n" + times_over(row, rows) + "blue,bad\n";
  std::istringstream file(text);
  OneWay one_way(text);
  std::istream pipe(&one_way);
  limpid::CsvReader reader(GENERATE(false, true) ? pipe : file, limpid::Schema(), {.label = "y"});
  limpid::Table block;
  REQUIRE(reader.read(block, 1));
  CHECK(block.classes == Words{"bad", "good"});
  CHECK(block.schema[0].labels == Words{"blue", "red"});
  CHECK(block.labels[0] == 1);
  REQUIRE(reader.read(block, 2 * rows));
  REQUIRE(block.data.rows() == rows);
  CHECK(block.labels.sum() == rows - 1);
  CHECK(block.data.sum() == rows - 1);
  CHECK(reader.bytes_read() == text.size());
}

TEST_CASE("Weights, offsets and queries are read apart, and queries may be words", "[io]") {
  const limpid::CsvOptions options{.label = "y", .weight = "w", .offset = "o", .query = "q"};
  const Words ids = GENERATE(Words{"shoes", "hats"}, Words{"7", "3"}, Words{"9007199254740993", "9007199254740992"});
  const std::string text = "q,w,x,o,y\n" + ids[0] + ",2,5,-1,1\n" + ids[1] + ",0,6,0.5,0\n" + ids[0] + ",1,7,0,2\n";
  const limpid::Table table = table_of(text, options);
  CHECK(same(table.data, Vector{{5, 6, 7}}));
  CHECK(same(table.labels, Vector{{1, 0, 2}}));
  CHECK(same(table.weights, Vector{{2, 0, 1}}));
  CHECK(same(table.offsets, Vector{{-1, 0.5, 0}}));
  CHECK(same(table.queries, Vector{{0, 1, 0}}));

  std::istringstream in(text);
  limpid::CsvReader reader(in, limpid::Schema(), options);
  List<double> queries;
  for (limpid::Table block; reader.read(block, 1);) queries.push_back(block.queries[0]);
  CHECK(queries == List<double>{0, 1, 0});
}

TEST_CASE("A bad weight, offset or query is named", "[io]") {
  CHECK_THROWS_WITH(table_of("x,w\n1,-1\n", {.weight = "w"}), says("line 2, column 2") && says("0 or more"));
  CHECK_THROWS_WITH(table_of("x,o\n1,\n", {.offset = "o"}), says("the offset"));
  CHECK_THROWS_WITH(table_of("x,q\n1,\n", {.query = "q"}), says("the query is missing"));
  CHECK_THROWS_WITH(table_of("x,y\n1,2\n", {.weight = "w"}), says("no weight column \"w\""));
}

TEST_CASE("Without a model, a column of words holds categories", "[io]") {
  const limpid::Table table = table_of("x,drive,flag\n1,rear,true\n2,4,false\n3,NA,true\n4, front ,\n5,rear,true\n");
  CHECK(table.schema ==
        limpid::Schema({{"x"}, {"drive", limpid::Kind::categorical, {"4", "front", "rear"}}, {"flag"}}));
  CHECK(same(table.data, Matrix{{1, 2, 1}, {2, 0, 0}, {3, missing, 1}, {4, 1, missing}, {5, 2, 1}}));
  CHECK(table_of("city\nNew York\nLos Angeles\nSan Jose\n").schema[0].labels ==
        Words{"Los Angeles", "New York", "San Jose"});
  CHECK(same(table_of(",colour\n0,red\n1,blue\n").data, Vector{{1, 0}}));
  CHECK(table_of("x,k\n" + times_over("1,\n", 500) + "1,late\n").schema[1].labels == Words{"late"});
  CHECK(table_of("x,k\n" + times_over("1,\n", 500) + "1,2\n").schema[1].kind == limpid::Kind::continuous);
}

TEST_CASE("Words among numbers are faults, unless the column is said to hold categories", "[io]") {
  CHECK_THROWS_WITH(table_of("x,k\n1,1\n1,old\n1,2\n"), says("line 3, column 2") && says("`categorical`"));
  CHECK_THROWS_WITH(table_of("x,k\n" + times_over("1,1\n", 500) + "1,old\n"), says("line 502, column 2"));
  CHECK_THROWS_WITH(table_of("x,k\n1,-\n1,-\n1,-\n1,2\n1,3\n"), says("\"-\" is not a number"));
  CHECK_THROWS_WITH(table_of("x,k\n1,12%\n1,15%\n"), says("\"12%\" is not a number"));
  CHECK_THROWS_WITH(table_of("x,k\n1,$5\n1,$7.50\n"), says("\"$5\" is not a number"));
  CHECK(table_of("x,k\n1,2\n1,3+\n1,1\n", {.categorical = {"k"}}).schema[1].labels == Words{"1", "2", "3+"});
  CHECK_THROWS_WITH(table_of("x\n1\n", {.categorical = {"k"}}), says("no single feature \"k\""));
  CHECK_THROWS_WITH(table_of("x\n1\n", {.categorical = {"x"}}, limpid::Schema::named({"x"})), says("does not apply"));
}

TEST_CASE("A header of numbers is a header or an error, and never the first row", "[io]") {
  const limpid::Schema three{List<limpid::Feature>(3)};
  const limpid::Table years = table_of("2021,2022,2023\n1,2,3\n", {}, three);
  CHECK(same(years.data, Matrix{{1, 2, 3}}));
  CHECK(years.schema.name(0) == "2021");
  CHECK(table_of("land,2023,2022\nPeru,1,2\n").data.rows() == 1);

  const std::string fractions = "0.5,0.1,0.7\n1.5,2.1,3.2\n0.3,0.2,0.9\n";
  const std::string unclear = GENERATE_COPY(as<std::string>(), "1,2,3\n" + fractions, "400.5,410.2,421\n" + fractions,
                                            "2021,2022,2023\n1900,2500,2100\n");
  CAPTURE(unclear);
  CHECK_THROWS_WITH(table_of(unclear, {}, three), says("line 1 could be a header") && says("`has_header`"));
  CHECK(table_of(unclear, {.has_header = false}, three).data.rows() ==
        table_of(unclear, {.has_header = true}, three).data.rows() + 1);
}

TEST_CASE("A first row that looks like the others is a row", "[io]") {
  const std::string text = GENERATE(as<std::string>(), "1,2,3\n4,5,6\n7,8,9\n1,1,1\n",
                                    "2001,2002,2003\n2004,2005,2006\n1999,2001,2005\n2000,2000,2000\n",
                                    "0.1,0.2,0.3\n0.5,0.1,0.7\n1.5,2.1,3.2\n0.3,0.2,0.9\n");
  CHECK(table_of(text).data.rows() == 4);
}

TEST_CASE("A first row of labels is not lost as a header", "[io]") {
  const limpid::Feature colour{.kind = limpid::Kind::categorical, .labels = {"red", "blue"}};
  const limpid::Schema nameless_colours({colour, colour});
  CHECK(same(table_of("red,blue\nblue,red\n", {}, nameless_colours).data, Matrix{{0, 1}, {1, 0}}));
  CHECK_THROWS_WITH(table_of("red,big\nblue,big\nred,small\n"), says("`has_header`"));
  CHECK(table_of("red,big\nblue,big\nred,small\n", {.has_header = false}).data.rows() == 3);
}

TEST_CASE("A column in which no label is known is an error, although each would read as missing", "[io]") {
  const Words labels{"family", "own", "rent"};
  CHECK_THROWS_WITH(codes_of({"2", "1", "0"}, labels), says("\"k\"") && says(R"(labels "family", "own", "rent")"));
  CHECK_THROWS_WITH(codes_of({"2"}, labels), says("labels"));
  CHECK_THROWS_WITH(codes_of({"F", "", "R"}, labels), says("labels"));
  CHECK_THROWS_WITH(codes_of(Words(50, "boat"), labels), says("`allow_all_unseen`"));
  CHECK(codes_of({"F", "R"}, labels, {.allow_all_unseen = true}).array().isNaN().all());

  CHECK(same(codes_of({"boat"}, labels), Vector{{missing}}));
  CHECK(same(codes_of({"7"}, {"1", "2"}), Vector{{missing}}));
  CHECK(codes_of(Words(50, "NA"), labels).array().isNaN().all());
}

TEST_CASE("One known label, however late, excuses the unseen ones of the first block", "[io]") {
  const std::string text = "j,k\n" + times_over("1," + std::string(100, 'z') + "\n", 30'000) + "1,own\n";
  std::istringstream file(text);
  OneWay one_way(text);
  std::istream pipe(&one_way);
  limpid::CsvReader reader(GENERATE(false, true) ? pipe : file, lenient({"own"}));
  Index rows = 0;
  for (limpid::Table block; reader.read(block, 1000);) rows += block.data.rows();
  CHECK(rows == 30'001);
}

TEST_CASE("The empty text can be a label", "[io]") {
  const Words labels{"a", "", " "};
  CHECK(same(codes_of({"a", "", "NA", " "}, labels), Vector{{0, 1, missing, 2}}));
  // A file that quotes the empty text leaves a missing value bare.
  CHECK(same(codes_of({"", "\"\"", "a"}, labels), Vector{{missing, 1, 0}}));
  CHECK(same(codes_of({"", "\"\"", "a"}, {"a"}), Vector{{missing, missing, 0}}));
  CHECK(lenient(labels).code(1, "") == 1);
}

TEST_CASE("Long integers are labels by all their digits", "[io]") {
  const Words labels{"9007199254740992", "9007199254740993"};
  CHECK(same(codes_of({"9007199254740993", "+9007199254740992"}, labels), Vector{{1, 0}}));
  CHECK(same(codes_of({"9007199254740992", "9007199254740993"}, {labels[0]}), Vector{{0, missing}}));
  CHECK_THROWS_WITH(codes_of({"9.0072E+15"}, labels), says("line 2") && says("lost digits"));
  CHECK_THROWS_WITH(codes_of({"9007199254740992.0"}, labels), says("lost digits"));
  CHECK(lenient(labels).row({{"j", 0}, {"k", 9007199254740993LL}})[1] == 1);
  CHECK_THROWS_WITH(lenient(labels).row({{"j", 0}, {"k", 9007199254740992.0}}), says("several labels"));
}

TEST_CASE("A label matches however a tool has respelled it, in a table and in a schema", "[io]") {
  const Words pair =
      GENERATE(Words{"Z\u00FCrich", "Zu\u0308rich"}, Words{"Vi\u1EC7t", "VIE\u0323\u0302T"},
               Words{"\u010Cech", "\u010Dech"}, Words{"\u0439", "\u0438\u0306"}, Words{"\u30AC", "\u30AB\u3099"},
               Words{"\uD55C", "\u1112\u1161\u11AB"}, Words{"New York", " new\u00A0 york "}, Words{"1", "1.0"},
               Words{"0.50", "5e-1"}, Words{"True", "1"}, Words{"2020-01-10", "2020-01-10 00:00:00"},
               Words{"2020-01-10", "2020-01-10T00:00:00.000Z"}, Words{"2020-01-10 10:30:00", "2020-01-10T10:30"});
  CAPTURE(pair);
  for (const Index trained : {0, 1}) {
    CHECK(same(codes_of({pair[1 - trained]}, {"other", pair[trained]}), Vector{{1}}));
    CHECK(lenient({"other", pair[trained]}).code(1, pair[1 - trained]) == 1);
  }
}

TEST_CASE("Labels that differ stay apart", "[io]") {
  const Words pair = GENERATE(Words{"Z\u00FCrich", "Zurich"}, Words{"10", "1"}, Words{"-1", "1"},
                              Words{"2020-01-10", "2020-01-10 10:00:00"}, Words{"2020-01-10 10:00", "2020-01-10 01:00"},
                              Words{"2020-01-10", "2020-01-10 00:00:00+01:00"});
  CAPTURE(pair);
  CHECK(same(codes_of(pair, {pair[0]}), Vector{{0, missing}}));
  CHECK(std::isnan(lenient({pair[0]}).code(1, pair[1])));
  CHECK_THROWS_WITH(lenient({"ab", "AB"}).code(1, "Ab"), says("several labels"));
}

TEST_CASE("A column's name matches with its accents written either way", "[io]") {
  CHECK(same(table_of("b,A\u0302ge\n1,2\n", {}, limpid::Schema::named({"\u00E2ge"})).data, Matrix{{2}}));
}

TEST_CASE("A reader shows the columns that it passes over, and still gives every row", "[io]") {
  std::istringstream in("id,a,y,note\n7,1,0,\"x, y\"\n\n8,2,1,NA\n9,3,0,z\n");
  limpid::CsvReader reader(in, limpid::Schema(List<limpid::Feature>{{.name = "a"}}), {.label = "y"});
  const List<limpid::UnusedColumn> unused = reader.peek_unused(2);
  REQUIRE(unused.size() == 2);
  CHECK(unused[0].name == "id");
  CHECK(unused[1].cells == List<std::string>{"x, y", ""});
  limpid::Table block;
  reader.read(block, 10);
  CHECK(block.data.rows() == 3);
  CHECK_THROWS_WITH(reader.peek_unused(2), says("before the first read"));
}

TEST_CASE("Extra columns are read as numbers, or as categories if they have any word", "[io]") {
  std::string text = "Branch Name;x;share;code\n";
  for (int i = 0; i < 300; ++i) text += "north;1;0,5;7\n";
  text += "east;2;;7a\nNA;3;1,25;8\n";
  const limpid::Schema model = limpid::Schema::named({"x"});
  OneWay pipe(text);
  std::istream in(&pipe);
  limpid::CsvReader reader(in, model, {.extra = {"code", "branch_name", "share", "X"}});
  limpid::Table block;
  REQUIRE(reader.read(block, 299));
  REQUIRE(reader.read(block, 299));
  CHECK(same(block.extra, Matrix{{0, 1, 0.5, 1}, {1, 0, missing, 2}, {2, missing, 1.25, 3}}));
  CHECK(block.extra_schema.names(4) == Words{"code", "Branch Name", "share", "x"});
  CHECK(block.extra_schema[0].labels == Words{"7", "7a", "8"});
  CHECK(block.extra_schema[1].labels == Words{"east", "north"});
  CHECK(block.extra_schema[2].kind == limpid::Kind::continuous);
  CHECK_THROWS_WITH(table_of(text, {.extra = {"city"}}, model), says("no column \"city\""));
  CHECK_THROWS_WITH(table_of(text, {.extra = {"code", "Code"}}, model), says("\"Code\" twice"));
}

TEST_CASE("An extra column is a nameless model's feature only if the model needs it", "[io]") {
  const std::string text = "a,month,b\n1,2,3\n";
  const auto features = [&](Index count) {
    return table_of(text, {.extra = {"month"}}, limpid::Schema(List<limpid::Feature>(count)));
  };
  CHECK(same(features(0).data, Matrix{{1, 3}}));
  CHECK(same(features(2).data, Matrix{{1, 3}}));
  CHECK(same(features(3).data, Matrix{{1, 2, 3}}));
  CHECK(features(3).extra(0, 0) == 2);
}

TEST_CASE("Several label columns are read as a matrix, whatever commas their names have", "[io]") {
  const auto three =
      limpid::described([](const Matrix& rows) { return Matrix(rows.replicate(1, 3)); },
                        {.schema = limpid::Schema::named({"x"}), .task = limpid::Task::multilabel, .outputs = 3});
  const std::string text = "x,a,\"b, or c\",b,d\n5,1,yes,0,0\n6,0,no,1,1\n";
  const limpid::Table table = table_of(text, {.label = "d,b, or c,a"}, three);
  CHECK(same(table.label_matrix, Matrix{{0, 1, 1}, {1, 0, 0}}));
  CHECK(table.labels.size() == 0);
  CHECK(same(table_of("x,a,b,c\n5,1,2,3\n", {.label = "c,a,b"}, three).label_matrix, Matrix{{3, 1, 2}}));
  CHECK(table_of(text, {.label = "b, or c"}, three).labels.size() == 2);
  CHECK_THROWS_WITH(table_of(text, {.label = "a,d"}, three), says("one for each of its 3 outputs"));
  CHECK_THROWS_WITH(table_of(text, {.label = "a,d,a"}, three), says("\"a\" twice"));
  CHECK_THROWS_WITH(table_of(text, {.label = "a,d,e", .allow_absent = true}, three), says("no label column \"e\""));
  CHECK_THROWS_WITH(table_of("x,a,b,c\n5,1,,3\n", {.label = "a,b,c"}, three), says("line 2, column 3"));
}

TEST_CASE("A table may be allowed to lack its side columns, but never its offsets", "[io]") {
  limpid::CsvOptions options{.label = "y",
                             .weight = "w",
                             .query = "q",
                             .classes = {"bad", "good"},
                             .extra = {"city", "w"},
                             .allow_absent = true};
  const limpid::Schema model = limpid::Schema::named({"x"});
  const limpid::Table table = table_of("x,w\n1,2\n", options, model);
  CHECK(table.labels.size() == 0);
  CHECK(table.classes.empty());
  CHECK(table.queries.size() == 0);
  CHECK(table.weights.size() == 1);
  CHECK(table.extra_schema == limpid::Schema::named({"w"}));
  options.offset = "o";
  CHECK_THROWS_WITH(table_of("x,w\n1,2\n", options, model), says("no offset column"));
}
