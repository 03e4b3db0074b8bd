#include <sstream>

#include "support/files.hpp"

namespace {

/// A model of four columns from this library.
limpid::TreeEnsemble model_from(const std::string& source, limpid::Task task = limpid::Task::regression) {
  limpid::EnsembleParts parts{.features = 4, .source = source};
  parts.meaning.task = task;
  return limpid::TreeEnsemble(parts);
}

limpid::SparseTable read_svm(const std::string& text, const std::string& source = "LightGBM",
                             const limpid::LibsvmOptions& options = {}) {
  return limpid::read_libsvm(std::istringstream(text), model_from(source), options);
}

/// Hands out its text once, as a pipe does.
class OneWayBuffer : public std::streambuf {
 public:
  explicit OneWayBuffer(std::string text) : text_(std::move(text)) {
    setg(text_.data(), text_.data(), text_.data() + text_.size());
  }

 private:
  std::string text_;
};

}  // namespace

TEST_CASE("A libsvm file is the same table however it is laid out", "[io]") {
  const std::string text = GENERATE(as<std::string>(), "1 0:0.5 3:-2\n-1\n0 1:0\n", "+1 0:.5 3:-2e0\r\n-1 \r\n0 1:+0",
                                    "\xEF\xBB\xBF# title\r\r1\t3:-2\t0:0.5 # id: 7\r-1#\r  \r 0  1:0\r\r");
  const limpid::SparseTable table = read_svm(text);
  CHECK(table.data == limpid::SparseRows{4, {0, 2, 2, 3}, {0, 3, 1}, {0.5, -2, 0}});
  CHECK(same(table.labels, Vector{{1, -1, 0}}));
  CHECK(table.weights.size() == 0);
  CHECK(table.queries.size() == 0);
}

TEST_CASE("A libsvm row's first word is a label, a weighted one or an entry", "[io]") {
  const limpid::SparseTable ranked = read_svm("2:0.5 qid:17 1:1\n0:2 qid:3\n1:1 qid:17 2:1\n");
  CHECK(same(ranked.labels, Vector{{2, 0, 1}}));
  CHECK(same(ranked.weights, Vector{{0.5, 2, 1}}));
  CHECK(same(ranked.queries, Vector{{0, 1, 0}}));
  CHECK(same(read_svm("1:2 0:1 2:1\n0:3 2:1\n", "XGBoost").weights, Vector{{2, 3}}));
  CHECK(same(read_svm("1:2 2:1\n-1:3 2:1\n").weights, Vector{{2, 3}}));

  const std::string either = "1:2 2:1\n0:3\n";
  const limpid::SparseRows as_entries{4, {0, 2, 3}, {1, 2, 0}, {2, 1, 3}};
  CHECK(read_svm(either).data == as_entries);
  CHECK(same(read_svm(either).labels, Vector{{missing, missing}}));
  CHECK_THROWS_WITH(read_svm(either, "XGBoost"), says("`label_weights`"));
  CHECK(read_svm(either, "XGBoost", {.label_weights = false}).data == as_entries);
  CHECK(same(read_svm(either, "XGBoost", {.label_weights = true}).weights, Vector{{2, 3}}));
  const auto classifier = model_from("XGBoost", limpid::Task::binary);
  CHECK(limpid::read_libsvm(std::istringstream("0:1 2:1\n3:1\n"), classifier).data.values.size() == 3);

  // scikit-learn writes a multilabel row as a list, and one without labels with a space in front.
  CHECK(same(read_svm("0,2 1:1\n 1:1\n1 1:1\n").labels, Vector{{missing, missing, 1}}));
  CHECK_THROWS_WITH(read_svm("1 1:1\n1:1 2:1\n"), says("line 2") && says("`label_weights`"));
}

TEST_CASE("A libsvm file's indices count as the model's library does, or as the file shows", "[io]") {
  const auto first_column = [](auto... arguments) { return read_svm(arguments...).data.indices[0]; };
  CHECK(first_column("1 2:1", "XGBoost 3.2.0") == 2);
  CHECK(first_column("1 2:1", "LightGBM v4") == 2);
  CHECK(first_column("1 2:1", "CatBoost") == 1);
  CHECK(first_column("1 2:1", "XGBoost", limpid::LibsvmOptions{.first_index = 1}) == 1);
  CHECK(first_column("1 2:1\n0 0:1", "scikit-learn") == 2);
  CHECK(first_column("1 2:1\n0 4:1", "scikit-learn") == 1);
  CHECK(first_column("# Column indices are one-based\n1 2:1", "scikit-learn") == 1);
  CHECK_THROWS_WITH(read_svm("1 2:1", "scikit-learn"), says("from 0 or from 1"));
  CHECK_THROWS_WITH(read_svm("1 2:1\n0 4:1", "XGBoost"), says("line 2") && says("`first_index` 1"));
  CHECK_THROWS_WITH(read_svm("1 0:1", "CatBoost"), says("`first_index` 0"));
  CHECK_THROWS_AS(read_svm("1 2:1", "XGBoost", {.first_index = 2}), limpid::InvalidArgument);
}

TEST_CASE("A libsvm file that shows its first index late is read in blocks, from a pipe too", "[io]") {
  constexpr Index rows = 20'000;
  std::string text;
  for (Index r = 0; r < rows; ++r) text += std::to_string(r) + (r + 1 < rows ? " 2:1\r\n" : " 4:1\r\n");
  std::istringstream file(text);
  OneWayBuffer buffer(text);
  std::istream pipe(&buffer);
  for (std::istream* const in : {static_cast<std::istream*>(&file), &pipe}) {
    limpid::LibsvmReader reader(*in, 4);
    CHECK(reader.first_index() == 1);
    Index seen = 0;
    for (limpid::SparseTable block; reader.read(block, 7001); seen += block.data.rows()) {
      CHECK(block.labels[0] == static_cast<double>(seen));
    }
    CHECK(seen == rows);
    CHECK(reader.bytes_read() == text.size());
  }
}

TEST_CASE("A faulty libsvm file is refused with its line", "[io]") {
  const auto [text, complaint] = GENERATE(table<std::string, std::string>({
      {"", "no rows"},
      {"# nothing\n\n", "no rows"},
      {"1 0:1\n\n1 2:1 1:1 2:3", "line 3: the index 2 repeats"},
      {"1 0:1\r\n0 2:", "line 2: \"2:\" is not an entry"},
      {"1 0:1 2", "line 1: \"2\" is not an entry"},
      {"1 -1:1", "not an entry"},
      {"1 99999999999:1", "not an entry"},
      {"1 0:0,5", "decimal mark"},
      {"1 9:1", "the index 9 is not among the model's 4 columns"},
      {"yes 0:1", "the label \"yes\" is not a number"},
      {"1 qid:a 0:1", "not a whole number"},
      {"1 qid:1 0:1\n1 0:1", "line 2: it has no qid"},
      {"-1:2 0:1\n1 0:1", "line 2: it has no weight"},
      {"-1:-2 0:1", "the weight is -2"},
      {"\xFF\xFE"
       "1",
       "UTF-16"},
      {"\x1F\x8B", "compressed"},
  }));
  CHECK_THROWS_AS(read_svm(text), limpid::FileError);
  CHECK_THROWS_WITH(read_svm(text), says(complaint));
}

TEST_CASE("A libsvm file holds a category's code, unless that could be a label", "[io]") {
  const auto read_for = [](const List<std::string>& labels) {
    const limpid::Schema schema({{.name = "grade", .kind = limpid::Kind::categorical, .labels = labels}});
    return limpid::read_libsvm(std::istringstream("1 0:1"), limpid::TreeEnsemble({.features = 1, .schema = schema}));
  };
  CHECK(read_for({"good", "bad"}).data.values[0] == 1);
  CHECK(read_for({"0", "1"}).data.values[0] == 1);
  CHECK_THROWS_WITH(read_for({"1", "2"}), says("'grade'"));
}

TEST_CASE("A libsvm file is told from a table by its name or its rows", "[io]") {
  const TemporaryFolder folder;
  CHECK(limpid::is_libsvm("absent.SVM"));
  CHECK(limpid::is_libsvm(folder.add("a9a.txt", "# rows\n+1\n-1 3:1 11:1\n")));
  CHECK_FALSE(limpid::is_libsvm(folder.add("times.tsv", "1\t12:30\n")));
  CHECK_FALSE(limpid::is_libsvm(folder.add("times.txt", "id\ttime\n1\t12:30\n")));
  CHECK_FALSE(limpid::is_libsvm(folder.add("pairs.txt", "1,2\n3,4\n")));
  CHECK_FALSE(limpid::is_libsvm(folder.add("spaces.txt", "1 2\n3 4\n")));
}

TEST_CASE("A model file of version 1 from XGBoost takes an absent value as missing", "[io]") {
  const auto absent_of = [](const std::string& source) {
    const std::string file = R"({"format": "limpid-model", "version": 1, "features": 1, "base": [0], "trees": [], )";
    return limpid::load_model_from_memory(file + R"("source": ")" + source + R"("})").parts().absent;
  };
  CHECK(absent_of("XGBoost 2.0.3") == limpid::Absent::as_missing);
  CHECK(absent_of("LightGBM v4") == limpid::Absent::zero);
}
