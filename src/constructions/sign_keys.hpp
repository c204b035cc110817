#pragma once

#include <boost/dynamic_bitset.hpp>
#include <functional>
#include <optional>

#include "constructions/recipe.hpp"
#include "numeric/linear_algebra.hpp"

namespace attest {

/// Keys with entries ±1, one for each position.
class SignKeys {
 public:
  /// The same on every platform.
  static SignKeys random(std::size_t length, std::size_t width, std::uint64_t seed);
  /// The first columns of Sylvester's matrix of order width + 1, without its constant row.
  static SignKeys hadamard(std::size_t length, std::size_t width);
  /// Every entry must be 1 or −1.
  static SignKeys from_rows(const RationalMatrix& rows);

  [[nodiscard]] std::size_t length() const { return negative_.size(); }
  [[nodiscard]] std::size_t width() const { return negative_[0].size(); }
  [[nodiscard]] RationalMatrix rows() const;
  /// Positions count from 1.
  [[nodiscard]] long product(std::size_t a, std::size_t b) const;

  /// The shortest w whose product with each of the subset's keys is 1. Those keys must be
  /// linearly independent.
  [[nodiscard]] RationalVector least_norm_query(const Subset& subset) const;
  /// Its largest product with another key, in size. Nothing if the subset's keys are dependent.
  [[nodiscard]] std::optional<Rational> least_norm_leak(const Subset& subset) const;

 private:
  SignKeys(std::size_t length, std::size_t width)
      : negative_(length, boost::dynamic_bitset<>(width)) {}
  /// The query is Σ numerators[k]·(key of subset[k]) / denominator.
  [[nodiscard]] std::optional<OverDenominator> least_norm(const Subset& subset) const;

  std::vector<boost::dynamic_bitset<>> negative_;
};

}  // namespace attest
