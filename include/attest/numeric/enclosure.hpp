#pragma once

#include <optional>
#include <utility>

#include "attest/numeric/rational.hpp"

namespace attest {

/// A real number known to lie between two rationals. When they are equal it is known exactly, and
/// arithmetic keeps it so.
class Enclosure {
 public:
  Enclosure() = default;
  explicit Enclosure(Rational point) : lower_(std::move(point)) {}
  /// `lower` must not be above `upper`.
  Enclosure(Rational lower, Rational upper) : lower_(std::move(lower)) {
    if (upper != lower_) upper_ = std::move(upper);
  }

  [[nodiscard]] const Rational& lower() const { return lower_; }
  [[nodiscard]] const Rational& upper() const { return upper_ ? *upper_ : lower_; }
  [[nodiscard]] bool is_point() const { return !upper_; }
  [[nodiscard]] bool contains(const Rational& value) const {
    return lower() <= value && value <= upper();
  }

  /// Whether the ends are the same, which for a non-point does not make the numbers equal.
  friend bool operator==(const Enclosure&, const Enclosure&) = default;

 private:
  Rational lower_;
  std::optional<Rational> upper_;
};

}  // namespace attest
