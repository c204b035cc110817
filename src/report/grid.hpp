// Rows and columns of text, written for a terminal, Markdown, CSV or LaTeX.
#pragma once

#include <string>
#include <vector>

namespace attest {

struct Grid {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows = {};
  /// Sentences that belong with the figures. CSV has no place for them.
  std::vector<std::string> notes = {};
  /// The first columns hold words and align left. The rest align right.
  std::size_t word_columns = 0;
};

std::string as_text(const Grid& grid, const std::string& indent = "");
std::string as_markdown(const Grid& grid);
std::string as_csv(const Grid& grid);
/// A booktabs table, with the notes as its caption.
std::string as_latex(const Grid& grid);

}  // namespace attest
