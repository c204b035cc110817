#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace attest {

/// The index of `word` in `choices`, in any letter case. Otherwise throws unknown_word().
std::size_t choose(std::string_view what, std::string_view word,
                   const std::vector<std::string>& choices);

/// A message that names the choices that `word` may be a slip for, and lists them all if that
/// helps.
std::string unknown_word(std::string_view what, std::string_view word,
                         const std::vector<std::string>& choices);

/// Only A to Z change, whatever the locale.
std::string lower_case(std::string_view text);

/// The pieces between any of `separators`, each without the blanks around it.
std::vector<std::string> split_trimmed(std::string_view text, std::string_view separators);

/// One word to a POSIX shell, whatever it holds.
std::string shell_word(const std::string& text);

}  // namespace attest
