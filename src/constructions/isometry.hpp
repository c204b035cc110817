// Definition 5: the restricted isometry and orthogonality constant δ of keys scaled by 1/√m.
#pragma once

#include "attest/check/check.hpp"

namespace attest {

struct Isometry {
  Enclosure delta;
  /// Decided exactly, even if δ is 1/4.
  bool at_most_a_quarter = false;
  /// The first supports that attain δ, to the width of its enclosure: one if the isometry bound
  /// does, and two if the orthogonality bound does.
  std::vector<Subset> supports;
};

/// The unit must have sign keys. With `stop_past_a_quarter`, only at_most_a_quarter is meaningful.
/// Throws LimitError past the limits of `options`.
Isometry isometry_constant(const AveragingUnit& unit, const Options& options,
                           bool stop_past_a_quarter = false);

/// Throws InputError if the subject has no δ, and LimitError if measuring it is too large a job.
void require_measurable_delta(const Subject& subject, const Options& options);

struct DeltaReport {
  std::optional<Isometry> found = {};
  /// Why it was begun and not found.
  std::string limit = {};
};

/// δ, if it is `asked` for, or else if the subject has sign keys and few enough supports. It goes
/// with a verdict that is already known, so a limit is reported and not thrown.
DeltaReport delta_to_report(const Subject& subject, bool asked, const Options& options);

}  // namespace attest
