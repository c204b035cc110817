// Each line is split on its own, so that a stray quote cannot swallow the rows below it.
#include "typed/cell_lines.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <memory>

#include "attest/numeric/errors.hpp"
#include "support/cancellation.hpp"
#include "support/files.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostMatrixMebibytes = 16;
constexpr std::size_t kBytesInPiece = std::size_t{1} << 16U;

using Cells = std::vector<std::string>;

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\v\f";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// Calls `watch` with the cells so far, after each piece of the line.
template <class Watch>
Cells split_cells(std::string_view line, char separator, const Watch& watch) {
  csv_parser parser{};
  csv_init(&parser, CSV_APPEND_NULL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> freed(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  Cells cells;
  const auto add = [](void* bytes, std::size_t size, void* to) {
    static_cast<Cells*>(to)->emplace_back(without_blanks({static_cast<char*>(bytes), size}));
  };
  for (std::size_t done = 0; done < line.size(); done += kBytesInPiece) {
    const std::string_view piece = line.substr(done, kBytesInPiece);
    if (csv_parse(&parser, piece.data(), piece.size(), add, nullptr, &cells) != piece.size()) {
      throw std::bad_alloc();  // its only failure, unless it is strict
    }
    if (separator == ' ') std::erase(cells, "");
    watch(cells);
  }
  csv_fini(&parser, add, nullptr, &cells);
  return cells;
}

/// The last line with a digit is data whatever stands above it, so it shows the separator.
char separator_of(std::string_view text) {
  const std::size_t digit = text.find_last_of("0123456789");
  if (digit == std::string_view::npos) return ' ';
  const std::string_view rest = text.substr(text.find_last_of("\r\n", digit) + 1, kBytesInPiece);
  const std::string_view line = without_blanks(rest.substr(0, rest.find_first_of("\r\n")));
  for (const char separator : {';', '\t', '|', ','}) {
    if (split_cells(line, separator, [](const Cells&) {}).size() > 1) return separator;
  }
  return ' ';
}

}  // namespace

CellLines read_cell_lines(const std::filesystem::path& path, std::size_t most_cells) {
  std::string text = read_file(path, kMostMatrixMebibytes);
  if (text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not UTF-8 text; save it as CSV in UTF-8", path.string()));
  }
  for (const auto& [typed, plain] :
       {std::pair{"\uFEFF", ""}, std::pair{"\u00A0", " "}, std::pair{"\r\n", "\n"}}) {
    boost::replace_all(text, typed, plain);
  }
  CellLines read{separator_of(text), {}};
  std::size_t kept = 0;
  const auto watch = [&](const Cells& cells) {
    mind_deadline();
    if (kept + cells.size() <= most_cells) return;
    throw InputError(fmt::format("{} is past the limit of {} cells; give a smaller file",
                                 path.string(), most_cells));
  };
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view line = without_blanks(std::string_view(text).substr(start, end - start));
    Cells cells = split_cells(line, read.separator, watch);
    const bool had_empty_end = !cells.empty() && cells.back().empty();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    watch(cells);
    kept += cells.size();
    if (!cells.empty()) read.lines.push_back({number, std::move(cells), had_empty_end});
    start = end + 1;
  }
  return read;
}

}  // namespace attest
