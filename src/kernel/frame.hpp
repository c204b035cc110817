#pragma once

#include <vector>

#include "kernel/vector_pool.hpp"
#include "model/steps/cells.hpp"
#include "numeric/fast_interval.hpp"

namespace attest {

/// The input that the kernel is working on. Rows count from 0, and the blank is row `blank_row`.
struct Frame {
  Frame(std::size_t most_rows, bool with_blank, bool with_counts)
      : blank_row(most_rows),
        has_blank(with_blank),
        weighted(with_counts),
        tokens(most_rows + 1, kBlank),
        counts(most_rows + 1, 1) {}

  [[nodiscard]] Slot slot(std::size_t row) const { return {tokens[row], row + 1}; }

  std::size_t blank_row;
  bool has_blank;
  /// Whether a row can stand for several tokens.
  bool weighted;
  std::size_t rows = 0;
  std::vector<Token> tokens;
  std::vector<double> counts;
  /// Rows before this hold what they held for the last input.
  std::size_t first_changed = 0;
};

/// The vectors between two blocks. An id names an enclosure, so all that is remembered about an
/// id holds for every vector inside it.
struct Streams {
  Streams(std::size_t width, std::size_t rows) : pool(width), ids(rows, kNoId) {}

  VectorPool<FastInterval> pool;
  std::vector<Id> ids;
  /// Rows before this have the ids and tokens that they had. If it is not 0, so does the blank.
  std::size_t first_changed = 0;

  [[gnu::always_inline]] void set(std::size_t row, Id id, const Frame& frame) {
    if (ids[row] == id) return;
    ids[row] = id;
    first_changed = std::min(first_changed, row == frame.blank_row ? 0 : row);
  }
};

}  // namespace attest
