#pragma once

#include <filesystem>
#include <string>

#include "numeric/linear_algebra.hpp"

namespace attest {

struct MatrixFile {
  RationalMatrix rows;
  /// The line of the file that each row came from, for messages.
  std::vector<std::size_t> lines;
  /// Titles, headers, row names and an empty last column. Every result must show it, unless it is
  /// empty.
  std::string skipped;
  bool has_decimal_commas = false;

  /// What was taken for numbers, so that a user can see it.
  [[nodiscard]] std::string summary() const;
};

struct MatrixRules {
  /// Every entry is 1 or −1, so a first row that counts the columns is a header.
  bool holds_signs = false;
  std::size_t most_cells = std::string::npos;
};

/// Reads a table of numbers as spreadsheets and scripts save it, with any title or header above it,
/// and row names if the header shows them. Throws InputError with the row and the column.
MatrixFile read_matrix_file(const std::filesystem::path& path, const MatrixRules& rules);

}  // namespace attest
