#include "typed/matrix_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>

#include "attest/numeric/errors.hpp"
#include "numeric/rational_math.hpp"
#include "support/cancellation.hpp"
#include "support/spelling.hpp"
#include "support/unicode.hpp"
#include "typed/cell_lines.hpp"
#include "typed/cell_text.hpp"

namespace attest {
namespace {

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMostBytesQuoted = 40;
  return "'" + printable(text.substr(0, 2 * kMostBytesQuoted), kMostBytesQuoted) + "'";
}

/// A row of data with slips in it still has cells that are no labels, and must not pass for one.
bool is_heading(const CellLine& line, std::size_t width) {
  const auto others = static_cast<std::size_t>(std::ranges::count_if(
      line.cells, [](auto& cell) { return !cell.empty() && !is_label_cell(cell); }));
  return others == 0 || (line.cells.size() != width && is_label_cell(line.cells[0]) &&
                         2 * others <= line.cells.size());
}

/// A data frame without column names is saved with 0, 1, 2, … in their place.
bool counts_from(std::size_t next, std::span<const std::string> cells) {
  return std::ranges::all_of(cells, [&](auto& cell) { return cell == std::to_string(next++); });
}

bool is_among(const std::string& cell, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&](const char* word) { return lower_case(cell) == word; });
}

bool is_index_name(const std::string& cell) {
  return is_among(cell, {"index", "id", "row", "state", "unit", "unnamed: 0"});
}

/// Words, and whole numbers that rise, as years do. A row of keys never does.
bool are_column_names(std::span<const std::string> cells) {
  std::optional<Rational> last;
  for (const std::string& cell : cells) {
    if (cell.empty() || is_label_cell(cell)) continue;
    if (cell.find_first_not_of("0123456789") != std::string::npos) return false;
    const Rational number = parse_rational(cell);
    if ((last && number <= *last) || (cells.size() == 1 && number == 1)) return false;
    last = number;
  }
  return true;
}

/// Such as 1st, 2nd, 3rd, or na, nb, nc, where a cell alone might be a slip for a number.
bool are_names_together(std::span<const std::string> cells) {
  std::size_t next = 1;
  const auto is_ordinal = [&](const std::string& cell) {
    return cell.starts_with(std::to_string(next++)) &&
           std::isalpha(cell.back(), std::locale::classic());
  };
  const auto has_digit = [](const std::string& cell) {
    return cell.find_first_of("0123456789") != std::string::npos;
  };
  return (cells.size() > 1 && std::ranges::all_of(cells, is_ordinal)) ||
         (std::ranges::none_of(cells, has_digit) &&
          2 * std::ranges::count_if(cells, is_label_cell) > std::ssize(cells));
}

bool is_markdown_rule(std::span<const std::string> cells) {
  return std::ranges::all_of(
      cells, [](auto& cell) { return cell.find_first_not_of("-:") == std::string::npos; });
}

[[noreturn]] void refuse_as_ambiguous(const std::filesystem::path& path, const CellLine& line,
                                      std::string_view doubt) {
  throw InputError(
      fmt::format("{}, row {}: {}; delete it, or if it is data write its first {} as {}.0",
                  path.string(), line.number, doubt, line.cells[0], line.cells[0]));
}

class MatrixReader {
 public:
  MatrixReader(std::filesystem::path path, const MatrixRules& rules)
      : path_(std::move(path)), rules_(rules), text_(read_cell_lines(path_, rules.most_cells)) {}

  MatrixFile read() {
    std::vector<CellLine>& lines = text_.lines;
    while (!lines.empty() && lines.back().cells == std::vector<std::string>{"```"}) {
      lines.pop_back();  // pasted from Markdown
    }
    const auto first = lines.begin() + static_cast<std::ptrdiff_t>(count_label_rows());
    const std::span<CellLine> labels(lines.begin(), first);
    const std::span<CellLine> rows(first, lines.end());
    if (rows.empty()) {
      throw InputError(
          fmt::format("{} holds no row of numbers; write one row a line", path_.string()));
    }
    if (labels.empty() && rows.size() > 1 && first->cells.size() > 1 &&
        counts_from(0, first->cells)) {
      refuse_as_ambiguous(path_, *first, "0, 1, … may be a header");
    }
    names_ = !labels.empty() && has_row_names(labels.back(), rows) ? 1 : 0;
    MatrixFile matrix{.rows = {}, .lines = {}, .skipped = describe_skipped(labels, *first)};
    find_decimal_marks(rows);
    matrix.has_decimal_commas = has_commas_;
    for (CellLine& line : rows) add_row(std::move(line), matrix);
    return matrix;
  }

 private:
  [[nodiscard]] std::size_t count_label_rows() const {
    std::size_t count = 0;
    bool has_header = false;
    for (const CellLine& line : text_.lines) {
      mind_deadline();
      const std::size_t width = text_.lines.back().cells.size();
      // Below a whole header, a row that may be data is data.
      if (!is_heading(line, width) && !(text_.separator == '|' && is_markdown_rule(line.cells)) &&
          (has_header || !may_be_header(line.cells))) {
        break;
      }
      has_header = has_header || (width > 1 && line.cells.size() == width);
      ++count;
    }
    return count;
  }

  [[nodiscard]] bool may_be_header(std::span<const std::string> cells) const {
    const auto rest = cells.subspan(1);
    return are_names_together(cells) || (is_index_name(cells[0]) && are_column_names(rest)) ||
           (cells[0].empty() && counts_from(0, rest)) ||
           (rules_.holds_signs && ((cells.size() > 1 && counts_from(0, cells)) ||
                                   (cells.size() > 2 && counts_from(1, cells))));
  }

  /// Whether the first column holds names and not data.
  [[nodiscard]] bool has_row_names(const CellLine& header, std::span<const CellLine> rows) const {
    const std::size_t width = rows.back().cells.size();
    const bool lacks_corner = header.cells.size() + 1 == width;
    if (width == 1 || (header.cells.size() != width && !lacks_corner)) return false;
    const auto is_named = [](const CellLine& line) { return !number_in_cell(line.cells[0]); };
    if (header.cells[0].empty() || std::ranges::all_of(rows, is_named)) return true;
    std::size_t next = rows[0].cells[0] == "0" ? 0 : 1;
    const auto counts = [&](auto& line) { return line.cells[0] == std::to_string(next++); };
    if (rows.size() == 1 || !std::ranges::all_of(rows, counts)) return false;
    if (lacks_corner || is_among(header.cells[0], {"position"})) {
      refuse_as_ambiguous(path_, rows[0], "the first column may be row numbers");
    }
    return is_index_name(header.cells[0]);
  }

  [[nodiscard]] std::string describe_skipped(std::span<const CellLine> labels,
                                             const CellLine& first_row) const {
    constexpr std::size_t kMostRowsQuoted = 4;
    std::vector<std::string> parts;
    if (labels.size() > kMostRowsQuoted) {  // data is likeliest to hide among the last
      parts.push_back(fmt::format("rows {} to {}", labels[0].number,
                                  labels[labels.size() - kMostRowsQuoted].number));
      labels = labels.last(kMostRowsQuoted - 1);
    }
    for (const CellLine& line : labels) {
      const std::string joined =
          fmt::to_string(fmt::join(line.cells, std::string(1, text_.separator)));
      parts.push_back(fmt::format("row {} ({})", line.number, excerpt(joined)));
    }
    if (names_ != 0 && !first_row.cells[0].empty()) {
      parts.push_back(fmt::format("column 1 ({}, …)", excerpt(first_row.cells[0])));
    }
    if (first_row.had_empty_end && text_.separator != '|') {
      parts.push_back(fmt::format("column {} (empty)", first_row.cells.size() + 1));
    }
    return fmt::to_string(fmt::join(parts, ", "));
  }

  void find_decimal_marks(std::span<const CellLine> rows) {
    bool shows_comma = text_.separator == ';';  // which is why a spreadsheet writes semicolons
    bool shows_point = false;
    for (const CellLine& line : rows) {
      for (const std::string& cell : std::span(line.cells).subspan(names_)) {
        const bool has_comma = cell.find(',') != std::string::npos && !cell.ends_with(',');
        has_commas_ = has_commas_ || has_comma;
        shows_comma = shows_comma || (has_comma && !may_group_thousands(cell, ','));
        shows_point = shows_point || cell.find('.') != std::string::npos;
      }
    }
    const auto ends_its_row = [](const CellLine& line) { return line.cells.size() == 1; };
    if (text_.separator == ';' && has_commas_ && std::ranges::all_of(rows, ends_its_row)) {
      fail(rows[0], 0,
           "semicolons only end the rows, so a comma may split cells or be a decimal point; remove "
           "the semicolons");
    }
    commas_are_decimal_ = shows_comma && !shows_point;
  }

  [[noreturn]] void fail(const CellLine& line, std::size_t index, std::string_view problem) const {
    throw InputError(
        fmt::format("{}, row {}, column {}: {}", path_.string(), line.number, index + 1, problem));
  }

  [[nodiscard]] Rational number_at(const CellLine& line, std::size_t index) const {
    mind_deadline();
    const std::string& cell = line.cells[index];
    std::optional<Rational> value = number_in_cell(cell);
    if (!value) {
      fail(line, index,
           cell.empty() ? "the cell is empty; fill it"
                        : excerpt(cell) +
                              " is not a number; write it like -3, 0.25 or 1/4, with no marks "
                              "between thousands");
    }
    if (has_commas_ && !commas_are_decimal_ &&
        (may_group_thousands(cell, ',') || may_group_thousands(cell, '.'))) {
      fail(line, index,
           fmt::format("{} may be {} or {}; write the file with decimal points, and no marks "
                       "between thousands",
                       excerpt(cell), to_decimal(*value, 6), to_decimal(*value * 1000, 6)));
    }
    if (rules_.holds_signs && *value != 1 && *value != -1) {
      fail(line, index,
           printable(cell, 40) + " is not 1 or -1; write one key a row, without row numbers");
    }
    return std::move(*value);
  }

  /// Takes the line, so that a large file is never held both as text and as numbers.
  void add_row(CellLine&& taken, MatrixFile& matrix) const {
    const CellLine line = std::move(taken);
    RationalVector row;
    row.reserve(line.cells.size());
    for (std::size_t k = names_; k < line.cells.size(); ++k) row.push_back(number_at(line, k));
    if (!matrix.rows.empty() && row.size() != matrix.rows[0].size()) {
      fail(line, names_ + std::min(row.size(), matrix.rows[0].size()),
           fmt::format("the row has {} entries but row {} has {}; make them equal", row.size(),
                       matrix.lines[0], matrix.rows[0].size()));
    }
    matrix.rows.push_back(std::move(row));
    matrix.lines.push_back(line.number);
  }

  std::filesystem::path path_;
  MatrixRules rules_;
  CellLines text_;
  /// How many columns hold row names.
  std::size_t names_ = 0;
  bool has_commas_ = false;
  bool commas_are_decimal_ = false;
};

}  // namespace

std::string MatrixFile::summary() const {
  return fmt::format("{} by {}, from rows {} to {} of the file{}{}", rows.size(), rows[0].size(),
                     lines.front(), lines.back(), has_decimal_commas ? ", with decimal commas" : "",
                     skipped.empty() ? "" : "; skipped " + skipped);
}

MatrixFile read_matrix_file(const std::filesystem::path& path, const MatrixRules& rules) {
  return MatrixReader(path, rules).read();
}

}  // namespace attest
