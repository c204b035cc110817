#include "constructions/sign_keys.hpp"

#include <fmt/format.h>

#include <bit>
#include <random>

#include "attest/numeric/errors.hpp"
#include "support/cancellation.hpp"

namespace attest {

SignKeys SignKeys::random(std::size_t length, std::size_t width, std::uint64_t seed) {
  std::mt19937_64 generator(seed);  // the standard fixes its output, but not its distributions'
  SignKeys keys(length, width);
  for (auto& key : keys.negative_) {
    for (std::size_t d = 0; d < width; ++d) key[d] = (generator() >> 63U) != 0;
  }
  return keys;
}

SignKeys SignKeys::hadamard(std::size_t length, std::size_t width) {
  if (!std::has_single_bit(width + 1) || width + 1 < length) {
    throw InputError(fmt::format(
        "m={} does not fit Hadamard keys; m + 1 must be a power of two and at least N, as in m={}",
        width, std::bit_ceil(std::max(length, width + 1)) - 1));
  }
  SignKeys keys(length, width);
  for (std::size_t column = 0; column < length; ++column) {
    for (std::size_t row = 1; row <= width; ++row) {
      keys.negative_[column][row - 1] = std::popcount(row & column) % 2 == 1;
    }
  }
  return keys;
}

SignKeys SignKeys::from_rows(const RationalMatrix& rows) {
  SignKeys keys(rows.size(), rows[0].size());
  for (std::size_t j = 0; j < keys.length(); ++j) {
    for (std::size_t d = 0; d < keys.width(); ++d) keys.negative_[j][d] = rows[j][d].sign() < 0;
  }
  return keys;
}

RationalMatrix SignKeys::rows() const {
  RationalMatrix rows(length());
  for (std::size_t j = 0; j < length(); ++j) {
    mind_deadline();
    rows[j].reserve(width());
    for (std::size_t d = 0; d < width(); ++d) rows[j].emplace_back(negative_[j][d] ? -1 : 1);
  }
  return rows;
}

long SignKeys::product(std::size_t a, std::size_t b) const {
  return static_cast<long>(width()) -
         2 * static_cast<long>((negative_[a - 1] ^ negative_[b - 1]).count());
}

std::optional<OverDenominator> SignKeys::least_norm(const Subset& subset) const {
  RationalMatrix gram(subset.size());
  for (std::size_t k = 0; k < subset.size(); ++k) {
    for (const std::size_t member : subset) gram[k].emplace_back(product(subset[k], member));
  }
  const auto weights = solve(std::move(gram), RationalVector(subset.size(), 1));
  if (!weights) return {};
  return over_one_denominator(*weights);
}

RationalVector SignKeys::least_norm_query(const Subset& subset) const {
  const OverDenominator combination = least_norm(subset).value();
  RationalVector query;
  query.reserve(width());
  for (std::size_t d = 0; d < width(); ++d) {
    Integer sum;
    for (std::size_t k = 0; k < subset.size(); ++k) {
      if (negative_[subset[k] - 1][d]) {
        sum -= combination.numerators[k];
      } else {
        sum += combination.numerators[k];
      }
    }
    query.emplace_back(sum, combination.denominator);
  }
  return query;
}

std::optional<Rational> SignKeys::least_norm_leak(const Subset& subset) const {
  const auto combination = least_norm(subset);
  if (!combination) return {};
  Integer largest;
  for (std::size_t other = 1; other <= length(); ++other) {
    if (std::binary_search(subset.begin(), subset.end(), other)) continue;
    Integer sum;
    for (std::size_t k = 0; k < subset.size(); ++k) {
      sum += combination->numerators[k] * product(subset[k], other);
    }
    largest = std::max(largest, abs(sum));
  }
  return Rational(largest, combination->denominator);
}

}  // namespace attest
