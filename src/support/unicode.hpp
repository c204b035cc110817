// Names and paths are any bytes, but what shows them takes only printable UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace attest {

/// A control character becomes a space, and bytes that spell no character become U+FFFD.
std::u32string printable_characters(std::string_view text);

std::string as_utf8(char32_t character);

/// The printable characters as UTF-8. Past `most_bytes` they are cut, and end in "…".
std::string printable(std::string_view text, std::size_t most_bytes = std::string::npos);

}  // namespace attest
