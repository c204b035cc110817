#pragma once

#include <boost/tokenizer.hpp>
#include <sstream>

#include "cli/program.hpp"
#include "helpers/test.hpp"

namespace attest::test {

struct CommandResult {
  int code;
  std::string out;
  std::string errors;

  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
};

/// Runs the program on words split at spaces. Single quotes keep a word together.
inline CommandResult run_command(const std::string& line, Peers* peers = nullptr) {
  const boost::tokenizer<boost::escaped_list_separator<char>> words(
      line, boost::escaped_list_separator<char>("", " ", "'"));
  std::vector<std::string> arguments(words.begin(), words.end());
  std::erase(arguments, "");
  std::ostringstream out;
  std::ostringstream errors;
  const int code = run_program(arguments, {&out, &errors}, peers);
  return {code, out.str(), errors.str()};
}

}  // namespace attest::test
