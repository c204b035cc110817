#include "support/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <locale>
#include <numeric>
#include <span>

#include "attest/numeric/errors.hpp"

namespace attest {
namespace {

/// A letter added, dropped or changed, or two swapped, is one slip.
std::size_t slips_between(std::string_view from, std::string_view to) {
  std::vector slips(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  std::iota(slips[0].begin(), slips[0].end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    slips[i][0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t changed = slips[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      slips[i][j] = std::min({changed, slips[i - 1][j] + 1, slips[i][j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        slips[i][j] = std::min(slips[i][j], slips[i - 2][j - 2] + 1);
      }
    }
  }
  return slips.back().back();
}

std::string sorted_digits(std::string word) {
  std::erase_if(word, [](char letter) { return letter < '0' || letter > '9'; });
  std::ranges::sort(word);
  return word;
}

/// Both are in lower case. Another number, or a short word with another initial, is another thing:
/// e5m3 is no slip for e5m2, nor gelu for relu.
bool may_mean(const std::string& word, const std::string& choice) {
  const std::string digits = sorted_digits(word);
  if (!digits.empty() && digits != sorted_digits(choice)) return false;
  if (word.size() > 2 && choice.find(word) != std::string::npos) return true;
  if (choice.size() > 2 && word.starts_with(choice)) return true;
  const std::size_t length = word.size() - std::min(word.find_first_not_of('-'), word.size());
  if (word.size() > choice.size() + 2 || (length < 5 && word[0] != choice[0])) return false;
  return slips_between(word, choice) <= std::min<std::size_t>(length / 3, length < 8 ? 1 : 2);
}

}  // namespace

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string unknown_word(std::string_view what, std::string_view word,
                         const std::vector<std::string>& choices) {
  constexpr std::size_t kMostListed = 40;
  constexpr std::size_t kMostSuggested = 4;
  const std::string message = fmt::format("unknown {} '{}'", what, word);
  if (choices.empty()) return message + "; there are none here";
  std::vector<std::string> near;
  std::ranges::copy_if(choices, std::back_inserter(near), [&](const std::string& choice) {
    return may_mean(lower_case(word), lower_case(choice));
  });
  const bool are_few = choices.size() <= kMostListed;
  const auto listed = std::span(choices).first(std::min(choices.size(), kMostListed));
  const std::string all = fmt::format("{}{}", fmt::join(listed, ", "), are_few ? "" : ", …");
  if (near.empty()) return message + "; choose from " + all;
  near.resize(std::min(near.size(), kMostSuggested));
  return fmt::format("{}; did you mean '{}'?{}", message, fmt::join(near, "' or '"),
                     are_few ? " Choose from " + all : "");
}

std::size_t choose(std::string_view what, std::string_view word,
                   const std::vector<std::string>& choices) {
  const auto found = std::find_if(choices.begin(), choices.end(), [&](auto& choice) {
    return lower_case(choice) == lower_case(word);
  });
  if (found == choices.end()) throw InputError(unknown_word(what, word, choices));
  return static_cast<std::size_t>(found - choices.begin());
}

std::vector<std::string> split_trimmed(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, boost::is_any_of(separators));
  for (std::string& piece : pieces) boost::trim(piece, std::locale::classic());
  return pieces;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](char letter) {
    return std::isalnum(letter, std::locale::classic()) ||
           std::string_view("_-+=,./:").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return text;
  return "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

}  // namespace attest
