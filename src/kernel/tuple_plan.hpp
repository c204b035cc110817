#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace attest {

/// The tuples of rows that each row reads, in stages: stage k adds those whose last token is the
/// k-th, and stage 0 holds the tuple of blanks. Changing the end of an input leaves the early
/// stages as they were. The blank is row number `tokens`.
class TuplePlan {
 public:
  using Member = std::uint32_t;
  using Filter = std::function<bool(std::size_t row, const std::vector<std::size_t>& tuple)>;

  TuplePlan(std::size_t tokens, bool has_blank, std::size_t arity, const Filter& keep);

  /// Tuples are numbered. A stage runs from its start to the start of the next.
  [[nodiscard]] const std::uint32_t* stage_starts(std::size_t row) const {
    return &starts_[row * (stages_ + 1)];
  }
  [[nodiscard]] const Member* tuple(std::size_t number) const {
    return members_.data() + number * arity_;
  }
  [[nodiscard]] std::size_t size() const { return starts_.back(); }

 private:
  std::size_t arity_;
  std::size_t stages_;
  std::vector<Member> members_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace attest
