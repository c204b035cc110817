#include "model_file/json_field.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "numeric/rational_math.hpp"
#include "support/spelling.hpp"

namespace attest {
namespace {

/// Searching only after a mistake spares every field from carrying its path.
std::optional<std::string> path_between(const nlohmann::json& from, const nlohmann::json* to) {
  if (&from == to) return "";
  if (!from.is_structured()) return {};
  for (const auto& child : from.items()) {
    if (const auto rest = path_between(child.value(), to)) {
      return (from.is_array() ? "[" + child.key() + "]" : "." + child.key()) + *rest;
    }
  }
  return {};
}

}  // namespace

void JsonField::fail(std::string_view problem) const {
  std::string path = path_between(*root_, value_).value();
  if (path.starts_with('.')) path.erase(0, 1);
  throw InputError(fmt::format("{}{}{}", path, path.empty() ? "" : ": ", problem));
}

bool JsonField::is_null() const { return value_->is_null(); }
bool JsonField::is_list() const { return value_->is_array(); }
bool JsonField::is_text() const { return value_->is_string(); }
bool JsonField::is_number() const { return value_->is_number() || value_->is_binary(); }

void JsonField::require_object() const {
  if (!value_->is_object()) fail("it is no object; write it as {\"key\": …}");
}

void JsonField::allow_keys(std::initializer_list<const char*> keys) const {
  if (!value_->is_object())
    fail(fmt::format(R"(it is no object; write it as {{"{}": …}})", *keys.begin()));
  for (const auto& entry : value_->items()) {
    if (std::ranges::find(keys, entry.key()) != keys.end()) continue;
    fail(unknown_word("key", entry.key(), {keys.begin(), keys.end()}));
  }
}

void JsonField::forbid_keys(std::initializer_list<const char*> keys, std::string_view owner) const {
  for (const char* key : keys) {
    if (value_->contains(key)) fail(fmt::format("\"{}\" is only for {}; remove it", key, owner));
  }
}

std::optional<JsonField> JsonField::find(const char* key) const {
  require_object();
  const auto found = value_->find(key);
  if (found == value_->end() || found->is_null()) return {};
  return JsonField(root_, &*found);
}

JsonField JsonField::operator[](const char* key) const {
  if (const auto found = find(key)) return *found;
  fail(fmt::format("\"{}\" is {}", key,
                   value_->contains(key) ? "null; give it a value" : "missing; add it"));
}

std::string JsonField::one_of(std::initializer_list<const char*> keys) const {
  const auto is_there = [&](const char* key) { return find(key).has_value(); };
  if (std::ranges::count_if(keys, is_there) != 1) {
    fail(fmt::format("give it exactly one of \"{}\"",
                     fmt::join(keys.begin(), keys.end(), "\", \"")));
  }
  return *std::ranges::find_if(keys, is_there);
}

std::vector<JsonField> JsonField::items() const {
  if (!is_list()) fail("it is no list; write it as […]");
  mind_deadline();
  std::vector<JsonField> fields;
  fields.reserve(value_->size());
  for (const nlohmann::json& item : *value_) fields.emplace_back(root_, &item);
  return fields;
}

std::pair<JsonField, JsonField> JsonField::two_items(std::string_view example) const {
  if (!is_list() || value_->size() != 2)
    fail(fmt::format("it is no pair; write it as {}", example));
  return {{root_, &value_->front()}, {root_, &value_->back()}};
}

std::string JsonField::text() const {
  if (value_->is_number()) return value_->dump();
  if (value_->is_binary()) return {value_->get_binary().begin(), value_->get_binary().end()};
  if (!is_text()) fail("it is no string; give one word, in double quotes");
  return value_->get<std::string>();
}

bool JsonField::flag() const {
  if (!value_->is_boolean())
    fail(is_text() ? "write true or false, without quotes" : "write true or false");
  return value_->get<bool>();
}

Rational JsonField::number() const {
  if (value_->is_number_unsigned()) return value_->get<std::uint64_t>();
  if (value_->is_number_integer()) return value_->get<std::int64_t>();
  if (!is_text() && !is_number()) fail("it is no number; write it like 3, 0.1 or \"1/10\"");
  return blame([&] { return parse_rational(text()); });
}

long JsonField::integer() const {
  const Rational value = number();
  if (!is_integer(value)) fail("it is no integer; give one");
  if (abs(value) > std::numeric_limits<long>::max()) fail("it is past 2^63; give a smaller one");
  return numerator(value).convert_to<long>();
}

std::size_t JsonField::whole() const {
  const long value = integer();
  if (value < 0) fail("it is negative; give a whole number");
  return static_cast<std::size_t>(value);
}

std::size_t JsonField::choice(std::string_view what,
                              const std::vector<std::string>& choices) const {
  const std::string word = text();
  return blame([&] { return choose(what, word, choices); });
}

}  // namespace attest
