#include "constructions/title.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace attest {

std::string write_parameters(const NamedValues& parameters) {
  std::vector<std::string> words;
  for (const auto& [name, value] : parameters) words.push_back(fmt::format("{}={}", name, value));
  return fmt::format("{}", fmt::join(words, " "));
}

std::string title_of(const Construction& construction) {
  if (construction.parameters.empty()) return construction.name;
  return construction.name + " " + write_parameters(construction.parameters);
}

}  // namespace attest
