#include "report/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "report/latex_text.hpp"

namespace attest {
namespace {

using GridRow = std::vector<std::string>;

template <class Escape>
std::string joined(const GridRow& row, Escape escape, std::string_view separator) {
  GridRow escaped;
  std::transform(row.begin(), row.end(), std::back_inserter(escaped), escape);
  return fmt::format("{}", fmt::join(escaped, separator));
}

std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>|&$~").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '\n' || letter == '\r' ? ' ' : letter;
  }
  return escaped;
}

std::string csv_field(std::string text) {
  // A spreadsheet would run a field that starts like this as a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return "\"" + boost::replace_all_copy(text, "\"", "\"\"") + "\"";
}

}  // namespace

std::string as_text(const Grid& grid, const std::string& indent) {
  std::vector<GridRow> rows{grid.header};
  rows.insert(rows.end(), grid.rows.begin(), grid.rows.end());
  std::vector<std::size_t> widths(grid.header.size());
  for (const GridRow& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], row[k].size());
  }
  std::string text;
  for (const GridRow& row : rows) {
    std::string line = indent;
    for (std::size_t k = 0; k < row.size(); ++k) {
      line += k < grid.word_columns ? fmt::format("{:<{}}  ", row[k], widths[k])
                                    : fmt::format("{:>{}}  ", row[k], widths[k]);
    }
    text += boost::trim_right_copy(line, std::locale::classic()) + "\n";
  }
  if (!grid.notes.empty()) text += fmt::format("\n{}\n", fmt::join(grid.notes, "\n"));
  return text;
}

std::string as_markdown(const Grid& grid) {
  std::string text = "| " + joined(grid.header, markdown_text, " | ") + " |\n|";
  for (std::size_t k = 0; k < grid.header.size(); ++k)
    text += k < grid.word_columns ? "---|" : "--:|";
  text += "\n";
  for (const GridRow& row : grid.rows) text += "| " + joined(row, markdown_text, " | ") + " |\n";
  if (!grid.notes.empty()) text += "\n" + joined(grid.notes, markdown_text, "\n") + "\n";
  return text;
}

std::string as_csv(const Grid& grid) {
  std::string text = joined(grid.header, csv_field, ",") + "\n";
  for (const GridRow& row : grid.rows) text += joined(row, csv_field, ",") + "\n";
  return text;
}

std::string as_latex(const Grid& grid) {
  constexpr std::size_t kRowsOnPage = 36;  // a float cannot break across pages
  std::string text = "% Needs \\usepackage{booktabs}\n";
  for (std::size_t first = 0; first < grid.rows.size(); first += kRowsOnPage) {
    std::string body;
    for (std::size_t k = first; k < std::min(first + kRowsOnPage, grid.rows.size()); ++k) {
      body += joined(grid.rows[k], latex_text, " & ") + " \\\\\n";
    }
    text += fmt::format(R"({}\begin{{table}}
\centering\footnotesize\setlength{{\tabcolsep}}{{4pt}}
\caption{{{}}}
\begin{{tabular}}{{{}{}}}
\toprule
{} \\
\midrule
{}\bottomrule
\end{{tabular}}
\end{{table}}
)",
                        first == 0 ? "" : "\\clearpage\n", joined(grid.notes, latex_text, " "),
                        std::string(grid.word_columns, 'l'),
                        std::string(grid.header.size() - grid.word_columns, 'r'),
                        joined(grid.header, latex_text, " & "), body);
  }
  return text;
}

}  // namespace attest
