// Seeded models for testing shortcuts against plain enumeration.
#pragma once

#include "helpers/test.hpp"
#include "model/arithmetic/arithmetic.hpp"
#include "run/scan.hpp"

namespace attest::test {

/// Random models meet true ties between irrationals, which no precision would settle.
inline constexpr long kTestWorkingBits = 1024;

/// Sanitizers make a case ten times as slow, so under them a test takes a fifth of its seeds.
inline constexpr bool kTakesAllSeeds = std::string_view(ATTEST_SANITIZE).empty();

/// That a test's seeds gave it enough of each kind of case. It is a claim about all of them.
// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): Catch reports the caller's line
#define CHECK_SEEDS_REACH(enough) CHECK((!attest::test::kTakesAllSeeds || (enough)))

/// The `usual` count of seeds, or under scripts/soak one for every `cost` that it asks for.
std::vector<std::uint64_t> soak_seeds(std::size_t usual, std::size_t cost);

Format random_format(Random& random);
Arithmetic random_arithmetic(Random& random);
/// In any arithmetic that rounds in a fixed order.
Format random_ordered_format(Random& random);
Format format_in(const char* arith, std::string_view name);
Format format_in(const char* arith, long fraction_bits);

/// A tiny claim has few enough inputs for Coq, and makes corner cases common. A large one has
/// enough for the lanes to start, and for the kernel to build on its memos.
enum class Size { tiny, large };

/// Any model: several layers, masks, high orders, graph heads, recurrences, faulting MLPs. The task
/// is 0 everywhere. With `symmetric`, it uses nothing that depends on the order of tokens.
Claim random_claim(Random& random, bool symmetric, Size size = Size::tiny);

/// One head with value 1 on tokens, a threshold and an Exists task. About half are right. With
/// `positional`, it may also have masks, an age bias, or a task that reads positions.
Claim random_matcher(Random& random, std::size_t order, bool positional, Size size = Size::tiny);

/// Makes the task whatever the model outputs, but for about one input in `odds` if that is not 0.
void fit_task_to_model(Claim& claim, const Arithmetic& arithmetic, Random& random,
                       std::size_t odds);

/// The same, as an automaton that is the tree of all inputs. No row may look ahead.
void fit_automaton_to_model(Claim& claim, const Arithmetic& arithmetic, Random& random,
                            std::size_t odds);

/// What the rows of a model may see.
enum class Sight { anything, all_alike, windows };

/// Layers and heads of every kind, against a task that is 0 everywhere.
Claim random_layered_claim(Random& random, Sight sight);

/// Whether each of the first lies within its counterpart.
inline bool are_inside(const Values& inner, const Values& outer) {
  return std::ranges::equal(inner, outer, [](const Enclosure& x, const Enclosure& range) {
    return range.contains(x.lower()) && range.contains(x.upper());
  });
}

std::vector<Input> all_inputs(const Claim& claim);

/// What the plain evaluator says of every input, with no shortcut.
struct Truth {
  std::size_t inputs = 0;
  std::size_t failures = 0;
  std::size_t open = 0;
  bool asked = false;
  Input first_failure;
  long integer_bits = 0;
};

Truth plain_enumeration(const Claim& claim, const Arithmetic& arithmetic);

/// Checks a method's whole result against the truth, and returns who decided its cases.
Workload expect_agreement(const Claim& claim, const Arithmetic& arithmetic, const Truth& truth,
                          const Options& options);

}  // namespace attest::test
