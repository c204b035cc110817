#pragma once

#include <string>
#include <vector>

#include "attest/constructions/construction.hpp"

namespace attest {

/// What a certified construction uses, beside what a class of models must.
struct BoundPair {
  std::string construction;
  NamedValues parameters;
  std::string measure;
  std::size_t upper;
  /// How `upper` is made up, such as "5 x 16". Often empty.
  std::string factors;
  std::size_t lower;
  std::string lower_holds_for;
};

/// The length at which windows are compared.
inline constexpr std::size_t kComparedLength = 32;

/// At a few small sizes. Throws LimitError if any figure is not certified.
std::vector<BoundPair> compare_bounds(const Options& options);

}  // namespace attest
