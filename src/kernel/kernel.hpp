// The fast evaluator. It holds a FastModel's outputs against the task, so what it calls right or
// wrong is so, and it leaves the rest open.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernel/fast_model.hpp"
#include "kernel/fast_task.hpp"

namespace attest {

class Kernel {
 public:
  static bool suits(const Evaluator& evaluator);

  /// The evaluator must have a first pass. Without `weighted`, every run must be one token.
  Kernel(Evaluator& evaluator, std::size_t most_runs, bool weighted);
  Kernel(const Kernel&) = delete;
  Kernel(Kernel&&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  Kernel& operator=(Kernel&&) = delete;
  ~Kernel() = default;

  /// Open too if a stored number may need more integer bits than are allowed so far.
  Outcome judge(const Runs& input);
  /// The same for a Generate. The prompt and all but the last step must fit in `most_runs`.
  Outcome decode(const Runs& prompt, const Script& script);
  /// From now on, margin() is that of the last input, unless it was left open.
  void measure_margins() { measures_ = true; }
  [[nodiscard]] const std::optional<FastInterval>& margin() const { return margin_; }
  /// Whether the task wanted anything of the last input.
  [[nodiscard]] bool was_asked() const;
  void allow_integer_bits(long bits);

 private:
  void forget_everything();
  void load(const Runs& input);
  /// False if the input is left open.
  bool run(const Runs& input);
  [[nodiscard]] std::span<const FastInterval> output_of(std::size_t row) const;
  [[nodiscard]] bool outputs_are_exact() const;
  [[nodiscard]] Outcome judge_outputs() const;
  void measure_outputs();

  ForwardPass* pass_;
  long integer_bits_;
  Frame frame_;
  const Oracle* oracle_;
  bool looks_only_back_;
  std::optional<FastTask> task_;  // none for a Generate
  std::optional<FastInterval> tolerance_;
  bool measures_ = false;
  std::optional<FastInterval> margin_;
  Runs sequence_;
  const Streams* outputs_ = nullptr;
  std::unique_ptr<FastModel> model_;
  bool last_run_finished_ = false;
  unsigned runs_since_weighing_ = 0;
};

}  // namespace attest
