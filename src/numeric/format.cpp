#include "attest/numeric/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "attest/numeric/errors.hpp"
#include "numeric/rational_math.hpp"
#include "support/spelling.hpp"

namespace attest {
namespace {

struct FloatLayout {
  std::string_view name;
  long bits;
  long fraction_bits;
  long least_exponent;
  long greatest_exponent;
  long codes_lost_at_top;  // OCP e4m3 has no infinities, and spends only its last code on NaN
};

constexpr std::array<FloatLayout, 5> kFloatLayouts{{{"fp32", 32, 23, -126, 127, 0},
                                                    {"fp16", 16, 10, -14, 15, 0},
                                                    {"bf16", 16, 7, -126, 127, 0},
                                                    {"e5m2", 8, 2, -14, 15, 0},
                                                    {"e4m3", 8, 3, -6, 8, 1}}};

/// What serves in place of a name from elsewhere. The first whose part is in the name applies.
struct OtherName {
  std::string_view parts;
  std::string_view advice;
};

constexpr std::array<OtherName, 6> kOtherNames{
    {{"bfloat", "bfloat16 is called bf16 here"},
     {"fp8 float8 bf8", "for 8-bit floats, give e4m3 or e5m2"},
     {"float16 binary16 half", "IEEE half precision is called fp16 here"},
     {"float32 binary32 single", "IEEE single precision is called fp32 here"},
     {"fp64 float64 f64 binary64 double",
      "the widest float here is fp32; give exact to round nothing"},
     {"int fixed",
      "for fixed point, give its fraction bits, which are 0 for integers: --frac, "
      "or \"fraction_bits\" in a model file"}}};

void refuse_other_name(std::string_view name) {
  const std::string word = lower_case(name);
  for (const OtherName& other : kOtherNames) {
    for (const std::string& part : split_trimmed(other.parts, " ")) {
      if (word.find(part) == std::string::npos) continue;
      throw InputError(fmt::format("unknown format '{}'; {}", name, other.advice));
    }
  }
}

}  // namespace

Format::Format(Kind kind, std::string name, long fraction_bits)
    : kind_(kind), name_(std::move(name)), fraction_bits_(fraction_bits) {
  if (fraction_bits < 0 || fraction_bits > kMostFractionBits) {
    throw InputError(fmt::format("{} fraction bits are out of range; give 0 to {}", fraction_bits,
                                 kMostFractionBits));
  }
}

Format Format::fixed(long fraction_bits) { return {Kind::fixed, "fixed", fraction_bits}; }

Format Format::exact() { return {Kind::exact, "exact", 0}; }

std::vector<std::string> Format::names() {
  std::vector<std::string> names;
  names.reserve(kFloatLayouts.size() + 1);
  for (const FloatLayout& layout : kFloatLayouts) names.emplace_back(layout.name);
  names.emplace_back("exact");
  return names;
}

Format Format::named(std::string_view name) {
  refuse_other_name(name);
  const std::size_t index = choose("format", name, names());
  if (index == kFloatLayouts.size()) return exact();
  const FloatLayout& layout = kFloatLayouts.at(index);
  Format format(Kind::floating, std::string(layout.name), layout.fraction_bits);
  format.float_bits_ = layout.bits;
  format.least_exponent_ = layout.least_exponent;
  format.largest_ =
      times_power_of_two(times_power_of_two(2, layout.fraction_bits) - 1 - layout.codes_lost_at_top,
                         layout.greatest_exponent - layout.fraction_bits);
  return format;
}

Rational Format::round(const Rational& value) const {
  if (!rounds() || value == 0) return value;
  const long exponent =
      kind_ == Kind::fixed ? 0 : std::max(binary_exponent(value), least_exponent_);
  return to_multiple(value, exponent - fraction_bits_, Direction::nearest_even);
}

bool Format::overflows(const Rational& rounded) const {
  return kind_ == Kind::floating && abs(rounded) > largest_;
}

}  // namespace attest
