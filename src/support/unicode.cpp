#include "support/unicode.hpp"

#include <boost/locale/utf.hpp>
#include <iterator>

namespace attest {

std::u32string printable_characters(std::string_view text) {
  constexpr char32_t kReplacement = 0xFFFD;
  std::u32string characters;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    const char* const start = next;
    char32_t code = boost::locale::utf::utf_traits<char>::decode(next, end);
    if (!boost::locale::utf::is_valid_codepoint(code)) {
      next = start + 1;  // what follows a bad byte may be good
      code = kReplacement;
    }
    if (code == 0xFFFE || code == 0xFFFF) code = kReplacement;  // XML forbids them
    characters += code < 0x20 || (code >= 0x7F && code < 0xA0) ? U' ' : code;
  }
  return characters;
}

std::string as_utf8(char32_t character) {
  std::string bytes;
  boost::locale::utf::utf_traits<char>::encode(character, std::back_inserter(bytes));
  return bytes;
}

std::string printable(std::string_view text, std::size_t most_bytes) {
  std::string shown;
  for (const char32_t character : printable_characters(text)) {
    const std::string bytes = as_utf8(character);
    if (shown.size() + bytes.size() > most_bytes) return shown + "…";
    shown += bytes;
  }
  return shown;
}

}  // namespace attest
