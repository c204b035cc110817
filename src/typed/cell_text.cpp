#include "typed/cell_text.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "numeric/rational_math.hpp"
#include "support/spelling.hpp"
#include "support/unicode.hpp"

namespace attest {
namespace {

bool is_plain_digit(char32_t code) { return code >= '0' && code <= '9'; }

/// Beyond ASCII, whole blocks of scripts: they leave out signs, dashes and currencies.
bool is_letter_of_any_script(char32_t code) {
  return (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z') ||
         (code >= 0xC0 && code < 0x2000) || (code >= 0x3040 && code < 0xFB00);
}

/// What programs write in place of a number.
bool stands_for_a_number(std::string_view cell) {
  if (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?'))) return true;  // #NUM!
  cell.remove_prefix(std::min(cell.find_first_not_of("+-#<"), cell.size()));
  return std::ranges::any_of(
      std::array{"nan", "inf", "infinity", "na", "na>", "n/a", "null", "none", "true", "false"},
      [&](const char* word) { return lower_case(cell) == word; });
}

}  // namespace

std::optional<Rational> number_in_cell(std::string cell) {
  if (auto plain = try_parse_rational(cell)) return plain;
  for (const char* dash : {"\u2212", "\u2010", "\u2011", "\u2012", "\u2013", "\u2014"}) {
    boost::replace_all(cell, dash, "-");
  }
  std::ranges::replace(cell, ',', '.');
  return try_parse_rational(cell);
}

bool is_label_cell(std::string_view cell) {
  const bool is_ruled = cell.size() >= 3 && cell.find_first_not_of("-=:+*_~ ") == std::string::npos;
  if (is_ruled || (!cell.empty() && cell.find_first_not_of("#%`[") == std::string::npos))
    return true;
  if (stands_for_a_number(cell)) return false;
  // "k1" and "2024 results" are names, but "1x" and "(1)" are not.
  const std::u32string text = printable_characters(cell);
  return std::ranges::find_if(text, is_letter_of_any_script) <
             std::ranges::find_if(text, is_plain_digit) ||
         std::search_n(text.begin(), text.end(), 3, true, [](char32_t code, bool) {
           return is_letter_of_any_script(code);
         }) != text.end();
}

bool may_group_thousands(std::string_view cell, char mark) {
  constexpr std::string_view kDigits = "0123456789";
  cell.remove_prefix(std::min(cell.find_first_of(kDigits), cell.size()));
  const std::size_t place = cell.find_first_not_of(kDigits);
  return place <= 3 && cell[0] != '0' && cell[place] == mark && cell.size() == place + 4 &&
         cell.find_last_not_of(kDigits) == place;
}

}  // namespace attest
