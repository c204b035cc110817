#include "report/figure.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "attest/numeric/errors.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/spelling.hpp"
#include "support/unicode.hpp"

namespace attest {
namespace {

constexpr double kLeastFigureWidth = 5.4;
constexpr double kStripHeight = 0.3;  // of the title, and of the key
constexpr double kWidestFigure = 10;

/// gnuplot writes "]]>" and "&#x" into an SVG as they are, and expands "\U+". So these characters
/// pass through it as control characters, which plot_text() never gives.
struct StandIn {
  const char* in_script;
  const char* hidden;
  const char* in_svg;
};
constexpr std::array<StandIn, 3> kStandIns{
    {{"\\046", "\xC2\x91", "&amp;"}, {"\\076", "\xC2\x92", "&gt;"}, {"\\134", "\xC2\x93", "\\"}}};

/// gnuplot would cut it at 49 bytes, even inside a character. A stand-in takes two, and "…" three.
std::string short_tic(const std::string& label) {
  constexpr std::size_t kMostBytes = 46;
  const auto stand_ins = static_cast<std::size_t>(std::ranges::count_if(
      label, [](char letter) { return letter == '&' || letter == '>' || letter == '\\'; }));
  return printable(label, kMostBytes - std::min(stand_ins, kMostBytes / 2));
}

bool ends_in(const std::filesystem::path& path, std::string_view ending) {
  return lower_case(path.extension().string()) == ending;
}

std::string script_of(const Figure& figure, bool as_pdf) {
  const auto fitting = static_cast<std::size_t>(std::max(1.0, kWidestFigure / figure.panel_width));
  const std::size_t rows = (figure.panels.size() + fitting - 1) / fitting;
  const std::size_t columns = (figure.panels.size() + rows - 1) / rows;
  const double width =
      std::max(kLeastFigureWidth, figure.panel_width * static_cast<double>(columns));
  const double panel_height = figure.panel_height * (columns == 1 ? 1.25 : 1);
  // gnuplot wraps a key of four entries in a narrow figure.
  const double foot = figure.key.empty() ? 0 : kStripHeight * (figure.key.size() > 3 ? 1.7 : 1);
  const double height = panel_height * static_cast<double>(rows) + kStripHeight + foot;

  std::string script =
      as_pdf ? fmt::format("set terminal pdfcairo noenhanced size {}in,{}in font 'Helvetica,14'\n",
                           width, height)
             : fmt::format(
                   "set terminal svg noenhanced size {:.0f},{:.0f} font 'Helvetica,12' background "
                   "'white'\n",
                   96 * width, 96 * height);
  script += fmt::format(
      "set encoding utf8\nset tics nomirror out scale 0.5\nunset key\n{}set multiplot\n",
      figure.settings);
  script += fmt::format("set label 99 {} at screen 0.5,{} center\n", plot_text(figure.title),
                        1 - kStripHeight / 2 / height);
  for (std::size_t k = 0; k < figure.panels.size(); ++k) {
    const std::size_t rows_below = rows - 1 - k / columns;
    script += fmt::format(
        "set size {},{}\nset origin {},{}\n{}unset label 99\n", 1 / static_cast<double>(columns),
        panel_height / height, static_cast<double>(k % columns) / static_cast<double>(columns),
        (foot + panel_height * static_cast<double>(rows_below)) / height, figure.panels[k]);
  }
  if (!figure.key.empty()) {
    script += fmt::format(
        "reset\nunset border\nunset tics\nset size 1,1\nset origin 0,0\nset margins 0,0,0,0\n"
        "set key at screen 0.5,{} center center horizontal maxrows 1 Left reverse samplen 2 width "
        "-2\n"
        "plot [0:1][0:1] {}\n",
        foot / 2 / height, fmt::join(figure.key, ", "));
  }
  return script + "unset multiplot\n";
}

}  // namespace

void require_figure_path(const std::filesystem::path& path) {
  if (!ends_in(path, ".svg") && !ends_in(path, ".pdf")) {
    throw InputError(
        fmt::format("cannot tell the kind of picture '{}'; end it in .svg or .pdf", path.string()));
  }
  require_writable(path);
  require_program("gnuplot", "gnuplot-nox");
}

void save_figure(const Figure& figure, const std::filesystem::path& path,
                 const std::function<bool()>& interrupted) {
  const bool as_pdf = ends_in(path, ".pdf");
  std::string script = script_of(figure, as_pdf);
  if (!as_pdf) {
    for (const StandIn& each : kStandIns) boost::replace_all(script, each.in_script, each.hidden);
  }
  ProgramOutput drawn = run_other_program({"gnuplot", "--default-settings"}, script, {interrupted});
  if (drawn.timed_out) return;
  if (!drawn.succeeded) {
    throw InputError(
        fmt::format("gnuplot could not draw '{}'; it needs version 5.2 or later, with cairo: {}",
                    path.string(), drawn.errors));
  }
  if (!as_pdf) {
    for (const StandIn& each : kStandIns) boost::replace_all(drawn.out, each.hidden, each.in_svg);
  }
  replace_file(path, drawn.out);
}

std::string plot_text(const std::string& text) {
  // In double quotes an octal escape is the only form that gnuplot neither expands nor runs.
  std::string quoted = "\"";
  for (const char letter : printable(text)) {
    if (std::string_view("\"\\`@'#&>").find(letter) != std::string_view::npos) {
      quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
    } else {
      quoted += letter;
    }
  }
  return quoted + "\"";
}

std::string tic_list(const std::vector<std::string>& labels, std::size_t most) {
  std::vector<std::string> tics;
  for (std::size_t k = 0; k < labels.size(); k += (labels.size() + most - 1) / most) {
    // A tic's label is a format for its position.
    const std::string label = boost::replace_all_copy(short_tic(labels[k]), "%", "%%");
    tics.push_back(fmt::format("{} {}", plot_text(label), k));
  }
  return fmt::format("({})", fmt::join(tics, ", "));
}

}  // namespace attest
