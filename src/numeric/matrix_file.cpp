#include "numeric/matrix_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fstream>
#include <span>

#include "attest/numeric/errors.hpp"
#include "numeric/rational_math.hpp"
#include "numeric/spelling.hpp"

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

/// Whether the first column, under this header cell, holds names and not data.
bool names_rows(const std::string& corner, std::span<const Line> rows) {
  const auto is_word = [](const Line& line) { return !try_parse_rational(line.cells[0]); };
  if (corner.empty() || std::ranges::all_of(rows, is_word)) return true;
  std::size_t next = rows[0].cells[0] == "0" ? 0 : 1;
  return std::ranges::all_of(rows,
                             [&](auto& line) { return line.cells[0] == std::to_string(next++); }) &&
         std::ranges::any_of(
             std::array{"index", "id", "row", "state", "position", "unit", "Unnamed: 0"},
             [&](const char* word) { return boost::iequals(corner, word); });
}

/// Leaves only the numbers: no title, no header, and no column of row names.
void drop_labels(std::vector<Line>& lines, const std::filesystem::path& path, bool any_numbers) {
  if (lines.empty()) return;
  const std::size_t width = lines.back().cells.size();
  const auto is_frame_header = [&](const Line& line) {
    return line.cells.size() == width && line.cells[0].empty() &&
           is_frame_columns(std::span(line.cells).subspan(1));
  };
  auto first = std::ranges::find_if_not(
      lines, [&](const Line& line) { return is_heading(line, width) || is_frame_header(line); });
  const bool has_header = first != lines.begin() && std::prev(first)->cells.size() == width;
  if (has_header && width > 1 && names_rows(std::prev(first)->cells[0], {first, lines.end()})) {
    for (auto line = first; line != lines.end(); ++line) line->cells.erase(line->cells.begin());
  } else if (!has_header && lines.end() - first > 1 && is_frame_columns(first->cells)) {
    const auto has_point = [](const std::string& cell) {
      return cell.find('.') != std::string::npos;
    };
    if (std::ranges::all_of(std::next(first)->cells, has_point)) {
      ++first;
    } else if (width > 2 && any_numbers) {
      throw InputError(fmt::format(
          "{}, row {}: 0, 1, 2, … may be a header or numbers; delete the row, or start it with 0.0",
          path.string(), first->number));
    }
  }
  lines.erase(lines.begin(), first);
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t most_mebibytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::string block(std::size_t{1} << 16U, '\0');
  while (file) {
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    bytes.append(block, 0, static_cast<std::size_t>(file.gcount()));
    if (bytes.size() > most_mebibytes << 20U) {
      throw InputError(fmt::format("{} is past the limit of {} MiB; give a smaller file",
                                   path.string(), most_mebibytes));
    }
  }
  if (!file.eof()) {
    throw InputError(fmt::format("cannot read the file '{}'; check its name", path.string()));
  }
  return bytes;
}

MatrixFile read_matrix_file(const std::filesystem::path& path, bool any_numbers) {
  const std::string text = read_file(path, kMostMatrixMebibytes);
  if (text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not UTF-8 text; save it as CSV in UTF-8", path.string()));
  }
  std::vector<Line> lines = filled_lines(text);
  drop_labels(lines, path, any_numbers);
  MatrixFile matrix;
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
