#include "constructions/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <set>

#include "attest/numeric/errors.hpp"
#include "model/structure.hpp"
#include "numeric/rational_math.hpp"
#include "numeric/spelling.hpp"

namespace attest {
namespace {

constexpr std::size_t kLongestRange = 100'000;

Rational read_number(const std::string& name, const std::string& value) {
  if (auto number = try_parse_rational(value)) return *number;
  const bool is_sweep =
      value.find(',') != std::string::npos || value.find("..") != std::string::npos;
  throw InputError(fmt::format("{}={} is not a number; {}", name, value,
                               is_sweep ? "give one value, or use `attest table` for several"
                                        : "write it like 3, 0.1, 1/10 or 1e-1"));
}

}  // namespace

std::size_t read_whole(const std::string& name, const std::string& value, std::size_t least,
                       std::size_t most) {
  const Rational number = read_number(name, value);
  if (!is_integer(number) || number < least || number > most) {
    throw InputError(fmt::format("{}={} is out of range; give a whole number from {} to {}", name,
                                 value, least, most));
  }
  return numerator(number).convert_to<std::size_t>();
}

std::vector<std::string> expand_ranges(const std::string& name, const std::string& text) {
  std::vector<std::string> values;
  for (const std::string& piece : split_trimmed(text, ",")) {
    const std::size_t dots = piece.find("..");
    if (dots == std::string::npos) {
      values.push_back(piece);
      continue;
    }
    const std::size_t first = read_whole(name, piece.substr(0, dots), 0, kLongestInput);
    const std::size_t last = read_whole(name, piece.substr(dots + 2), 0, kLongestInput);
    if (last < first) {
      throw InputError(
          fmt::format("the range {}={} is empty; write {}..{}", name, piece, last, first));
    }
    if (values.size() + (last - first) >= kLongestRange) {
      throw InputError(fmt::format("{}={} is past the limit of {} values; shorten it", name, text,
                                   kLongestRange));
    }
    for (std::size_t value = first; value <= last; ++value) values.push_back(std::to_string(value));
  }
  return values;
}

std::string canonical_value(const Parameter& parameter, const std::string& value) {
  using Kind = Parameter::Kind;
  const auto whole = [&](const std::string& text) {
    return read_whole(parameter.name, text, parameter.least, parameter.most);
  };
  if (parameter.kind == Kind::text) return value;
  if (parameter.kind == Kind::length && boost::iequals(value, "all")) return "all";
  if (parameter.kind == Kind::whole || parameter.kind == Kind::length) {
    return std::to_string(whole(value));
  }
  if (parameter.kind == Kind::list) {
    std::set<std::size_t> members;
    for (const std::string& each : expand_ranges(parameter.name, value))
      members.insert(whole(each));
    return fmt::format("{}", fmt::join(members, ","));
  }
  const Rational number = read_number(parameter.name, value);
  if (number < 0 || (number == 0 && parameter.kind == Kind::positive)) {
    throw InputError(fmt::format("{}={} is out of range; give a positive number, such as 1/10",
                                 parameter.name, value));
  }
  return number.str();
}

Rational read_positive(const std::string& name, const std::string& value) {
  return parse_rational(canonical_value({name, Parameter::Kind::positive, "", ""}, value));
}

const std::string& value_named(const NamedValues& values, std::string_view name) {
  const auto found = std::ranges::find(values, name, &NamedValues::value_type::first);
  if (found == values.end()) throw std::logic_error(fmt::format("{} has no value", name));
  return found->second;
}

const Parameter& parameter_named(const std::vector<Parameter>& parameters, std::string_view name) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) {
    if (parameter.name == name) return parameter;
    names.push_back(parameter.name);
  }
  throw InputError(unknown_word("parameter", name, names));
}

Arguments::Arguments(const std::vector<Parameter>& parameters, const NamedValues& given,
                     Options options)
    : options_(std::move(options)) {
  std::map<std::string, std::string> checked;
  for (const auto& [name, value] : given) {
    if (!checked.emplace(name, canonical_value(parameter_named(parameters, name), value)).second) {
      throw InputError(fmt::format("{} is given twice; give it once", name));
    }
  }
  for (const Parameter& parameter : parameters) {
    if (checked.contains(parameter.name)) {
      values_.emplace_back(parameter.name, checked[parameter.name]);
    } else if (!parameter.default_value.empty()) {
      values_.emplace_back(parameter.name, parameter.default_value);
    }
  }
}

bool Arguments::has(std::string_view name) const {
  return std::ranges::any_of(values_, [&](const auto& entry) { return entry.first == name; });
}

const std::string& Arguments::text(std::string_view name) const {
  return value_named(values_, name);
}

Rational Arguments::number(std::string_view name) const { return parse_rational(text(name)); }

std::string Arguments::coq_number(std::string_view name) const {
  return fmt::format("({} # {})", numerator(number(name)).str(), denominator(number(name)).str());
}

std::size_t Arguments::whole(std::string_view name) const { return std::stoull(text(name)); }

std::size_t Arguments::whole_or(std::string_view name, std::size_t otherwise) const {
  return has(name) ? whole(name) : otherwise;
}

std::optional<std::size_t> Arguments::length() const {
  return text("N") == "all" ? std::nullopt : std::optional(whole("N"));
}

std::vector<std::size_t> Arguments::list(std::string_view name) const {
  std::vector<std::size_t> members;
  for (const std::string& each : split_trimmed(text(name), ","))
    members.push_back(std::stoull(each));
  return members;
}

}  // namespace attest
