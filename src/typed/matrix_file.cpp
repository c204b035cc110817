#include "typed/matrix_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <span>

#include "attest/numeric/errors.hpp"
#include "numeric/rational_math.hpp"
#include "support/files.hpp"
#include "support/spelling.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostMatrixMebibytes = 16;

struct Line {
  std::size_t number;
  std::vector<std::string> cells;
};

/// The last line with a digit is data whatever stands above it, so it shows the separator.
std::string separator_of(const std::vector<std::string>& lines) {
  const auto last = std::find_if(lines.rbegin(), lines.rend(), [](const std::string& line) {
    return line.find_first_of("0123456789") != std::string::npos;
  });
  for (const char* separator : {";", "\t", "|", ","}) {
    if (last != lines.rend() && last->find(separator) != std::string::npos) return separator;
  }
  return " ";
}

std::vector<std::string> cells_of(const std::string& line, const std::string& separator) {
  std::vector<std::string> cells = split_trimmed(line, separator);
  for (std::string& cell : cells) {
    boost::trim_if(cell, boost::is_any_of("\" "));
    if (separator == ";" || separator == "\t") boost::replace_all(cell, ",", ".");
  }
  if (separator == " ") std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::vector<Line> filled_lines(std::string text) {
  for (const auto& [typed, plain] : {std::pair{"\uFEFF", ""}, std::pair{"\u2212", "-"},
                                     std::pair{"\u00A0", " "}, std::pair{"\r\n", "\n"}}) {
    boost::replace_all(text, typed, plain);
  }
  const std::vector<std::string> raw = split_trimmed(text, "\r\n");
  const std::string separator = separator_of(raw);
  std::vector<Line> lines;
  for (std::size_t index = 0; index < raw.size(); ++index) {
    if (raw[index].starts_with("```")) continue;  // pasted from Markdown
    Line line{index + 1, cells_of(raw[index], separator)};
    if (!line.cells.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

/// A data row with a typing slip is mostly numbers, and must not pass for a title.
bool is_heading(const Line& line, std::size_t width) {
  const auto is_number = [](const std::string& cell) {
    return try_parse_rational(cell).has_value();
  };
  const auto numbers = static_cast<std::size_t>(std::ranges::count_if(line.cells, is_number));
  if (numbers == line.cells.size()) return false;
  return numbers == 0 || (line.cells.size() != width && !is_number(line.cells[0]) &&
                          2 * numbers <= line.cells.size());
}

/// A data frame without column names is saved with 0, 1, 2, … in their place.
bool is_frame_columns(std::span<const std::string> cells) {
  std::size_t next = 0;
  return std::ranges::all_of(cells, [&](auto& cell) { return cell == std::to_string(next++); });
}

bool is_index_name(const std::string& cell) {
  return std::ranges::any_of(std::array{"index", "id", "row", "state", "unit", "Unnamed: 0"},
                             [&](const char* word) { return boost::iequals(cell, word); });
}

bool is_label_row(const Line& line, std::size_t width) {
  const std::string& corner = line.cells[0];
  if (boost::iequals(corner, "nan") || boost::iequals(corner, "inf")) return false;
  return is_heading(line, width) || is_index_name(corner) ||
         (corner.empty() && is_frame_columns(std::span(line.cells).subspan(1)));
}

[[noreturn]] void refuse_as_ambiguous(const std::filesystem::path& path, const Line& line,
                                      std::string_view doubt) {
  throw InputError(
      fmt::format("{}, row {}: {}; delete it, or if it is data write its first {} as {}.0",
                  path.string(), line.number, doubt, line.cells[0], line.cells[0]));
}

/// Whether the first column holds names and not data.
bool has_row_names(const Line& header, std::span<const Line> rows,
                   const std::filesystem::path& path) {
  const std::size_t width = rows.back().cells.size();
  const bool lacks_corner = header.cells.size() + 1 == width;
  if (width == 1 || (header.cells.size() != width && !lacks_corner)) return false;
  const auto is_word = [](const Line& line) { return !try_parse_rational(line.cells[0]); };
  if (header.cells[0].empty() || std::ranges::all_of(rows, is_word)) return true;
  std::size_t next = rows[0].cells[0] == "0" ? 0 : 1;
  const auto counts = [&](const Line& line) { return line.cells[0] == std::to_string(next++); };
  if (rows.size() == 1 || !std::ranges::all_of(rows, counts)) return false;
  if (lacks_corner || boost::iequals(header.cells[0], "position")) {
    refuse_as_ambiguous(path, rows[0], "the first column may be row numbers");
  }
  return is_index_name(header.cells[0]);
}

/// Leaves only the numbers. Returns whether there was a column of row names.
bool drop_labels(std::vector<Line>& lines, const std::filesystem::path& path, bool any_numbers) {
  const auto first = std::ranges::find_if_not(
      lines, [&](const Line& line) { return is_label_row(line, lines.back().cells.size()); });
  const bool has_header = first != lines.begin() && first != lines.end();
  const bool named = has_header && has_row_names(*std::prev(first), {first, lines.end()}, path);
  if (any_numbers && !has_header && lines.end() - first > 1 && first->cells.size() > 1 &&
      is_frame_columns(first->cells)) {
    refuse_as_ambiguous(path, *first, "0, 1, … may be a header");
  }
  lines.erase(lines.begin(), first);
  for (Line& line : lines) {
    if (named) line.cells.erase(line.cells.begin());
  }
  return named;
}

}  // namespace

std::string MatrixFile::summary() const {
  return fmt::format("{} by {}, from rows {} to {} of the file{}", rows.size(), rows[0].size(),
                     lines.front(), lines.back(), had_row_names ? ", less their names" : "");
}

MatrixFile read_matrix_file(const std::filesystem::path& path, bool any_numbers) {
  const std::string text = read_file(path, kMostMatrixMebibytes);
  if (text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not UTF-8 text; save it as CSV in UTF-8", path.string()));
  }
  std::vector<Line> lines = filled_lines(text);
  MatrixFile matrix;
  matrix.had_row_names = drop_labels(lines, path, any_numbers);
  for (const Line& line : lines) {
    RationalVector row;
    for (const std::string& cell : line.cells) {
      const auto value = try_parse_rational(cell);
      if (!value) {
        throw InputError(fmt::format("{}, row {}, column {}: '{:.40}' is not a number; correct it",
                                     path.string(), line.number, row.size() + 1, cell));
      }
      row.push_back(*value);
    }
    if (!matrix.rows.empty() && row.size() != matrix.rows[0].size()) {
      throw InputError(fmt::format(
          "{}, row {}, column {}: the row has {} entries but row {} has {}; make them equal",
          path.string(), line.number, std::min(row.size(), matrix.rows[0].size()) + 1, row.size(),
          matrix.lines[0], matrix.rows[0].size()));
    }
    matrix.rows.push_back(std::move(row));
    matrix.lines.push_back(line.number);
  }
  if (matrix.rows.empty()) {
    throw InputError(
        fmt::format("{} holds no row of numbers; write one row a line", path.string()));
  }
  return matrix;
}

}  // namespace attest
