#include <thread>

#include "onnx_files.hpp"

using limpid::OnnxFile;
using limpid::OnnxModel;
using limpid::Schema;

TEST_CASE("Inputs of any rank, type and batch size take the same rows", "[onnx]") {
  const limpid::Table table = onnx_matrix();
  for (const char* const name :
       {"batch_of_one", "batch_of_five", "bare_row", "image", "side_by_side", "halves", "transposed"}) {
    CAPTURE(name);
    const OnnxModel model(onnx_file(name));
    CHECK(onnx_gap(model, table.data, original_answers(name)) < float_gap);
    CHECK(model.predict(Matrix(0, 4)).cols() == 2);
    CHECK_THROWS_WITH(model.predict(table.data.leftCols(3)), says("3 columns but the model has 4"));
  }
  const OnnxModel vectors(onnx_file("vectors"));
  CHECK(onnx_gap(vectors, limpid::read_csv(source_file("tests/data/onnx/matrix.csv"), vectors).data,
                 original_answers("vectors")) < float_gap);
}

TEST_CASE("A width that the file leaves open comes from the schema or the sample", "[onnx]") {
  const limpid::Table table = onnx_matrix();
  const OnnxFile file(onnx_file("open_width"));
  CHECK(file.features() == 0);
  CHECK(OnnxFile(onnx_file("image")).features() == 4);
  CHECK_THROWS_WITH(OnnxModel(file), says("how many columns"));
  CHECK(onnx_gap(OnnxModel(file, {.schema = table.schema}), table.data, original_answers("open_width")) < float_gap);
  CHECK(OnnxModel(file, {.sample = table.data}).features() == 4);
  CHECK_THROWS_AS(OnnxModel(file, {.schema = Schema::named({"a", "b"})}), limpid::ModelError);
  CHECK_THROWS_WITH(OnnxModel(onnx_file("logits"), {.schema = Schema::named({"a"})}), says("only by position"));
}

TEST_CASE("Tokens and their mask share one open length", "[onnx]") {
  // The network counts each of its three tokens where the mask is 1.
  const OnnxFile file(onnx_file("tokens"));
  const Matrix texts{{2, 1, 2, 0, 1, 1, 1, 0}, {1, 0, 0, 0, 1, 1, 0, 0}};
  const Matrix counts{{0, 1, 2}, {1, 1, 0}};
  CHECK(OnnxModel(file, {.sizes = {4}}).predict(texts) == counts);
  CHECK(OnnxModel(file, {.sample = texts}).predict(texts) == counts);
  const OnnxModel longer(file, {.sizes = {9}});
  CHECK(longer.with_sizes({4}).predict(texts) == counts);
  CHECK(longer.with_sizes({4}).schema().size() == 8);
  CHECK(longer.features() == 18);
  CHECK_THROWS_WITH(OnnxModel(file, {.schema = Schema::named({"a", "b"})}).with_sizes({4}), says("`schema` fixes"));
  CHECK_THROWS_WITH(OnnxModel(file, {.sample = texts.leftCols(7)}), says("7 columns do not fit"));
  CHECK_THROWS_WITH(OnnxModel(file, {.sample = texts, .sizes = {3}}), says("8 columns but the model has 6"));
}

TEST_CASE("Several open sizes are given in the order of the axes", "[onnx]") {
  // The network gives the largest value in each column of an image.
  const OnnxFile file(onnx_file("open_image"));
  const Matrix image{{1, 6, 3, 4, 2, 5}};
  CHECK(OnnxModel(file, {.sizes = {2, 3}}).predict(image) == Matrix{{4, 6, 5}});
  CHECK(OnnxModel(file, {.sizes = {3, 2}}).predict(image) == Matrix{{3, 6}});
  CHECK_THROWS_AS(OnnxModel(file, {.sizes = {3, 2}}).with_sizes({2, 3}).predict(image), limpid::ModelError);
  CHECK_THROWS_WITH(OnnxModel(file, {.sample = image}), says(R"(a number for "height", "axis 3 of image")"));
  CHECK_THROWS_WITH(OnnxModel(file, {.sizes = {6}}), says("`sizes` has 1 numbers"));
  CHECK_THROWS_WITH(OnnxModel(file, {.sizes = {2, 0}}), says("at least 1"));
  CHECK_THROWS_WITH(OnnxModel(file, {.sizes = {1 << 30, 1 << 30}}), says("pass the limit"));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("image"), {.sizes = {2}}), says("`sizes` does not apply"));
}

TEST_CASE("An input of integers takes only what it can hold", "[onnx]") {
  const OnnxModel model(onnx_file("bytes"));
  CHECK(onnx_gap(model, onnx_matrix().data.cwiseAbs() * 16, original_answers("bytes")) < 16 * float_gap);
  CHECK(model.schema()[2].kind == limpid::Kind::integer);
  CHECK(model.schema()[2].upper == 255);
  for (const double value : {256.0, -1.0, 0.5, limpid::infinity}) {
    CHECK_THROWS_WITH(model.predict(Matrix{{0, 0, value, 0}}), says("column \"f2\" holds"));
  }
}

TEST_CASE("A converted pipeline has the table's own names and labels", "[onnx]") {
  const OnnxModel model(onnx_file("loans"), {.schema = onnx_loans().schema});
  CHECK(model.schema().names(model.features()) ==
        List<std::string>{"home type", "income ($)", "debt-ratio", "2nd loan", "late.payments", "région"});
  CHECK(model.meaning().classes == List<std::string>{"bad", "good"});
  CHECK(model.schema()[4].kind == limpid::Kind::integer);
  const Matrix rows = limpid::read_csv(onnx_loans_file(), model).data;
  REQUIRE(rows.col(0).head(12).hasNaN());
  CHECK(onnx_gap(model, rows, original_answers("loans")) < float_gap);

  // This table alone would give "rent" and "30" the code 0.
  const TemporaryFolder folder;
  const std::string other =
      folder.add("other.csv", "région,late.payments,2nd loan,debt-ratio,income ($),home type\n30,1,True,0.5,40,rent\n");
  CHECK(limpid::read_csv(other, model).data == Matrix{{2, 40, 0.5, 1, 1, 2}});

  const auto with = [&](Index column, double value) {
    Matrix row = rows.row(0);
    row(0, column) = value;
    return model.predict(row);
  };
  CHECK_THROWS_WITH(with(0, 3), says("\"home type\" holds 3, which is the code of none"));
  CHECK_THROWS_WITH(with(3, missing), says("\"2nd loan\" has a missing value"));
  CHECK_THROWS_WITH(with(4, missing), says("\"late.payments\" has a missing value"));
  CHECK_THROWS_WITH(with(5, missing), says("\"région\" as text, and with a missing value"));
}

TEST_CASE("Text columns can be listed, and need labels", "[onnx]") {
  const OnnxFile file(onnx_file("loans"));
  CHECK(file.has_named_columns());
  CHECK(file.text_columns() == List<std::string>{"home_type", "région"});
  CHECK(file.text_columns(onnx_loans().schema) == List<std::string>{"home type", "région"});
  CHECK_THROWS_WITH(OnnxModel(file), says("\"home_type\", \"région\" as text"));
  CHECK_THROWS_WITH(OnnxModel(file, {.schema = limpid::read_csv(onnx_loans_file()).schema}), says("`categorical`"));
  CHECK_THROWS_WITH(file.columns(Schema::named({"debt-ratio", "debt/ratio"})), says("several columns"));
  CHECK(file.columns(Schema::named({"debt-ratio", "debt_ratio"})).name(0) == "debt_ratio");
  CHECK(file.text_columns(Schema::named({"règion"}))[1] == "région");
}

TEST_CASE("A missing text gets the spelling that the model knows, or the caller's", "[onnx]") {
  const Schema schema = onnx_loans().schema;
  const OnnxModel model(onnx_file("loans_nan"), {.schema = schema});
  const Matrix rows = limpid::read_csv(onnx_loans_file(), model).data;
  CHECK(onnx_gap(model, rows, original_answers("loans_nan")) < float_gap);

  const OnnxModel told(onnx_file("loans_nan"), {.schema = schema, .missing_text = "rent"});
  CHECK(told.predict(Matrix{{missing, 40, 0.5, 1}}) == model.predict(Matrix{{2, 40, 0.5, 1}}));
}

TEST_CASE("Categories that are numbers reach the model as those numbers", "[onnx]") {
  const OnnxFile file(onnx_file("loans_branch"));
  const limpid::Table plain = onnx_loans();
  CHECK_THROWS_WITH(OnnxModel(file, {.schema = plain.schema}), says("`sample`"));
  const Schema labelled = limpid::read_csv(onnx_loans_file(), {.categorical = {"branch"}}).schema;
  for (const OnnxModel& model :
       {OnnxModel(file, {.schema = plain.schema, .sample = plain.data}), OnnxModel(file, {.schema = labelled})}) {
    CHECK(onnx_gap(model, limpid::read_csv(onnx_loans_file(), model).data, original_answers("loans_branch")) <
          float_gap);
  }
  const OnnxModel model(file, {.schema = plain.schema, .sample = plain.data});
  CHECK_THROWS_AS(model.predict(Matrix{{40, 0.5, 1, 7}}), limpid::ModelError);
  CHECK_THROWS_WITH(OnnxModel(file, {.schema = plain.schema, .sample = plain.data.leftCols(2)}),
                    says("the sample has"));
  const Schema words({{.name = "branch", .kind = limpid::Kind::categorical, .labels = {"north"}}});
  CHECK_THROWS_WITH(OnnxModel(file, {.schema = words}), says("as numbers"));
}

TEST_CASE("An ONNX file that is absent, cut off or too large is a FileError", "[onnx]") {
  CHECK_THROWS_WITH(OnnxModel(onnx_file("absent")), says("absent.onnx: cannot open it"));
  CHECK_THROWS_WITH(OnnxModel(onnx_loans_file()), says("is not an ONNX file"));
  const std::string bytes = read_text(onnx_file("logits"));
  CHECK_THROWS_WITH(OnnxFile::from_memory(bytes.substr(0, bytes.size() / 2)), says("cut off"));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(OnnxFile::from_memory(bytes.substr(0, size)), limpid::FileError);
  }
  CHECK_THROWS_WITH(OnnxFile(onnx_file("huge_batch")), says("than the limit"));
  CHECK_THROWS_AS(OnnxFile(onnx_file("huge_row")), limpid::FileError);
}

TEST_CASE("Copies of an ONNX model outlive it, and answer from several threads", "[onnx][threads]") {
  std::optional<OnnxModel> first(std::in_place, OnnxFile::from_memory(read_text(onnx_file("loans")), 2),
                                 limpid::OnnxOptions{.schema = onnx_loans().schema});
  const OnnxModel model = *first;
  first.reset();
  const Matrix rows = limpid::read_csv(onnx_loans_file(), model).data.replicate(30, 1);
  List<Matrix> answers(4);
  List<std::thread> threads;
  for (Matrix& own : answers) threads.emplace_back([&] { own = model.predict(rows); });
  for (std::thread& thread : threads) thread.join();
  for (const Matrix& own : answers) CHECK(own == model.predict(rows));
  CHECK((answers[0].bottomRows(150).topRows(12) - original_answers("loans")).cwiseAbs().maxCoeff() < float_gap);
  CHECK_THROWS_WITH(OnnxModel(OnnxFile(onnx_file("ridge")), {.threads = 2}), says("`threads` does not apply"));
}
