#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace attest {

struct Console {
  std::ostream* out;
  std::ostream* errors;
  /// Whether `errors` is a terminal, and so may show a progress bar.
  bool is_terminal = false;
};

/// The whole program. Returns its exit code.
int run_program(std::vector<std::string> words, const Console& console);

}  // namespace attest
