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

std::string skipped_in(const Construction& construction) {
  for (const auto& [name, value] : construction.facts) {
    if (name == kSkippedFact) return value;
  }
  return "";
}

std::string skipped_line(const Construction& construction) {
  const std::string skipped = skipped_in(construction);
  return skipped.empty() ? "" : "skipped " + skipped + "\n";
}

}  // namespace attest
