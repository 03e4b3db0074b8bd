#include <limpid/detail/concat.hpp>
#include <sstream>
#include <type_traits>

#include "support/files.hpp"

namespace {

limpid::Schema customer_schema() {
  return limpid::Schema({{.name = "net_income"},
                         {.name = "Âge"},
                         {"city", limpid::Kind::categorical, {"Oslo", "NA", "a,\"b\"\nc", "007"}}});
}

limpid::Table parse_table(const std::string& text, const limpid::Schema& schema = customer_schema(),
                          const limpid::CsvOptions& options = {}) {
  std::istringstream in(text);
  limpid::Table table;
  limpid::CsvReader(in, schema, options).read(table, 1'000'000);
  return table;
}

limpid::Schema nameless(Index features) { return limpid::Schema(List<limpid::Feature>(features)); }

struct PaidLessA {
  double operator()(Row x) const { return x[0] - x[1]; }
};

}  // namespace

template <>
struct limpid::ModelTraits<PaidLessA> {
  static ModelDescription describe(const PaidLessA& /*model*/) { return {.schema = Schema::named({"paid", "a"})}; }
};

TEST_CASE("A table reads the same however it was saved", "[io]") {
  const std::string text = GENERATE(
      as<std::string>(), "net_income,Âge,city\n1234.5,1,Oslo\n-0.25,,007\n",
      "net_income,Âge,city\n1234.5,1,Oslo\n-0.25,,007",
      "\xEF\xBB\xBFnet_income,Âge,city\r\n1234.5,1,Oslo\r\n-0.25,NA,007\r\n",
      "net_income,Âge,city\r1234.5,1,Oslo\r-0.25,NaN,007\r",
      "city,id, NET INCOME ,âge,note\n oslo ,a,1234.5,TRUE,\"x,\ny\"\n7,b,-2.5e-1,#N/A,5\" disk\n,,,,\n",
      "net_income;Âge;city\n1234,5;1;Oslo\n-0,25;;007\n",
      "sep=;\nnet_income;Âge;city\n1.234,5;1;Oslo\n\xE2\x88\x92"
      "0,25;;007\n",
      "net_income;Âge;city\n1234.5;1;Oslo\n-0.25;;007\n",
      "net_income\tÂge\tcity\n1\xC2\xA0"
      "234,5\t+1\tOslo\n-0,25\tnull\t007\n",
      "net_income|Âge|city|\n1234.5|1|Oslo|\n-.25||007|\n", "net_income,Âge,city\n\"1,234.5\",1,Oslo,\n-0.25,,007,\n",
      "net_income,Âge,city\n\"1234,5\",1,Oslo\n\"-0,25\",,007\n",
      "Customers; by city,,\n,,\n\nnet_income,Âge,city\n\n1234.5,1,Oslo\n  \n-0.25,,007\n,,\n,,\n",
      ",net_income,Âge,city\n0,1234.5,True,Oslo\n1,-0.25,<NA>,007\n",
      "\"net.income\" \"Âge\" \"city\"\n\"1\" 1234.5 1 \"Oslo\"\n\"2\" -0.25 NA \"007\"\n",
      "# net_income, Âge, city\n1234.5, 1, \"Oslo\"\n-0.25, nan, \"007\"\n");
  CAPTURE(text);
  CHECK(same(parse_table(text).data, Matrix{{1234.5, 1, 0}, {-0.25, missing, 3}}));
}

TEST_CASE("Labels keep their quotes and newlines, and win over words for missing", "[io]") {
  CHECK(same(parse_table("net_income,Âge,city\n1,2,\"a,\"\"b\"\"\nc\"\n1,2,NA\n1,2,NaN\n").data.col(2),
             Vector{{2, 1, missing}}));
}

TEST_CASE("A row of separators is a row of missing values, as pandas writes it", "[io]") {
  const double m = missing;
  CHECK(same(parse_table("a,b\n1,2\n,\n,\n3,4\n,\n", limpid::Schema()).data,
             Matrix{{1, 2}, {m, m}, {m, m}, {3, 4}, {m, m}}));
  CHECK(same(parse_table("a\n1\n\"\"\n\n3\n", limpid::Schema()).data, Vector{{1, m, 3}}));
}

TEST_CASE("Without names, columns match by position", "[io]") {
  const std::string text =
      GENERATE(as<std::string>(), "x,y\n1.5,2\n3,4\n", "1.5,2\n3,4\n", "1,5;2\n3;4\n", "1.5  2\n3 4\n",
               ",0,1\n0,1.5,2\n1,3,4\n", "id,f1,f0\na,2,1.5\nb,4,3\n", "My title\n\nx,y\n1.5,2\n3,4\n",
               "My title,\n,\nx,y\n1.5,2\n3,4\n", "\"\",\"x\",\"y\"\n\"1\",1.5,2\n\"2\",3,4\n", "1.5,2,\n3,4,\n");
  CAPTURE(text);
  CHECK(same(parse_table(text, nameless(2)).data, Matrix{{1.5, 2}, {3, 4}}));
}

TEST_CASE("The label column is read apart", "[io]") {
  const limpid::Table table = parse_table("x,Paid,y\n1,true,2\n3,0,4\n", limpid::Schema(), {.label = "paid"});
  CHECK(same(table.data, Matrix{{1, 2}, {3, 4}}));
  CHECK(same(table.labels, Vector{{1, 0}}));
  CHECK(table.schema == limpid::Schema::named({"x", "y"}));
  CHECK_THROWS_WITH(parse_table("x,paid\n1,\n", limpid::Schema(), {.label = "paid"}),
                    says("line 2, column 2 (\"paid\")"));
  CHECK_THROWS_WITH(parse_table("x,y\n1,2\n", limpid::Schema(), {.label = "paid"}), says("no label column \"paid\""));
}

TEST_CASE("A table's faults are named with their place", "[io]") {
  const std::string head = "net_income,Âge,city\n";
  CHECK_THROWS_WITH(parse_table("net_income,city\n1,Oslo\n"), says("no column for \"Âge\""));
  CHECK_THROWS_WITH(parse_table("1,2,Oslo\n"), says("no header"));
  CHECK_THROWS_WITH(parse_table("net_income,Âge,city,city\n1,2,Oslo,NA\n"),
                    says("exactly one column for the feature \"city\""));
  CHECK_THROWS_WITH(parse_table(head + "1,2,\"a,\"\"b\"\"\nc\"\n\n1,old,Oslo\n"),
                    says("line 5, column 2 (\"Âge\"): \"old\" is not a number"));
  CHECK_THROWS_WITH(parse_table(head + "1,2,Rome\n"), says("\"Rome\" is not one of the model's 4 labels"));
  CHECK_THROWS_WITH(parse_table(head + "1,5,2,Oslo\n"), says("line 2"));
  CHECK_THROWS_WITH(parse_table(head + "1,2,Oslo\n1,2\n"), says("line 3 has 2 cells"));
  CHECK_THROWS_WITH(parse_table(head + "1,2,\"Oslo\n"), says("line 2 opens a quote"));
  CHECK_THROWS_WITH(parse_table(head + "1,2,Troms\xF8\n"), says("line 2 is not UTF-8"));
  CHECK_THROWS_WITH(parse_table(std::string("\xFF\xFEn\0e\0", 6)), says("not UTF-8"));
  CHECK_THROWS_WITH(parse_table(head + "1,2,Zu\xCC\x88rich\n"), says("is not one of the model's"));
  CHECK_THROWS_WITH(parse_table(head), says("no rows"));
  CHECK_THROWS_WITH(parse_table(""), says("empty"));
  CHECK_THROWS_WITH(parse_table("y\n1\n", {}, {.label = "y"}), says("no column that could be a feature"));
  CHECK_THROWS_WITH(parse_table("Unnamed: 0\n1\n", {}), says("no column that could be a feature"));
  CHECK_THROWS_WITH(parse_table("id,x,y\n1,2,3\n", nameless(2)), says("3 columns but the model has 2"));
}

TEST_CASE("An ambiguous number is not guessed", "[io]") {
  const auto schema = limpid::Schema::named({"a", "b"});
  CHECK_THROWS_WITH(parse_table("a;b\n1.234;5\n", schema), says("can mean 1.234 or 1234"));
  CHECK_THROWS_WITH(parse_table("a,b\n\"1,234\",5\n", schema), says("can mean 1234 or 1.234"));
  CHECK_THROWS_WITH(parse_table("a;b\n0,5;0.5\n", schema), says("decimal mark"));
  CHECK(same(parse_table("a;b\n1.234;5\n", schema, {.decimal_mark = '.'}).data, Matrix{{1.234, 5}}));
  CHECK(same(parse_table("a;b\n1.234;0,5\n", schema).data, Matrix{{1234, 0.5}}));
}

TEST_CASE("Blocks of a long file join up exactly, on any number of threads", "[io][threads]") {
  const Matrix data = normal_rows(120'000, 2);
  std::string text = "a,note,b\n";
  for (Index row = 0; row < data.rows(); ++row) {
    text += limpid::detail::concat(data(row, 0), ",\"x\ny\",", data(row, 1), '\n');
  }
  std::istringstream in(text);
  limpid::CsvReader reader(in, limpid::Schema::named({"a", "b"}), {.execution = {.threads = GENERATE(1, 3)}});
  Index first = 0;
  for (limpid::Table block; reader.read(block, 50'001); first += block.data.rows()) {
    REQUIRE(same(block.data, data.middleRows(first, std::min<Index>(50'001, data.rows() - first))));
  }
  CHECK(first == data.rows());
}

TEST_CASE("Lines of plain numbers read as they do with quotes, and so do their faults", "[io]") {
  const auto parse = [](const std::string& line) {
    return parse_table("a,y,b\n0.5,0,1\n" + line, limpid::Schema::named({"b", "a"}), {.label = "y"});
  };
  const limpid::Table plain = parse("-1e-3,1,\ninf,0,nan\n");
  CHECK(same(plain.data, Matrix{{1, 0.5}, {missing, -1e-3}, {missing, limpid::infinity}}));
  CHECK(same(plain.data, parse("\"-1e-3\",1,\n\"inf\",0,nan\n").data));
  CHECK(same(plain.labels, Vector{{0, 1, 0}}));
  CHECK_THROWS_WITH(parse("1,0,2x"), says("line 3, column 3"));
  CHECK_THROWS_WITH(parse("1e999,0,2"), says("line 3, column 1"));
  CHECK_THROWS_WITH(parse("1,,2"), says("the label"));
  CHECK_THROWS_WITH(parse("1,0"), says("has 2 cells"));
  CHECK_THROWS_WITH(parse("1,0,2,3"), says("has 4 cells"));
}

TEST_CASE("Optional names pick the columns of a table that has them, and positions those of any other", "[io]") {
  const auto names = limpid::Schema::named({"a", "b"});
  const std::string text = GENERATE(as<std::string>(), "id,b,a\n7,2,1\n", "1,2\n", "x,y\n1,2\n", "f1,f0\n2,1\n");
  CAPTURE(text);
  const limpid::Table table = parse_table(text, names, {.names_optional = true});
  CHECK(same(table.data, Matrix{{1, 2}}));
  CHECK(table.schema == names);
}

TEST_CASE("Optional names excuse no other fault", "[io]") {
  const auto names = limpid::Schema::named({"a", "b"});
  CHECK_THROWS_WITH(parse_table("1,2,3\n", names, {.names_optional = true}), says("3 columns but the model has 2"));
  CHECK_THROWS_WITH(parse_table("id,b,a\n7,x,1\n", names, {.names_optional = true}), says("\"x\" is not a number"));
}

TEST_CASE("A table is read for any model that describes its columns", "[io]") {
  const TemporaryFolder folder;
  const std::string file = folder.add("rows.csv", "b,paid,a\n2,1,3\n");
  const auto never_called = [](Row) -> double { throw std::logic_error("the model was called"); };

  const auto named = limpid::described(never_called, {.schema = limpid::Schema::named({"a", "b"})});
  const limpid::Table table = limpid::read_csv(file, named, {.label = "paid"});
  CHECK(same(table.data, Matrix{{3, 2}}));
  CHECK(same(table.labels, Vector{{1}}));
  CHECK(limpid::columns_of(named) == limpid::Schema::named({"a", "b"}));

  const auto counted = limpid::described(never_called, {.features = 2});
  CHECK(same(limpid::read_csv(file, counted, {.label = "paid"}).data, Matrix{{2, 3}}));
  CHECK(limpid::columns_of(counted) == nameless(2));
  CHECK(same(limpid::read_csv(file, PaidLessA()).data, Matrix{{1, 3}}));

  CHECK_THROWS_WITH(limpid::read_csv(file, never_called), says("read_csv") && says("limpid::described"));
  CHECK_THROWS_AS(limpid::columns_of(never_called), limpid::InvalidArgument);
}

TEST_CASE("A row of separators has no label, even if the label's column is a feature too", "[io]") {
  CHECK_THROWS_WITH(parse_table("a,y\n1,0\n,\n2,1\n", limpid::Schema::named({"a", "y"}), {.label = "y"}),
                    says("line 3 has only separators"));
}

TEST_CASE("Several cells of a row keep their doubled quotes", "[io]") {
  const std::string first = std::string(100, 'a') + "\"";
  const std::string second = "\"" + std::string(1000, 'b');
  const limpid::Schema schema(
      {{"x", limpid::Kind::categorical, {second, first}}, {"y", limpid::Kind::categorical, {second, first}}});
  const std::string text = "x,y\n\"" + first + "\"\",\"\"" + second + "\"\n";
  CHECK(same(parse_table(text, schema).data, Matrix{{1, 0}}));
}

TEST_CASE("Reading a table reports its progress, and can be cancelled", "[io]") {
  const TemporaryFolder folder;
  std::string text = "a,b\n";
  for (int row = 0; row < 70'000; ++row) text += "1.5,2\n";
  const std::string file = folder.add("rows.csv", text);

  List<double> shares;
  const limpid::CsvOptions options{.execution = {.progress = [&](double share) { shares.push_back(share); }}};
  CHECK(limpid::read_csv(file, options).data.rows() == 70'000);
  REQUIRE(shares.size() > 1);
  CHECK(shares.front() > 0);
  CHECK(std::is_sorted(shares.begin(), shares.end()));
  CHECK(shares.back() == 1);
  CHECK(std::count(shares.begin(), shares.end(), 1) == 1);

  const std::atomic<bool> cancel = true;
  CHECK_THROWS_AS(limpid::read_csv(file, {.execution = {.cancel = &cancel}}), limpid::Cancelled);
}

TEST_CASE("A reader can be moved, and a temporary one gives a copy of its schema", "[io]") {
  std::istringstream in("a\n1\n2\n");
  limpid::CsvReader first(in, limpid::Schema());
  limpid::Table block{.schema = limpid::Schema::named({"of", "another", "table"})};
  REQUIRE(first.read(block, 1));
  limpid::CsvReader second = std::move(first);
  REQUIRE(second.read(block, 5));
  CHECK(same(block.data, Matrix{{2}}));
  CHECK(block.schema == limpid::Schema::named({"a"}));
  CHECK_FALSE(second.read(block, 5));
  STATIC_REQUIRE(std::is_same_v<decltype(std::declval<limpid::CsvReader>().schema()), limpid::Schema>);
}
