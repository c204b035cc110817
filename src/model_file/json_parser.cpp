// nlohmann's own tree would turn 0.1 into a double, and keep only the last of two equal keys.
#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <nlohmann/json.hpp>

#include "model_file/json_field.hpp"

namespace attest {
namespace {

/// At least the digits of the rational that this text spells, if it spells one.
std::size_t digits_spelt_by(std::string_view text) {
  constexpr std::size_t kMostForExponent = 10'000;
  std::size_t digits = text.size();
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] != 'e' && text[at] != 'E') continue;
    const std::size_t first = at + (text[at + 1] == '-' || text[at + 1] == '+' ? 2 : 1);
    std::size_t exponent = 0;
    std::from_chars(text.data() + first, text.data() + text.size(), exponent);
    digits += std::min(exponent, kMostForExponent);
  }
  return digits;
}

class ExactTree final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit ExactTree(nlohmann::json& root) : next_(&root) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool number_float(number_float_t /*rounded*/, const string_t& spelling) override {
    string_t text = spelling;
    // The lexer writes the locale's decimal mark.
    const std::size_t mark = text.find_first_not_of("0123456789+-eE");
    if (mark != string_t::npos) text[mark] = '.';
    measure(text);
    return add(nlohmann::json::binary(std::vector<std::uint8_t>(text.begin(), text.end())));
  }

  bool string(string_t& text) override {
    measure(text);
    return add(std::move(text));
  }

  bool key(string_t& name) override {
    measure(name);
    boost::to_lower(name, std::locale::classic());
    const auto [entry, is_new] = open_.back()->emplace(name, nullptr);
    next_ = &*entry;
    if (!is_new) repeated_ = next_;
    return is_new;
  }

  bool start_object(std::size_t /*size*/) override { return open(nlohmann::json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(nlohmann::json::array()); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& token,
                   const nlohmann::json::exception& error) override {
    constexpr int kNumberOverflow = 406;
    if (error.id == kNumberOverflow) {
      throw InputError(
          fmt::format("the number {:.20}… is too large for JSON; put it in double quotes", token));
    }
    std::string_view cause = error.what();
    cause = cause.substr(cause.find("] ") + 2);
    throw InputError(fmt::format("{}; a model file is JSON, saved as UTF-8",
                                 cause.substr(0, cause.find("; last read"))));
  }

  [[nodiscard]] const nlohmann::json* repeated() const { return repeated_; }

 private:
  void measure(const string_t& text) {
    if (text.size() > kLongestJsonText) {
      throw InputError(fmt::format("a number or a name is past the limit of {} bytes; shorten it",
                                   kLongestJsonText));
    }
    if ((digits_ += digits_spelt_by(text)) > kMostJsonDigits) {
      throw InputError(fmt::format("its numbers are past the limit of {} digits in all; use fewer",
                                   kMostJsonDigits));
    }
  }

  bool add(nlohmann::json value) {
    mind_deadline();
    if (++values_ > kMostJsonValues) {
      throw InputError(
          fmt::format("it is past the limit of {} values; use smaller sizes", kMostJsonValues));
    }
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(nlohmann::json container) {
    if (open_.size() == kDeepestJson) {
      throw InputError(fmt::format(
          "it is nested past the limit of {} levels; move inner parts to \"definitions\"",
          kDeepestJson));
    }
    add(std::move(container));
    open_.push_back(next_);
    return true;
  }

  nlohmann::json* next_;
  std::vector<nlohmann::json*> open_;
  const nlohmann::json* repeated_ = nullptr;
  std::size_t values_ = 0;
  std::size_t digits_ = 0;
};

}  // namespace

nlohmann::json parse_exact_json(const std::string& text) {
  if (text.find('\0') != std::string::npos) {  // the lexer would take it for the end
    throw InputError("it holds a zero byte; a model file is JSON, saved as UTF-8");
  }
  nlohmann::json document;
  ExactTree tree(document);
  if (!nlohmann::json::sax_parse(text, &tree, nlohmann::json::input_format_t::json,
                                 /*strict=*/true, /*ignore_comments=*/true)) {
    JsonField(&document, tree.repeated()).fail("the key is there twice; keep one");
  }
  return document;
}

}  // namespace attest
