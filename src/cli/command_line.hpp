// Declares the commands and their flags.
#pragma once

#include <variant>

#include "cli/commands.hpp"

namespace attest {

using Command = Reply (*)(const Request&, const Options&);

struct Invocation {
  std::string name;
  Command command;
  Request request;
  /// Whether its work can be saved, and shared among processes.
  bool runs_long;
};

/// A Reply is the answer to --help or --version. Throws InputError with the nearest valid word.
std::variant<Invocation, Reply> parse_command_line(std::vector<std::string> words);

}  // namespace attest
