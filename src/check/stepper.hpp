#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/forward_pass.hpp"

namespace attest {

/// Runs a model of recurrences and windowed attention one token at a time, on the plain evaluator's
/// arithmetic. Any step may throw TooWide or Faulted.
class Stepper {
 public:
  /// All that the future depends on, as numbers for vectors: each recurrence's state, and the keys
  /// and values in each window, oldest first. It has a fixed size, with 0 for an empty place.
  using Memory = std::vector<std::uint32_t>;

  explicit Stepper(ForwardPass& pass);

  [[nodiscard]] const Memory& start() const { return start_; }
  /// Reads one token, and returns the output at its position.
  Values step(Memory& memory, Token token);

 private:
  /// Numbers what it is given from 1, by key.
  template <class Item>
  struct Catalogue {
    std::map<Values, std::uint32_t> numbers;
    std::vector<Item> items;

    std::uint32_t number_of(Values key, const Item& item) {
      const auto [found, is_new] = numbers.try_emplace(std::move(key), items.size() + 1);
      if (is_new) items.push_back(item);
      return found->second;
    }
  };
  struct LayerState {
    std::size_t offset = 0;  // in a Memory
    std::size_t size = 0;
    Catalogue<Values> states;
    Catalogue<std::vector<Projection>> past_rows;  // one projection for each head
    std::vector<Projection> blank;
  };

  [[nodiscard]] std::vector<Projection> project_heads(std::size_t layer,
                                                      const Values& stream) const;
  /// The output of the last of `rows`, which hold consecutive positions. With none, the blank's.
  Values attend(std::size_t layer, const std::vector<const std::vector<Projection>*>& rows,
                const Values& stream);

  ForwardPass* pass_;
  std::vector<LayerState> layers_;
  Memory start_;
};

}  // namespace attest
