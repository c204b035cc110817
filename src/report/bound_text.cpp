#include "report/bound_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "constructions/title.hpp"
#include "model/readout.hpp"
#include "report/bound_json.hpp"
#include "report/text_report.hpp"
#include "support/spelling.hpp"
#include "typed/input_text.hpp"

namespace attest {
namespace {

constexpr std::size_t kBoundLineWidth = 100;
constexpr std::size_t kBoundLabelWidth = 10;

/// A label, and then the text wrapped beside it.
std::string labelled(const std::string& label, const std::string& text) {
  std::string lines = fmt::format("{:<{}}", label, kBoundLabelWidth);
  std::size_t used = kBoundLabelWidth;
  for (const std::string& word : split_trimmed(text, " ")) {
    const std::size_t size = word.size();
    if (used > kBoundLabelWidth && used + 1 + size > kBoundLineWidth) {
      lines += "\n" + std::string(used = kBoundLabelWidth, ' ');
    }
    lines += " " + word;
    used += 1 + size;
  }
  return lines + "\n";
}

std::string bound_headline(const std::string& verdict, const std::string& name,
                           const NamedValues& parameters) {
  return fmt::format("{}  {}{}{} ({})\n", boost::to_upper_copy(verdict, std::locale::classic()),
                     name, parameters.empty() ? "" : " ", write_parameters(parameters),
                     bound_named(name).source);
}

std::string hard_input_line(const NamedAttack& attack, const HardInput& input) {
  const std::string given = input.data.empty()
                                ? "input " + write_input(attack.names, as_runs(input.tokens))
                                : fmt::format("data {}, subset {}", write_data(input.data),
                                              write_subsets({input.subset}));
  return fmt::format("  {}, position {}: wanted {}\n", given, input.position,
                     wanted_text(attack, input));
}

}  // namespace

std::string note_on(const BoundResult& result) {
  if (!result.theorem.empty()) {
    return fmt::format("Coq has proved the bound for every size, as {} in `attest list`.",
                       result.theorem);
  }
  return "Only what is listed as checked was run, at this size. "
         "The step from there to the bound is argued, not machine-checked.";
}

std::string name_of(Erratum::Kind kind) {
  return std::array{"slip", "gap", "reconstruction"}.at(static_cast<std::size_t>(kind));
}

std::string wanted_text(const NamedAttack& attack, const HardInput& input) {
  if (input.data.empty()) return describe_wanted(attack.names, input.wanted);
  return write_data({input.wanted});
}

std::string bound_list_text() {
  std::string text;
  for (const BoundRecipe& recipe : bound_recipes()) {
    text += fmt::format("{} ({}): {}\n{}", recipe.name, recipe.source, recipe.summary,
                        parameter_lines(recipe.parameters));
    for (const auto& [flag, help] : {std::pair{"--matrix FILE", recipe.matrix_help},
                                     std::pair{"--model FILE", recipe.model_help}}) {
      if (!help.empty()) text += fmt::format("  {:<20}{}\n", flag, help);
    }
    text += "\n";
  }
  return text + labelled("open:", kOpenConjecture);
}

std::string report_text(const BoundResult& result) {
  std::string text = bound_headline(name_of(result.verdict), result.name, result.parameters);
  if (result.verdict == Verdict::refuted) {
    return text + labelled("claimed:", result.checked) + labelled("fails at:", result.failure);
  }
  if (result.verdict == Verdict::certified) {
    text += labelled("checked:",
                     fmt::format("{} instances: {}", result.instances.str(), result.checked));
  } else {
    text += labelled("checked:", "nothing, since " + result.limit);
  }
  text += labelled("bound:",
                   result.inequality +
                       (result.verdict == Verdict::certified ? "" : " (claimed, and not checked)"));
  for (const std::string& assumption : result.assumptions) text += labelled("if:", assumption);
  return text + labelled("because:", result.argument) + labelled("note:", note_on(result));
}

std::string report_text(const NamedAttack& result) {
  const Attack& attack = result.attack;
  std::string text =
      bound_headline(attack.inputs.empty() ? kNotApplicable : name_of(Verdict::refuted),
                     result.name, result.parameters);
  if (!result.matrix.empty()) text += "matrix: " + result.matrix + "\n";
  if (attack.inputs.empty()) {
    return fmt::format("{}the bound does not apply: {}\nThat does not make the model right.\n",
                       text, attack.reason);
  }
  text += fmt::format(
      "{}\nthe model is {} on {}:\n", attack.reason,
      attack.error ? "off by at least " + attack.error->str() : "wrong",
      attack.inputs.size() == 1 ? "this input" : "one of these, which it cannot tell apart");
  for (const HardInput& input : attack.inputs) text += hard_input_line(result, input);
  return text;
}

std::string errata_text(const std::vector<ErratumResult>& results) {
  const auto shown = [](const char* label, const Finding& finding) {
    return labelled(label, (finding.is_confirmed ? "" : "NOT AS DOCUMENTED: ") + finding.text);
  };
  std::string text;
  for (const ErratumResult& result : results) {
    const Erratum& row = *result.erratum;
    const bool is_ours = row.kind == Erratum::Kind::reconstruction;
    text += fmt::format("{} ({}{})\n", row.item, is_ours ? "our " : "", name_of(row.kind));
    text += labelled(is_ours ? "  lost:" : "  printed:", row.printed);
    if (result.printed) text += shown("  found:", *result.printed);
    text += labelled(is_ours ? "  chosen:" : "  repair:", row.repair) +
            shown("  found:", result.repair) + "\n";
  }
  return text + fmt::format(
                    "{} of {} behave as documented. None of them is known to make a theorem's "
                    "claim false.\n",
                    std::ranges::count_if(results, &ErratumResult::is_confirmed), results.size());
}

std::string comparison_table(const std::vector<BoundPair>& rows, TableStyle style) {
  if (style == TableStyle::json) return comparison_json(rows);
  Grid grid{{"construction", "parameters", "measure", "it uses", "lower bound", "which is for"},
            {},
            {"Every construction is certified: averaging at eps=1/10 and its least p, the hybrids "
             "unrounded at every length.",
             "Width is the query's, the only part of the embedding that depends on the subset. Its "
             "bound is log2 C(N-1, q), rounded up.",
             fmt::format("States are the hybrid's recurrence alone, which has its window besides. "
                         "Windows are compared at N={}.",
                         kComparedLength),
             "Each lower bound is argued from a checked reduction, under the assumptions that "
             "`attest bound NAME` lists."},
            3};
  for (const BoundPair& row : rows) {
    grid.rows.push_back(
        {row.construction, write_parameters(row.parameters), row.measure,
         fmt::format("{}{}{}", row.factors, row.factors.empty() ? "" : " = ", row.upper),
         std::to_string(row.lower), row.lower_holds_for});
  }
  return write_grid(grid, style);
}

}  // namespace attest
