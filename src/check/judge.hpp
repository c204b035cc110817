#pragma once

#include <optional>

#include "check/kernel/kernel.hpp"
#include "check/scan.hpp"
#include "model/evaluator.hpp"

namespace attest {

/// Decides inputs for one thread: by the kernel where it can, else by the plain evaluator.
class Judge {
 public:
  /// Inputs have at most `most_runs` runs. With `multisets`, each stands for all its arrangements.
  Judge(Evaluator evaluator, std::size_t most_runs, bool multisets, bool count);

  /// An input that the promise filters out is right.
  Outcome visit(const Runs& input, Tally& tally);

  static double log10_steps(const Claim& claim, std::size_t runs);

 private:
  void add_inputs(const Runs& input, Integer& total) const;

  Evaluator evaluator_;
  bool multisets_;
  bool count_;
  bool filters_;
  long integer_bits_ = 0;
  std::optional<Kernel> kernel_;
};

}  // namespace attest
