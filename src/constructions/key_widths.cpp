#include "constructions/key_widths.hpp"

#include "attest/numeric/errors.hpp"
#include "constructions/averaging_parameters.hpp"
#include "constructions/isometry.hpp"
#include "constructions/key_choice.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

void try_width(NamedValues parameters, std::size_t width, const Options& options,
               KeyWidths& found) {
  parameters.emplace_back("m", std::to_string(width));
  const Construction built = build("qsa-rip", parameters, options);
  const auto& unit = std::get<AveragingUnit>(built.subject);
  if (!found.works &&
      decided(check(unit, Format::exact(), options)).verdict == Verdict::certified) {
    found.works = width;
  }
  if (!found.leak_at_most_half &&
      parse_rational(value_named(built.facts, "leak")) <= Rational(1, 2)) {
    found.leak_at_most_half = width;
  }
  if (found.delta_at_most_quarter || !found.limit.empty()) return;
  try {
    if (isometry_constant(unit, options, true).at_most_a_quarter)
      found.delta_at_most_quarter = width;
  } catch (const DeadlinePassed&) {
    throw;
  } catch (const LimitError& limit) {
    found.limit = limit.what();  // delta is too large to measure, but the other two go on
  }
}

}  // namespace

void require_key_widths(const std::string& construction) {
  if (construction != "qsa-rip")
    throw InputError("--widths is a table of its own for qsa-rip; name that");
}

KeyWidths key_widths(const NamedValues& parameters, const Options& options) {
  const Arguments arguments(recipe_named("qsa-rip").parameters, parameters, options);
  if (arguments.has("m") || names_key_file(parameters)) {
    throw InputError("this table chooses the width itself; give no m and no key file");
  }
  const std::size_t length = arguments.whole_or("N", kDefaultAveragingPositions);
  KeyWidths found;
  for (const std::size_t width : widths_to_try(arguments, length)) {
    try {
      try_width(parameters, width, options, found);
    } catch (const DependentKeys&) {
      continue;
    } catch (const LimitError& limit) {
      found.limit = limit.what();
      return found;
    }
    const bool is_delta_done = found.delta_at_most_quarter || !found.limit.empty();
    if (found.works && found.leak_at_most_half && is_delta_done) return found;
  }
  found.limit = "the widest keys allowed were reached; use a smaller N or q";
  return found;
}

}  // namespace attest
