#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace attest {

inline constexpr const char* kOutOfMemory = "out of memory; use smaller sizes or fewer --threads";

struct Console {
  std::ostream* out;
  std::ostream* errors;
  /// Whether `errors` is a terminal, and so may show a progress bar.
  bool is_terminal = false;
};

class Peers;

/// The whole program. Returns its exit code. Among peers, only the first prints, and the others
/// return 0.
int run_program(std::vector<std::string> words, const Console& console, Peers* peers = nullptr);

}  // namespace attest
