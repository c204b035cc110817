#include "numeric/linear_program.hpp"

#include <memory>
#include <mutex>
#include <stdexcept>

// cddlib's GMP build. Its set header must come first.
#define GMPRATIONAL
#include <cddlib/setoper.h>

#include <cddlib/cdd.h>

namespace attest {

std::optional<RationalVector> minimise(const LinearProgram& program) {
  static std::mutex one_at_a_time;  // cddlib keeps its constants and its work space in globals
  const std::scoped_lock lock(one_at_a_time);
  [[maybe_unused]] static const bool kReady = (dd_set_global_constants(), true);

  RationalMatrix rows = program.equalities;
  rows.insert(rows.end(), program.inequalities.begin(), program.inequalities.end());
  const std::size_t unknowns = program.objective.size();
  const std::unique_ptr<dd_MatrixType, decltype(&dd_FreeMatrix)> matrix(
      dd_CreateMatrix(static_cast<dd_rowrange>(rows.size()),
                      static_cast<dd_colrange>(unknowns + 1)),
      dd_FreeMatrix);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j <= unknowns; ++j)
      mpq_set(matrix->matrix[i][j], rows[i][j].backend().data());
    if (i < program.equalities.size()) set_addelem(matrix->linset, static_cast<long>(i + 1));
  }
  for (std::size_t j = 0; j < unknowns; ++j) {
    mpq_set(matrix->rowvec[j + 1], program.objective[j].backend().data());
  }
  matrix->representation = dd_Inequality;
  matrix->objective = dd_LPmin;

  dd_ErrorType error = dd_NoError;
  const std::unique_ptr<dd_LPType, decltype(&dd_FreeLPData)> solver(
      dd_Matrix2LP(matrix.get(), &error), dd_FreeLPData);
  if (error == dd_NoError) dd_LPSolve0(solver.get(), dd_DualSimplex, &error);  // rationals only
  if (error != dd_NoError) throw std::runtime_error("cddlib could not solve a linear program");
  if (solver->LPS != dd_Optimal) return {};
  RationalVector solution(unknowns);
  for (std::size_t j = 0; j < unknowns; ++j)
    mpq_set(solution[j].backend().data(), solver->sol[j + 1]);
  return solution;
}

}  // namespace attest
