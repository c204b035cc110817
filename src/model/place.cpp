#include "model/place.hpp"

#include <fmt/format.h>

#include "attest/numeric/errors.hpp"

namespace attest {

void Place::fail(std::string_view problem) const {
  std::string path = steps_[0].name;
  for (std::size_t k = 1; k < size_; ++k) {
    path += steps_[k].name != nullptr ? fmt::format(".{}", steps_[k].name)
                                      : fmt::format("[{}]", steps_[k].index);
  }
  throw InputError(fmt::format("{}: {}", path, problem));
}

void Place::require_size(std::size_t actual, std::size_t needed, std::string_view things) const {
  if (actual != needed) fail(fmt::format("it has {} {}; give it {}", actual, things, needed));
}

}  // namespace attest
