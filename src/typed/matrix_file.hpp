#pragma once

#include <filesystem>
#include <string>

#include "numeric/linear_algebra.hpp"

namespace attest {

struct MatrixFile {
  RationalMatrix rows;
  /// The line of the file that each row came from, for messages.
  std::vector<std::size_t> lines;
  bool had_row_names = false;

  /// What was taken for numbers, so that a user can see it.
  [[nodiscard]] std::string summary() const;
};

/// Reads a table of numbers as spreadsheets and scripts save it: split by commas, semicolons, tabs
/// or spaces, with any title or header above it, and row names if the header shows them. Throws
/// InputError with the row and the column.
/// Without `any_numbers`, the caller can itself tell a first row of 0, 1, 2, … from data.
MatrixFile read_matrix_file(const std::filesystem::path& path, bool any_numbers = true);

}  // namespace attest
