// The keys of a result, which a single report and a table's row share.
#pragma once

#include "attest/precision/tune.hpp"
#include "report/arithmetic_report.hpp"
#include "report/json_parts.hpp"

namespace attest {

inline constexpr std::size_t kMostTokensListed = 1000;

Json enclosure_json(const Enclosure& value);
Json arith_json(const Arith& arith, bool rounds = true);
/// What a result adds to its figures.
Json remarks_json(const Subject& subject, const FormatInUse& used);
Json format_json(const Format& format, std::optional<long> integer_bits);
Json construction_json(const Construction& construction);
Json check_fields(const Construction& construction, const CheckResult& result);
Json threshold_json(const std::optional<Threshold>& threshold);
Json tuned_threshold_json(const TunedResult& result);
Json precision_fields(const Construction& construction, const PrecisionResult& result);
/// Whether Coq also proved a tuned p least. `limit` says why not.
void add_minimum(const std::string& limit, Json& json);

}  // namespace attest
