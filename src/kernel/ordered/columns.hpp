#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "kernel/vector_pool.hpp"

namespace attest::ordered {

/// Numbers words in order of arrival. Unlike a VectorPool, it finds one with a single load.
class WordPool {
 public:
  [[nodiscard]] Id size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return buckets_.size() * sizeof(Bucket); }

  Id intern(Id high, Id low) { return intern(std::uint64_t{high} << 32U | low); }
  Id intern(std::uint64_t word) {
    const Id known = bucket_of(word).id;
    return known != kNoId ? known : add(word);
  }

 private:
  struct Bucket {
    std::uint64_t word = 0;
    Id id = kNoId;
  };

  Bucket& bucket_of(std::uint64_t word) {
    std::size_t place = (word * kHashMultiplier) >> shift_;
    while (buckets_[place].word != word && buckets_[place].id != kNoId) {
      place = (place + 1) & (buckets_.size() - 1);
    }
    return buckets_[place];
  }

  [[gnu::noinline]] Id add(std::uint64_t word) {
    if (std::size_t{2} * size_ >= buckets_.size()) {
      --shift_;
      for (const Bucket& old : std::exchange(buckets_, std::vector<Bucket>(2 * buckets_.size()))) {
        if (old.id != kNoId) bucket_of(old.word) = old;
      }
    }
    bucket_of(word) = {word, size_};
    return size_++;
  }

  Id size_ = 0;
  unsigned shift_ = 56;
  std::vector<Bucket> buckets_ = std::vector<Bucket>(256);
};

/// What may differ from the last input: the tokens' rows from `first` on, and the blank's.
struct Change {
  std::size_t first = 0;
  bool at_blank = true;
};

/// An id for each row, with the blank's last.
struct Column {
  std::vector<Id> ids;
  Change change = {};

  void set(std::size_t row, Id id) {
    change.first = std::min(change.first, ids[row] != id ? row : change.first);
    ids[row] = id;
  }
  void set_blank(Id id) { change.at_blank |= std::exchange(ids.back(), id) != id; }
};

/// Some columns side by side. Rows get the same small key just if they agree in all of them.
class JoinedColumns {
 public:
  explicit JoinedColumns(const std::vector<const Column*>& columns)
      : first_(columns.at(0)), keys_{first_->ids} {
    for (const Column* column : std::span(columns).subspan(1)) others_.push_back({column, {}});
  }

  [[gnu::always_inline]] Id key(std::size_t row) {
    Id key = first_->ids[row];
    for (auto& [column, pairs] : others_) key = pairs.intern(key, column->ids[row]);
    return key;
  }

  /// All the keys. Call it once for each input, after the columns are set.
  const Column& update(std::size_t rows) { return others_.empty() ? *first_ : joined(rows); }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t bytes = 0;
    for (const auto& [column, pairs] : others_) bytes += pairs.bytes();
    return bytes;
  }

 private:
  struct Joined {
    const Column* column;
    WordPool pairs;
  };

  [[gnu::noinline]] const Column& joined(std::size_t rows) {
    Change change = first_->change;
    for (const auto& [column, pairs] : others_) {
      change.first = std::min(change.first, column->change.first);
      change.at_blank |= column->change.at_blank;
    }
    for (std::size_t row = change.first; row < rows; ++row) keys_.ids[row] = key(row);
    if (change.at_blank) keys_.ids.back() = key(keys_.ids.size() - 1);
    keys_.change = change;
    return keys_;
  }

  const Column* first_;
  std::vector<Joined> others_;
  Column keys_;
};

}  // namespace attest::ordered
