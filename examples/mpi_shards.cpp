// Kernel SHAP across machines: mpirun -n 2 mpi_shards. Each rank explains a slice of the rows, and `first_row` gives it
// the random numbers that one process would have used for them, so the output does not depend on the number of ranks.
#include <mpi.h>

#include <iostream>
#include <limpid/io.hpp>
#include <limpid/report/results.hpp>
#include <limpid/shap/kernel.hpp>

namespace {

/// Divides a table's rows evenly among the ranks.
struct Shards {
  limpid::Index rows;
  int ranks;

  [[nodiscard]] limpid::Index first_row(int rank) const { return rows * rank / ranks; }
  [[nodiscard]] limpid::Index size(int rank) const { return first_row(rank + 1) - first_row(rank); }
};

/// Returns every rank's rows, one below another, on rank 0. The other ranks get no rows.
limpid::Matrix gathered(const limpid::Matrix& own_rows, const Shards& shards, int rank) {
  limpid::List<int> starts;  // MPI counts values, not rows.
  limpid::List<int> counts;
  for (int other = 0; other < shards.ranks; ++other) {
    starts.push_back(static_cast<int>(shards.first_row(other) * own_rows.cols()));
    counts.push_back(static_cast<int>(shards.size(other) * own_rows.cols()));
  }
  limpid::Matrix whole(rank == 0 ? shards.rows : 0, own_rows.cols());
  MPI_Gatherv(own_rows.data(), counts[rank], MPI_DOUBLE, whole.data(), counts.data(), starts.data(), MPI_DOUBLE, 0,
              MPI_COMM_WORLD);
  return whole;
}

void explain_in_shards(int rank, int ranks) {
  const std::filesystem::path folder = LIMPID_SOURCE_DIR "/examples/data/tumours";
  const limpid::TreeEnsemble model = limpid::load_model(folder / "forest.json");
  const limpid::Matrix rows = limpid::read_csv(folder / "test.csv", model).data;
  const limpid::Matrix background = limpid::read_csv(folder / "train.csv", model).data;
  if (ranks > rows.rows()) throw std::runtime_error("there are more ranks than rows");

  const Shards shards{.rows = rows.rows(), .ranks = ranks};
  const limpid::Index first = shards.first_row(rank);
  limpid::ShapValues shap =
      limpid::kernel_shap(model, rows.middleRows(first, shards.size(rank)), background,
                          {.coalitions = 256, .masking = {.sample = 20}, .seed = 1, .execution = {.first_row = first}});
  shap.values = gathered(shap.values, shards, rank);
  shap.standard_errors = gathered(shap.standard_errors, shards, rank);
  if (rank == 0) std::cout << limpid::to_csv(shap);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    explain_in_shards(rank, ranks);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return MPI_Finalize();
}
