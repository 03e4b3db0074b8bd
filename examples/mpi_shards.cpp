// Kernel SHAP across machines: mpirun -n 2 mpi_shards. Each rank explains a slice of the rows, and `first_row` gives it
// the random numbers that one process would have used for them, so the output does not depend on the number of ranks.
#include <mpi.h>

#include <iostream>
#include <limpid/io.hpp>
#include <limpid/report/results.hpp>
#include <limpid/shap/kernel.hpp>

namespace {

void explain_in_shards(int rank, int ranks) {
  const std::filesystem::path folder = LIMPID_SOURCE_DIR "/examples/data/tumours";
  const limpid::TreeEnsemble model = limpid::load_model(folder / "forest.json");
  const limpid::Matrix rows = limpid::read_csv(folder / "test.csv", model).data;
  const limpid::Matrix background = limpid::read_csv(folder / "train.csv", model).data;
  if (ranks > rows.rows()) throw std::runtime_error("there are more ranks than rows");

  const auto first_row_of = [&](int shard) { return rows.rows() * shard / ranks; };
  const limpid::Index first = first_row_of(rank);
  limpid::ShapValues shap =
      limpid::kernel_shap(model, rows.middleRows(first, first_row_of(rank + 1) - first), background,
                          {.coalitions = 256, .masking = {.sample = 20}, .seed = 1, .execution = {.first_row = first}});

  limpid::List<int> counts;
  limpid::List<int> starts;
  for (int shard = 0; shard < ranks; ++shard) {
    starts.push_back(static_cast<int>(first_row_of(shard) * shap.values.cols()));
    counts.push_back(static_cast<int>(first_row_of(shard + 1) * shap.values.cols()) - starts.back());
  }
  for (limpid::Matrix* part : {&shap.values, &shap.standard_errors}) {
    limpid::Matrix whole(rank == 0 ? rows.rows() : 0, part->cols());
    MPI_Gatherv(part->data(), counts[rank], MPI_DOUBLE, whole.data(), counts.data(), starts.data(), MPI_DOUBLE, 0,
                MPI_COMM_WORLD);
    *part = whole;
  }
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
