// Checks one statement on every instance of a reduction.
#pragma once

#include <cstdint>
#include <functional>

#include "lower_bounds/bound_recipe.hpp"

namespace attest {

/// Instances are numbered from 0.
struct Instances {
  Count count;
  double steps_each = 1;
  /// It may be called from several threads at once.
  std::function<bool(std::uint64_t)> holds;
  std::function<std::string(std::uint64_t)> describe;
};

/// Sets the verdict and what goes with it. Nothing is called if the job is too large.
BoundResult check_instances(const Instances& instances, const Options& options);

/// Alice's or Bob's string. It counts from 1.
struct Bits {
  std::uint64_t word;

  [[nodiscard]] bool operator[](std::size_t k) const { return ((word >> (k - 1)) & 1U) != 0; }
  [[nodiscard]] bool meets(Bits other) const { return (word & other.word) != 0; }
};

/// All pairs (a, b) of strings of this many bits.
Instances all_pairs(std::size_t bits, double steps_each, std::function<bool(Bits a, Bits b)> holds);

/// N and n = ⌊(N − 1)/2⌋, of which the user gives either.
struct GadgetSize {
  explicit GadgetSize(const Arguments& arguments);
  static std::vector<Parameter> parameters();

  [[nodiscard]] NamedValues values() const;

  std::size_t length;
  std::size_t bits;
};

/// ⌈log₂ count⌉
std::size_t bits_to_tell_apart(const Integer& count);

}  // namespace attest
