// Pictures, drawn by gnuplot.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace attest {

/// Panels in a grid, under one title and above one key.
struct Figure {
  std::string title;
  /// gnuplot commands: for all panels, for each, and the entries of a `plot` that make the key.
  std::string settings;
  std::vector<std::string> panels;
  std::vector<std::string> key = {};
  /// In inches.
  double panel_width = 3.2;
  double panel_height = 2.4;
};

inline constexpr std::size_t kMostPanels = 24;

/// Throws InputError unless a figure can be saved there. Call it before long work.
void require_figure_path(const std::filesystem::path& path);
/// As SVG or PDF, by the file's ending. Nothing is saved once `interrupted` says so.
void save_figure(const Figure& figure, const std::filesystem::path& path,
                 const std::function<bool()>& interrupted = {});

/// A gnuplot string that holds this text, as far as it is printable.
std::string plot_text(const std::string& text);
/// Labels at 0, 1, 2, …, thinned to at most `most`, for `set xtics` or `set ytics`.
std::string tic_list(const std::vector<std::string>& labels, std::size_t most);

}  // namespace attest
