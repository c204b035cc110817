#include "precision/witness.hpp"

#include "model/evaluator.hpp"

namespace attest {

bool fails_on(const Subject& subject, const Format& format, const Counterexample& witness) {
  if (const auto* claim = std::get_if<Claim>(&subject)) {
    return Evaluator(*claim, format, 0).evaluate(witness.input).outcome == Outcome::wrong;
  }
  const auto& unit = std::get<AveragingUnit>(subject);
  const AveragingEvaluation run = evaluate(unit, format, witness.averaging);
  return run.fault || run.rows[0].error.lower() > unit.tolerance;
}

}  // namespace attest
