#include "attest/io/prove.hpp"

#include "attest/numeric/errors.hpp"
#include "check/method.hpp"
#include "coq/proof_queue.hpp"
#include "precision/scaled_family.hpp"
#include "precision/search.hpp"
#include "run/work_scope.hpp"

namespace attest {
namespace {

/// Holds the folder, which is refused before any search.
class Prover {
 public:
  Prover(const std::filesystem::path& folder, const Options& options, const CoqLimits& limits)
      : folder_(folder), options_(&options), limits_(limits) {}

  void attempt(const Construction& construction, std::vector<Attempt> attempts) const {
    ProofQueue queue(Wording::as_released);
    queue.add(construction, std::move(attempts));
    queue.run(folder_, *options_, limits_);
  }

  [[nodiscard]] ProofResult prove(const Construction& construction,
                                  const CoqFinding& finding) const {
    CoqVerdict said;
    attempt(construction, {{[&] { return finding; }, &said}});
    return result_of(said, finding.checks.back());
  }

  [[nodiscard]] ProofResult prove_tuned(const Construction& construction,
                                        const TunedResult& tuned) const {
    const TunedPoint point = TunedPoint::of(construction, {}, tuned, *options_);
    CoqVerdict minimum;
    CoqVerdict pass;
    attempt(point.construction, point.attempts(minimum, pass));
    // If Coq disagrees that p is the least, the pass is no answer.
    ProofResult result = result_of(minimum.is_rejected ? minimum : pass, point.pass);
    if (result.verdict == Verdict::certified) result.minimum_limit = minimum.problem;
    return result;
  }

 private:
  static ProofResult result_of(const CoqVerdict& said, const CheckResult& found) {
    return {said.is_accepted() ? found.verdict : Verdict::undecided, said.statements, said.file,
            said.problem, found.format};
  }

  CoqFolder folder_;
  const Options* options_;
  CoqLimits limits_;
};

template <class Work>
ProofResult or_undecided(const Format& format, const Options& options, const Work& work) {
  const WorkScope scope(options);
  try {
    return work();
  } catch (const LimitError& limit) {
    return {Verdict::undecided, {}, {}, limit.what(), format};
  }
}

}  // namespace

ProofResult prove(const Construction& construction, const Format& format,
                  const std::filesystem::path& folder, const Options& options,
                  const CoqLimits& limits) {
  const Format used = format.arith().is_stored() ? format.with(options.arith) : format;
  validate_subject(construction.subject, used.arith());
  const Prover prover(folder, options, limits);
  return or_undecided(used, options, [&] {
    return prover.prove(construction, verdict_finding(check(construction.subject, used, options)));
  });
}

ProofResult prove(const Construction& construction, Minimum minimum,
                  const std::filesystem::path& folder, const Options& options,
                  const CoqLimits& limits, std::optional<long> max_bits) {
  validate_subject(construction.subject, options.arith);
  require_fixed_point_fits(options.arith);
  Family family;
  if (minimum == Minimum::tuned) {
    if (construction.origin != Construction::Origin::built_in) {
      throw InputError(
          "only a built-in has a temperature c to tune here; in Python, table() tunes and proves a "
          "function of c");
    }
    family = temperature_family(construction.name, construction.parameters, options);
  }
  const Prover prover(folder, options, limits);
  return or_undecided(Format::fixed(0).with(options.arith), options, [&] {
    if (family) {
      return prover.prove_tuned(construction, tune_up_to(family, options, max_bits));
    }
    Options searching = options;
    searching.least = minimum == Minimum::least;
    const PrecisionResult found =
        precision(construction.subject, searching, max_bits.value_or(kDefaultMaxBits));
    const bool is_least = searching.least || found.verdict == Verdict::refuted;
    return prover.prove(construction, is_least ? least_finding(found) : stable_finding(found));
  });
}

ProofResult prove(const Construction& construction, std::optional<long> fraction_bits,
                  const std::filesystem::path& folder, const Options& options,
                  const CoqLimits& limits) {
  const auto* claim = std::get_if<Claim>(&construction.subject);
  if (claim != nullptr && !claim->task.length) {
    throw InputError("this form of prove() takes one length; for N=all give a Format or a Minimum");
  }
  return fraction_bits ? prove(construction, Format::fixed(*fraction_bits), folder, options, limits)
                       : prove(construction, Minimum::least, folder, options, limits);
}

}  // namespace attest
