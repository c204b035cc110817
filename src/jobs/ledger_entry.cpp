#include "jobs/ledger_entry.hpp"

#include <fmt/format.h>

#include "constructions/parts.hpp"
#include "constructions/title.hpp"
#include "model_file/document.hpp"
#include "run/checkpoint.hpp"
#include "support/checksum.hpp"
#include "typed/input_text.hpp"

namespace attest {
namespace {

/// A unit's queries are too many to list, so the first stands for the rule that makes them.
std::string numbers_of(const Subject& subject) {
  const auto* unit = std::get_if<AveragingUnit>(&subject);
  if (unit == nullptr) return document_text({subject});
  return fmt::format("{} {} {}", write_data(unit->keys), unit->tolerance.str(),
                     write_data({unit->query(consecutive(1, unit->subset_size))}));
}

}  // namespace

Options under_ledger(Options options, Ledger* ledger, const Construction& construction) {
  if (ledger == nullptr) return options;
  const std::string subject = fmt::format("{} ({})", in_ascii(title_of(construction)),
                                          checksum_of(numbers_of(construction.subject)));
  options.ledger = std::make_shared<const LedgerEntry>(LedgerEntry{ledger, subject});
  return options;
}

}  // namespace attest
