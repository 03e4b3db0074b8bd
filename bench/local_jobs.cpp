// The local methods with a model that costs almost nothing, so that only their own work is timed.
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

/// One call on a squashed linear model, with the background as a plain table. The answer is LIME's slopes per unit, or
/// else whether the method succeeded.
Timing cheap_local(const Request& request) {
  const Matrix row = request.matrix("data");
  const Matrix table = request.matrix("background");
  const limpid::Vector weights = request.matrix("weights").col(0);
  const auto model = [&](const Matrix& rows) -> limpid::Vector { return 1 / (1 + (-(rows * weights).array()).exp()); };
  const std::string method = request.text("method");
  return best_time(request, [&]() -> Matrix {
    if (method == "LIME") {
      const limpid::List<double> slopes = limpid::lime(model, row, table).slopes_per_unit;
      return Eigen::Map<const Matrix>(slopes.data(), 1, slopes.size());
    }
    const bool has_succeeded =
        method == "anchor" ? limpid::anchor(model, row, table, {.cutoff = 0.5}).status == limpid::AnchorStatus::found
                           : limpid::counterfactual(model, row, table, {.cutoff = 0.5}).is_valid;
    return Matrix::Constant(1, 1, has_succeeded ? 1 : 0);
  });
}

}  // namespace

void add_local_jobs(Jobs& jobs) { jobs.insert({"cheap_local", cheap_local}); }

}  // namespace bench
