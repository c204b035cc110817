#include "support/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <numeric>

#include "attest/numeric/errors.hpp"

namespace attest {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t swapped = diagonal + (boost::is_iequal()(letter, to[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({swapped, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_word(std::string_view what, std::string_view word,
                         const std::vector<std::string>& choices) {
  constexpr std::size_t kMostListed = 20;
  const auto nearest = std::min_element(choices.begin(), choices.end(), [&](auto& a, auto& b) {
    return edit_distance(word, a) < edit_distance(word, b);
  });
  std::string message = fmt::format("unknown {} '{}'", what, word);
  if (nearest == choices.end()) return message + "; there are none here";
  message += fmt::format("; did you mean '{}'?", *nearest);
  if (choices.size() > kMostListed) return message;
  return fmt::format("{} Choose from {}", message, fmt::join(choices, ", "));
}

std::size_t choose(std::string_view what, std::string_view word,
                   const std::vector<std::string>& choices) {
  const auto found = std::find_if(choices.begin(), choices.end(),
                                  [&](auto& choice) { return boost::iequals(choice, word); });
  if (found == choices.end()) throw InputError(unknown_word(what, word, choices));
  return static_cast<std::size_t>(found - choices.begin());
}

std::vector<std::string> split_trimmed(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, boost::is_any_of(separators));
  for (std::string& piece : pieces) boost::trim(piece);
  return pieces;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=,./:").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return text;
  return "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

}  // namespace attest
