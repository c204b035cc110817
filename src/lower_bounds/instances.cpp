#include "lower_bounds/instances.hpp"

#include <fmt/format.h>

#include <cmath>

#include "attest/numeric/errors.hpp"
#include "run/job_size.hpp"
#include "run/scan.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

constexpr std::size_t kLongestGadget = 1'000'000;

class InstanceCursor final : public Cursor {
 public:
  explicit InstanceCursor(const Instances& instances) : instances_(&instances) {}

  void seek(std::uint64_t rank) override { rank_ = rank; }
  void advance() override { ++rank_; }
  Outcome visit(Tally& /*tally*/) override {
    return instances_->holds(rank_) ? Outcome::right : Outcome::wrong;
  }

 private:
  const Instances* instances_;
  std::uint64_t rank_ = 0;
};

}  // namespace

BoundResult check_instances(const Instances& instances, const Options& options) {
  BoundResult result;
  result.instances = instances.count;
  const auto& [base, exponent] = instances.count;
  if (base == 0) throw InputError("there is no instance of this size; use a larger one");
  const double log10_steps =
      log10_of(base) * static_cast<double>(exponent) + std::log10(instances.steps_each);
  if (is_too_large(log10_steps, options)) {
    result.limit = refusal("the check", instances.count.str() + " instances", log10_steps,
                           "Use smaller sizes", options);
    return result;
  }
  const Scan scan{pow(base, static_cast<unsigned>(exponent)).convert_to<std::uint64_t>(),
                  instances.steps_each, StopAt::wrong,
                  [&] { return std::make_unique<InstanceCursor>(instances); }};
  const Tally tally = run_scan(scan, options).tally;
  if (tally.first_wrong) {
    result.verdict = Verdict::refuted;
    result.failure = instances.describe(*tally.first_wrong);
  } else if (tally.visited == scan.cases) {
    result.verdict = Verdict::certified;
  } else {
    result.limit = kTimeLimitMessage;
  }
  return result;
}

Instances all_pairs(std::size_t bits, double steps_each, std::function<bool(Bits, Bits)> holds) {
  const auto split = [bits](std::uint64_t rank) {
    return std::pair{Bits{rank >> bits}, Bits{rank & ((std::uint64_t{1} << bits) - 1)}};
  };
  const auto spell = [bits](Bits given) {
    std::string digits;
    for (std::size_t k = 1; k <= bits; ++k) digits += given[k] ? '1' : '0';
    return digits;
  };
  return {{4, bits},
          steps_each,
          [split, holds = std::move(holds)](std::uint64_t rank) {
            return std::apply(holds, split(rank));
          },
          [=](std::uint64_t rank) {
            return fmt::format("a={} b={}", spell(split(rank).first), spell(split(rank).second));
          }};
}

GadgetSize::GadgetSize(const Arguments& arguments)
    : length(arguments.whole_or("N", 2 * arguments.whole_or("n", 4) + 1)), bits((length - 1) / 2) {
  if (arguments.whole_or("n", bits) != bits) {
    throw InputError(fmt::format("N={} goes with n={}; give only one of them", length, bits));
  }
}

std::vector<Parameter> GadgetSize::parameters() {
  return {{"N", Parameter::Kind::whole, "", "input length; 2n + 1 by default", 3, kLongestGadget},
          {"n", Parameter::Kind::whole, "", "bits for each party; 4, or ⌊(N − 1)/2⌋", 1,
           kLongestGadget / 2}};
}

NamedValues GadgetSize::values() const {
  return {{"N", std::to_string(length)}, {"n", std::to_string(bits)}};
}

std::size_t bits_to_tell_apart(const Integer& count) { return count <= 1 ? 0 : msb(count - 1) + 1; }

}  // namespace attest
