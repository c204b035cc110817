// Strict reading of JSON: numbers stay exact, no key is ignored, and an error names its path.
#pragma once

#include <functional>
#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "attest/numeric/errors.hpp"
#include "attest/numeric/rational.hpp"
#include "support/cancellation.hpp"

namespace attest {

inline constexpr std::size_t kMostJsonValues = 20'000'000;
inline constexpr std::size_t kDeepestJson = 200;
inline constexpr std::size_t kLongestJsonText = 100'000;
/// 1e9999 counts as 10,000 digits.
inline constexpr std::size_t kMostJsonDigits = 1'000'000'000;

/// Keys come out in lower case, and a number that is no 64-bit integer as a binary value
/// that spells it. Throws InputError on bad syntax, a repeated key, or a text past the limits
/// above.
nlohmann::json parse_exact_json(const std::string& text);

/// A value inside a document, which must outlive it. Each method throws InputError on a misfit.
class JsonField {
 public:
  explicit JsonField(const nlohmann::json& document) : root_(&document), value_(&document) {}
  JsonField(const nlohmann::json* root, const nlohmann::json* value) : root_(root), value_(value) {}

  [[noreturn]] void fail(std::string_view problem) const;

  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_list() const;
  /// Whether it is in quotes.
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_number() const;

  /// Requires an object with no other keys.
  void allow_keys(std::initializer_list<const char*> keys) const;
  /// For keys that are known, but belong with something that this object is not.
  void forbid_keys(std::initializer_list<const char*> keys, std::string_view owner) const;
  /// A null counts as missing.
  [[nodiscard]] std::optional<JsonField> find(const char* key) const;
  [[nodiscard]] JsonField operator[](const char* key) const;
  /// The one among these keys that is there.
  [[nodiscard]] std::string one_of(std::initializer_list<const char*> keys) const;

  [[nodiscard]] std::vector<JsonField> items() const;
  /// The items of a list that must look like `example`.
  [[nodiscard]] std::pair<JsonField, JsonField> two_items(std::string_view example) const;

  template <class Read>
  [[nodiscard]] auto each(const Read& read) const {
    std::vector<std::invoke_result_t<Read, JsonField>> values;
    for (const JsonField& item : items()) {
      mind_deadline();
      values.push_back(std::invoke(read, item));
    }
    return values;
  }

  /// A number gives its digits.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] Rational number() const;
  [[nodiscard]] long integer() const;
  [[nodiscard]] std::size_t whole() const;
  [[nodiscard]] std::vector<Rational> numbers() const { return each(&JsonField::number); }
  [[nodiscard]] std::vector<std::size_t> wholes() const { return each(&JsonField::whole); }
  /// The index of its text among the choices, in any letter case.
  [[nodiscard]] std::size_t choice(std::string_view what,
                                   const std::vector<std::string>& choices) const;

  /// Gives this field's path to an InputError that `action` throws.
  template <class Action>
  [[nodiscard]] auto blame(const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

 private:
  void require_object() const;

  const nlohmann::json* root_;
  const nlohmann::json* value_;
};

}  // namespace attest
