#include <limpid/detail/text/hashed_labels.hpp>
#include <sstream>

#include "support/files.hpp"

namespace {

namespace hashing = limpid::detail::text;

/// A column "job" that knows these words by their hashes alone, and a number.
limpid::Schema hashed_jobs(const List<std::string>& words) {
  limpid::Feature job{.name = "job", .kind = limpid::Kind::categorical, .unseen = limpid::UnseenLabel::as_other};
  job.hashed = true;
  for (const std::string& word : words) job.labels.push_back(hashing::stand_in(hashing::word_hash(word)));
  return limpid::Schema({job, {.name = "age"}});
}

limpid::Table jobs_table(const std::string& rows, const limpid::Schema& schema) {
  std::istringstream in("job,age\n" + rows);
  limpid::Table table;
  limpid::CsvReader(in, schema).read(table, 100);
  return table;
}

}  // namespace

TEST_CASE("Labels have the hashes that CatBoost 1.2.10 saves for them", "[io]") {
  // A model that is saved as JSON with its pool lists them under "cat_features_hash".
  CHECK(hashing::word_hash("a") == 0xd003acfa);
  CHECK(hashing::word_hash("male") == 0x7c2b1e63);
  CHECK(hashing::word_hash("Self-emp-inc") == 0x98c2f5ec);
  CHECK(hashing::word_hash(std::string(20, 'a')) == 0xb43deba9);
  CHECK(hashing::word_hash(std::string(40, 'a')) == 0xe18b1c11);
  CHECK(hashing::word_hash(std::string(100, 'a')) == 0x88614ebe);
}

TEST_CASE("A hashed label has its code before its word is known", "[io]") {
  const limpid::Schema schema = hashed_jobs({"clerk", "3", "1"});
  CHECK(schema.code(0, "clerk") == 0);
  CHECK(schema.code(0, " clerk ") == 0);
  CHECK(schema.code(0, "3.0") == 1);
  CHECK(schema.code(0, "True") == 2);
  CHECK(schema.code(0, "Clerk") == 3);
  CHECK(schema.row({{"job", 3}, {"age", 40}})[0] == 1);
}

TEST_CASE("A table gives hashed labels their words, and changes no code", "[io]") {
  const limpid::Schema schema = hashed_jobs({"clerk", "smith", "3"});
  const limpid::Table table = jobs_table("3.0,30\nvet,40\nclerk,50\n", schema);
  CHECK(table.schema[0].labels == List<std::string>{"clerk", schema[0].labels[1], "3", "vet"});
  CHECK(table.data.col(0) == limpid::Vector{{2, 3, 0}});

  const limpid::Table later = jobs_table("smith,30\nclerk,40\nactor,50\nvet,60\n", table.schema);
  CHECK(later.schema[0].labels == List<std::string>{"clerk", "smith", "3", "vet", "actor"});
  CHECK(later.data.col(0) == limpid::Vector{{1, 0, 4, 3}});
}

TEST_CASE("A gap in a hashed column is a label, unless the training table's gaps were filled", "[io]") {
  CHECK(jobs_table("clerk,30\n,40\n", hashed_jobs({"clerk", ""})).data(1, 0) == 1);
  CHECK(jobs_table("clerk,30\nNA,40\n", hashed_jobs({"clerk", "smith"})).data(1, 0) == 2);
}

TEST_CASE("A gap in a hashed column is the model's one word that can only mean a gap", "[io]") {
  for (const char* const word : {"NA", "missing", "nan"}) {
    const limpid::Schema schema = hashed_jobs({"clerk", word, "unknown"});
    const limpid::Table table = jobs_table("clerk,30\n,40\nNaN,50\n", schema);
    CHECK(table.data.col(0) == limpid::Vector{{0, 1, 1}});
    CHECK(table.schema[0].labels[1] == word);
    CHECK(schema.row({{"job", limpid::missing}, {"age", 40}})[0] == 1);
    CHECK(schema.code(0, "") == 1);
  }
  CHECK_THROWS_WITH(jobs_table(",20\nCLERK,30\nVET,40\n", hashed_jobs({"clerk", "NA"})), says("letter case counts"));
}

TEST_CASE("A gap in a hashed column is refused where its word is in doubt", "[io]") {
  for (const limpid::Schema& schema : {hashed_jobs({"clerk", "unknown"}), hashed_jobs({"clerk", "NA", "missing"})}) {
    CHECK_THROWS_WITH(jobs_table("clerk,30\n,40\n", schema), says("fill the gaps"));
    CHECK_THROWS_WITH(schema.row({{"job", limpid::missing}, {"age", 40}}), says("its gaps were filled"));
  }
}

TEST_CASE("A hashed column without any known word is an error, unless it has a single word", "[io]") {
  CHECK_THROWS_WITH(jobs_table("CLERK,30\nSMITH,40\n", hashed_jobs({"clerk", "smith"})), says("letter case counts"));
  CHECK(jobs_table("female,30\n", hashed_jobs({"male"})).data(0, 0) == 1);
}

TEST_CASE("An unseen label can have a code of its own, apart from a missing one", "[io]") {
  const limpid::Schema schema({{.name = "job",
                                .kind = limpid::Kind::categorical,
                                .labels = {"a", "b"},
                                .unseen = limpid::UnseenLabel::as_other},
                               {.name = "age"}});
  const limpid::Table table = jobs_table("B,30\nz,40\n,50\n", schema);
  CHECK(table.data(0, 0) == 1);
  CHECK(table.data(1, 0) == 2);
  CHECK(std::isnan(table.data(2, 0)));
  CHECK(schema.code(0, "z") == 2);
}
