#pragma once

#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "constructions/recipe.hpp"

namespace attest {

inline constexpr std::size_t kDefaultAveragingPositions = 8;
inline constexpr std::size_t kMostAveragingPositions = 4096;

inline Parameter subset_size_parameter() {
  return {"q", Parameter::Kind::whole, "2", "size of each subset", 1, 256};
}

inline Parameter tolerance_parameter() {
  return {"eps", Parameter::Kind::positive, "1/10", "largest error allowed"};
}

inline std::size_t subset_size(const Arguments& arguments, std::size_t length) {
  const std::size_t size = arguments.whole("q");
  if (size > length) {
    throw InputError(fmt::format("q={} is larger than N={}; give q at most N", size, length));
  }
  return size;
}

}  // namespace attest
