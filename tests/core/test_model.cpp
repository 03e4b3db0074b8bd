#include <limpid/core/model.hpp>

#include "support/numbers.hpp"

namespace {

template <limpid::Model M>
Matrix answers(M&& model) {
  return limpid::ModelRef(model).predict(Matrix{{1, 2, 3}, {4, 5, 6}});
}

template <limpid::Model M>
bool gives_row_sums(M&& model) {
  return gap(answers(model), Matrix{{6}, {15}}) == 0;
}

double sum_of_row(Row x) noexcept { return x[0] + x[1] + x[2]; }

struct PredictAndCall {
  [[nodiscard]] double predict(const std::vector<double>& x, double scale = 1) const { return scale * sum_of_row(x); }
  double operator()(Row /*x*/) const { return -1; }
};

struct Counting final {
  Vector predict(const Eigen::MatrixXd& rows) {
    ++calls;
    return rows.rowwise().sum();
  }
  int calls = 0;
};

static_assert(!limpid::Model<int> && !limpid::Model<Matrix> && !limpid::Model<std::string>);

}  // namespace

TEST_CASE("Every form of row function gets one row at a time", "[core]") {
  CHECK(gives_row_sums(sum_of_row));
  CHECK(gives_row_sums(&sum_of_row));
  CHECK(gives_row_sums(std::function<double(Row)>(sum_of_row)));
  CHECK(gives_row_sums([](const auto& x) { return x[0] + x[1] + x[2]; }));
  CHECK(gives_row_sums([](auto x) { return static_cast<int>(x[0] + x[1] + x[2]); }));
  CHECK(gives_row_sums([](std::span<const float> x) { return x[0] + x[1] + x[2]; }));
  CHECK(gives_row_sums([](std::span<const double, 3> x) { return sum_of_row(x); }));
  CHECK(gives_row_sums([](const double* x) { return x[0] + x[1] + x[2]; }));
  CHECK(gives_row_sums([](const std::vector<float>& x) { return x[0] + x[1] + x[2]; }));
  CHECK(gives_row_sums([](std::vector<double>&& x) { return sum_of_row(std::vector(std::move(x))); }));
  CHECK(gives_row_sums([](const std::array<double, 3>& x) { return sum_of_row(x); }));
  CHECK(gives_row_sums([](const Eigen::VectorXd& x) { return x.sum(); }));
  CHECK(gives_row_sums([](const Eigen::RowVectorXf& x) { return x.sum(); }));
  CHECK(gives_row_sums([](const Eigen::Vector3d& x) { return x.sum(); }));
  CHECK(gives_row_sums([](const Eigen::ArrayXd& x) { return x.sum(); }));
  CHECK(gives_row_sums([](const Eigen::Ref<const Eigen::VectorXd>& x) { return x.sum(); }));
  CHECK(gives_row_sums([](const Eigen::Map<const Eigen::RowVectorXd>& x) { return x.sum(); }));
}

TEST_CASE("Every form of batch function gets all the rows", "[core]") {
  CHECK(gives_row_sums([](const Matrix& x) -> Vector { return x.rowwise().sum(); }));
  CHECK(gives_row_sums([](const Eigen::MatrixXd& x) -> Eigen::MatrixXd { return x.rowwise().sum(); }));
  CHECK(gives_row_sums([](const Eigen::MatrixXf& x) -> Eigen::RowVectorXf { return x.rowwise().sum().transpose(); }));
  CHECK(gives_row_sums([](const Eigen::Ref<const Eigen::MatrixXd>& x) { return x.rowwise().sum().eval(); }));
  CHECK(gives_row_sums([](const Eigen::Ref<const Matrix>& x) { return x.rowwise().sum().eval(); }));
  CHECK(gives_row_sums([](const Eigen::Map<const Eigen::MatrixXf>& x) { return x.rowwise().sum().eval(); }));
  CHECK(gives_row_sums([](const Eigen::ArrayXXd& x) -> Eigen::ArrayXd { return x.rowwise().sum(); }));
  CHECK(gives_row_sums(
      [](limpid::DataView x) { return std::vector{x(0, 0) + x(0, 1) + x(0, 2), x(1, 0) + x(1, 1) + x(1, 2)}; }));
  CHECK(gives_row_sums(limpid::batch([](const auto& x) { return x.rowwise().sum().eval(); })));
}

TEST_CASE("A predict member wins over the call operator, and the model is not copied", "[core]") {
  CHECK(gives_row_sums(PredictAndCall{}));
  Counting model;
  CHECK(gives_row_sums(model));
  CHECK(gives_row_sums(std::ref(model)));
  CHECK(model.calls == 2);
}

TEST_CASE("A model can have several outputs", "[core]") {
  const Matrix expected{{1, 3}, {4, 6}};
  CHECK(gap(answers([](Row x) { return std::array{x[0], x[2]}; }), expected) == 0);
  CHECK(gap(answers([](Row x) { return std::vector{x[0], x[2]}; }), expected) == 0);
  CHECK(gap(answers([](Row x) { return Eigen::Vector2d(x[0], x[2]); }), expected) == 0);
  CHECK(gap(answers([](const Matrix& x) -> Eigen::MatrixXd { return x(Eigen::seqN(0, 2), std::array{0, 2}); }),
            expected) == 0);
}

TEST_CASE("A wrong or non-finite answer is an error that says so", "[core]") {
  CHECK_THROWS_WITH(answers([](const Matrix&) { return Vector::Zero(3).eval(); }), says("answered 2 rows with 3 x 1"));
  CHECK_THROWS_WITH(answers([](Row x) { return std::vector<double>(static_cast<std::size_t>(x[0])); }),
                    says("1 outputs for one row and 4"));
  CHECK_THROWS_AS(answers([](Row) { return missing; }), limpid::ModelError);
  CHECK_THROWS_WITH(answers([](Row) { return limpid::infinity; }), says("returned inf"));
  CHECK_THROWS_WITH(answers([](const Eigen::Vector2d& x) { return x.sum(); }),
                    says("holds 2 features but the data has 3"));
}

TEST_CASE("A batch of any size arrives unchanged in column order", "[core]") {
  const Matrix rows = normal_rows(GENERATE(1, 8, 21), 3);
  const auto identity = [](const Eigen::MatrixXd& x) { return x; };
  CHECK(same(limpid::ModelRef(identity).predict(rows), rows));
}
