#include "constructions/key_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <filesystem>

#include "attest/numeric/errors.hpp"
#include "constructions/title.hpp"
#include "run/job_size.hpp"
#include "run/multiset_order.hpp"
#include "run/scan.hpp"
#include "run/time_limit.hpp"
#include "support/spelling.hpp"
#include "typed/matrix_file.hpp"

namespace attest {
namespace {

constexpr std::size_t kWidestKeys = 16384;
constexpr std::size_t kMostKeyEntries = std::size_t{1} << 22U;

/// A subset is wrong if it has no query, or leaks more than `most`.
class LeakCursor final : public Cursor {
 public:
  LeakCursor(const SignKeys& keys, const KeyDemand& demand, const QueryRule& rule,
             std::optional<Rational> most)
      : demand_(&demand),
        rule_(&rule),
        most_(std::move(most)),
        order_(subset_order(keys.length(), demand.subset_size)) {}

  void seek(std::uint64_t rank) override {
    rank_ = rank;
    if (demand_->listed.empty()) order_.seek(rank);
  }

  void advance() override {
    ++rank_;
    if (demand_->listed.empty()) order_.advance();
  }

  Outcome visit(Tally& tally) override {
    const std::optional<Rational> leak = rule_->leak(subset());
    if (!leak || (most_ && *leak > *most_)) return Outcome::wrong;
    tally.note_error(Enclosure(*leak));
    return Outcome::right;
  }

  [[nodiscard]] std::optional<Runs> input() const override { return as_runs(subset()); }

 private:
  [[nodiscard]] Subset subset() const {
    return demand_->listed.empty() ? as_subset(order_.runs()) : demand_->listed[rank_];
  }

  const KeyDemand* demand_;
  const QueryRule* rule_;
  std::optional<Rational> most_;
  MultisetOrder order_;
  std::uint64_t rank_ = 0;
};

double steps_per_leak(std::size_t length, const KeyDemand& demand) {
  const auto size = static_cast<double>(demand.subset_size);
  return 100 * size * (static_cast<double>(length) + size * size);
}

void require_measurable_leak(std::size_t length, const KeyDemand& demand, const Options& options) {
  const double log10_cases = demand.listed.empty() ? log10_binomial(length, demand.subset_size)
                                                   : std::log10(demand.listed.size());
  const double log10_steps = log10_cases + std::log10(steps_per_leak(length, demand));
  if (is_too_large(log10_steps, options)) {
    throw LimitError(refusal("measuring the keys' leak", describe_size(log10_cases) + " subsets",
                             log10_steps, "Use a smaller N or q", options));
  }
}

/// The largest leak, or the first subset that is wrong.
std::variant<Rational, Subset> measure_leak(const SignKeys& keys, const KeyDemand& demand,
                                            const QueryRule& rule,
                                            const std::optional<Rational>& most,
                                            const Options& options) {
  const Scan scan{
      demand.listed.empty()
          ? subset_order(keys.length(), demand.subset_size).size().convert_to<std::uint64_t>()
          : demand.listed.size(),
      steps_per_leak(keys.length(), demand), StopAt::wrong,
      [&] { return std::make_unique<LeakCursor>(keys, demand, rule, most); }};
  const ScanResult scanned = run_scan(scan, options);
  if (scanned.timed_out) throw DeadlinePassed();
  if (const auto rank = scanned.tally.first_wrong) return spell_out(scan.input_at(*rank).value());
  return scanned.tally.worst_error->lower();
}

bool asks_for(const Arguments& arguments, std::string_view kind) {
  return lower_case(arguments.text("keys")) == kind;
}

std::string skipped_of(const Arguments& arguments, const std::optional<KeyFile>& file) {
  if (!file || file->skipped.empty()) return "";
  return file->skipped + " of " + arguments.text("keys");
}

SignKeys keys_of_known_width(const Arguments& arguments, std::size_t length,
                             const std::optional<KeyFile>& from_file) {
  if (from_file) {
    const SignKeys& keys = from_file->keys;
    if (keys.length() != length || keys.width() != arguments.whole_or("m", keys.width())) {
      throw InputError(
          fmt::format("{0} holds {1} keys of width {2}{3}; give N={1} and m={2}, or another file",
                      arguments.text("keys"), keys.length(), keys.width(),
                      from_file->skipped.empty() ? "" : ", besides " + from_file->skipped));
    }
    return keys;
  }
  const std::size_t width = arguments.whole_or("m", std::bit_ceil(std::max(length, 2UL)) - 1);
  if (length * width > kMostKeyEntries) {
    throw InputError(fmt::format("N·m is past the limit of {}; lower one", kMostKeyEntries));
  }
  if (asks_for(arguments, "hadamard")) return SignKeys::hadamard(length, width);
  return SignKeys::random(length, width, arguments.whole_or("seed", 1));
}

}  // namespace

NamedValues ChosenKeys::facts(NamedValues others) const {
  others.emplace_back("leak", leak.str());
  if (!skipped.empty()) others.emplace_back(kSkippedFact, skipped);
  return others;
}

std::vector<Parameter> key_parameters() {
  using Kind = Parameter::Kind;
  return {{"keys", Kind::text, "random", "random, hadamard, or a file with one key of ±1 a row"},
          {"m", Kind::whole, "",
           "key width; for random keys, the first of 8, 16, … with leak ≤ 1/2", 1, kWidestKeys},
          {"seed", Kind::whole, "", "for random keys; 1 by default", 0, ~std::size_t{0}}};
}

bool names_key_file(const NamedValues& parameters) {
  return std::ranges::any_of(parameters, [](const auto& given) {
    return given.first == "keys" && lower_case(given.second) != "random" &&
           lower_case(given.second) != "hadamard";
  });
}

std::optional<KeyFile> keys_from_file(const Arguments& arguments) {
  if (!names_key_file(arguments.values())) return {};
  std::error_code unreadable;
  if (!std::filesystem::exists(arguments.text("keys"), unreadable)) {
    throw InputError(fmt::format("there is no file '{}'; give keys=random, keys=hadamard or a file",
                                 arguments.text("keys")));
  }
  const Watch watch(at_once(arguments.options()));
  MatrixFile file = read_matrix_file(arguments.text("keys"),
                                     {.holds_signs = true, .most_cells = kMostKeyEntries});
  return KeyFile{SignKeys::from_rows(file.rows), std::move(file.skipped)};
}

std::vector<std::size_t> widths_to_try(const Arguments& arguments, std::size_t length) {
  const bool hadamard = asks_for(arguments, "hadamard");
  std::vector<std::size_t> widths;
  for (std::size_t power = hadamard ? std::bit_ceil(std::max(length, 2UL)) : 8;
       power <= kWidestKeys && length * power <= kMostKeyEntries; power *= 2) {
    widths.push_back(hadamard ? power - 1 : power);
  }
  return widths;
}

ChosenKeys choose_keys(const Arguments& arguments, std::size_t length,
                       const std::optional<KeyFile>& from_file, const KeyDemand& demand,
                       QueryRule (*rule_for)(const SignKeys&)) {
  const Watch watch(at_once(arguments.options()));
  const Options& options = arguments.options();
  if (!asks_for(arguments, "random") || arguments.has("m")) {
    SignKeys keys = keys_of_known_width(arguments, length, from_file);
    require_measurable_leak(length, demand, options);
    QueryRule rule = rule_for(keys);
    const auto leak = measure_leak(keys, demand, rule, {}, options);
    if (const auto* subset = std::get_if<Subset>(&leak)) {
      throw DependentKeys(fmt::format(
          "the keys of the subset {{{}}} are linearly dependent, so it has no query; use other or "
          "wider keys",
          fmt::join(*subset, ",")));
    }
    return {std::move(keys), std::move(rule), std::get<Rational>(leak),
            skipped_of(arguments, from_file)};
  }
  require_measurable_leak(length, demand, options);
  for (const std::size_t width : widths_to_try(arguments, length)) {
    SignKeys keys = SignKeys::random(length, width, arguments.whole_or("seed", 1));
    QueryRule rule = rule_for(keys);
    const auto leak = measure_leak(keys, demand, rule, Rational(1, 2), options);
    if (const auto* found = std::get_if<Rational>(&leak))
      return {std::move(keys), std::move(rule), *found};
  }
  throw LimitError("no random keys within the limit on width leak at most 1/2; use keys=hadamard");
}

}  // namespace attest
