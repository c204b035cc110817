#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace attest {

struct CellLine {
  /// From 1, as an editor counts.
  std::size_t number;
  /// Never empty, and the last cell is filled.
  std::vector<std::string> cells;
  /// Whether empty cells followed those.
  bool had_empty_end;
};

struct CellLines {
  char separator;
  std::vector<CellLine> lines;
};

/// Splits a file at commas, semicolons, tabs, bars or spaces, and leaves out empty lines. Throws
/// InputError if it is no text, or has more than `most_cells`.
CellLines read_cell_lines(const std::filesystem::path& path, std::size_t most_cells);

}  // namespace attest
