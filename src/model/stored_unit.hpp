#pragma once

#include <vector>

#include "attest/model/averaging.hpp"
#include "model/store.hpp"

namespace attest {

/// An averaging unit's stored numbers, and the exact scores that they give. Any step may throw
/// Faulted. Copy it for each thread. The unit must outlive it.
class StoredUnit {
 public:
  /// Each score is (centre ± radius) / denominator. There are no radii if all scores are known.
  struct Scores {
    std::vector<Integer> centres;
    std::vector<Integer> radii;
    Integer denominator;

    [[nodiscard]] Values enclosures() const;
  };

  StoredUnit(const AveragingUnit& unit, const Format& format);

  /// Valid until the next call.
  const Scores& scores(const Subset& subset);
  [[nodiscard]] long integer_bits() const { return store_.integer_bits(); }

 private:
  const AveragingUnit* unit_;
  Store store_;
  Scores keys_;                  // all keys' coordinates in a row, in the same form
  std::vector<long> key_words_;  // the same, if they are small
  Scores scores_;
};

}  // namespace attest
