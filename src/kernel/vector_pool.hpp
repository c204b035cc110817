#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace attest {

using Id = std::uint32_t;
inline constexpr Id kNoId = ~Id{0};
inline constexpr std::uint64_t kHashMultiplier = 0x9E3779B97F4A7C15;

/// Numbers vectors of one width in order of arrival. Equal bits get the same number.
template <class Entry>
class VectorPool {
 public:
  explicit VectorPool(std::size_t width) : width_(width), buckets_(16, kNoId) {}

  [[nodiscard]] Id size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const {
    return entries_.size() * sizeof(Entry) + buckets_.size() * sizeof(Id);
  }
  [[nodiscard]] std::span<const Entry> operator[](Id id) const {
    return {entries_.data() + id * width_, width_};
  }

  [[nodiscard]] Id find(const Entry* vector) const { return buckets_[bucket_of(vector)]; }

  Id intern(const Entry* vector) {
    Id& bucket = buckets_[bucket_of(vector)];
    if (bucket != kNoId) return bucket;
    bucket = size_;
    entries_.insert(entries_.end(), vector, vector + width_);
    if (std::size_t{4} * ++size_ > buckets_.size()) {
      buckets_.assign(2 * buckets_.size(), kNoId);
      for (Id id = 0; id < size_; ++id) buckets_[bucket_of((*this)[id].data())] = id;
    }
    return size_ - 1;
  }

 private:
  static constexpr std::size_t kWordsInEntry = sizeof(Entry) / 8;

  static std::uint64_t word(const Entry* vector, std::size_t index) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(static_cast<const void*>(vector)) + index * 8, 8);
    return bits;
  }

  [[nodiscard]] std::size_t bucket_of(const Entry* vector) const {
    const std::size_t words = width_ * kWordsInEntry;
    std::uint64_t hash = 0;
    for (std::size_t k = 0; k < words; ++k) {
      const std::uint64_t mixed = hash ^ word(vector, k);
      hash = (mixed ^ (mixed >> 32U)) * kHashMultiplier;
    }
    for (std::size_t bucket = hash >> 36U;; ++bucket) {
      bucket &= buckets_.size() - 1;
      if (buckets_[bucket] == kNoId) return bucket;
      const Entry* held = entries_.data() + buckets_[bucket] * width_;
      std::size_t same = 0;
      while (same < words && word(held, same) == word(vector, same)) ++same;
      if (same == words) return bucket;
    }
  }

  std::size_t width_;
  Id size_ = 0;
  std::vector<Entry> entries_;
  std::vector<Id> buckets_;
};

}  // namespace attest
