#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "model/validate.hpp"
#include "model_file/document.hpp"
#include "model_file/expression_reader.hpp"
#include "numeric/rational_math.hpp"
#include "run/job_size.hpp"
#include "run/time_limit.hpp"
#include "support/spelling.hpp"

namespace attest {
namespace {

bool is_operator(const JsonField& field) {
  return field.is_text() && !field.text().starts_with('$') && !try_parse_rational(field.text());
}

std::vector<Wanted> read_wanted(const JsonField& field) {
  return field.each([](const JsonField& entry) -> Wanted {
    if (entry.is_null()) return {};
    return entry.is_list() ? entry.numbers() : Output{entry.number()};
  });
}

/// With names such as "0" and "1", a token in quotes would be taken for another.
std::vector<Token> read_token_numbers(const JsonField& field) {
  return field.each([](const JsonField& token) {
    if (token.is_text())
      token.fail("a token is its number from 1 here; write that, without quotes");
    return token.whole();
  });
}

class ClaimReader {
 public:
  explicit ClaimReader(const JsonField& document) : expressions_(document.find("definitions")) {}

  Claim claim(const JsonField& document) {
    Model read_model = model(document["model"]);
    Claim read{std::move(read_model), task(document["task"])};
    validate(read);
    expressions_.require_values();
    if (const auto rows = document["task"].find("table")) read.task.rule = table(read, *rows);
    return read;
  }

 private:
  Vector constants(const JsonField& field) {
    return field.each([&](const JsonField& entry) { return expressions_.constant(entry); });
  }

  Vector expressions(const JsonField& field) {
    if (const auto parts = field.items(); !parts.empty() && is_operator(parts[0])) {
      field.fail(
          fmt::format("'{}' is no number, and this is a list of expressions; write a number, or if "
                      "it is an operator, wrap the list in another [ ]",
                      parts[0].text()));
    }
    return field.each([&](const JsonField& entry) { return expressions_.expression(entry); });
  }

  Matrix matrix(const JsonField& field) {
    return field.each([&](const JsonField& row) { return constants(row); });
  }

  Affine affine(const JsonField& field) {
    field.allow_keys({"weights", "bias"});
    Affine read{matrix(field["weights"])};
    if (const auto bias = field.find("bias")) read.bias = constants(*bias);
    return read;
  }

  std::vector<Affine> affines(const JsonField& field) {
    return field.each([&](const JsonField& entry) { return affine(entry); });
  }

  Head head(const JsonField& field) {
    field.allow_keys({"query", "keys", "values", "scale", "mask", "window", "age_bias", "kappa"});
    Head read;
    read.query = affine(field["query"]);
    read.keys = affines(field["keys"]);
    read.values = affines(field["values"]);
    if (const auto scale = field.find("scale")) read.scale = expressions_.constant(*scale);
    if (const auto mask = field.find("mask")) {
      if (field.find("window")) mask->fail("a window is a mask too; keep one of the two");
      if (mask->choice("mask", {"all", "causal"}) == 1) read.mask = Mask::causal();
    }
    if (const auto window = field.find("window")) read.mask = Mask::window(window->whole());
    if (const auto biases = field.find("age_bias")) {
      for (const JsonField& entry : biases->items()) {
        const auto [age, bias] = entry.two_items("[age, bias]");
        if (!read.age_bias.emplace(age.integer(), expressions_.constant(bias)).second) {
          age.fail("this age is listed twice; list it once");
        }
      }
    }
    if (const auto kappa = field.find("kappa")) read.kappa = expressions_.expression(*kappa);
    return read;
  }

  Layer layer(const JsonField& field) {
    Layer read;
    field.allow_keys({"heads", "residual", "steps", "initial", "blank", "mlp"});
    if (!field.find("heads") && !field.find("steps")) {
      field.fail(R"(give it "heads" or "steps"; an MLP alone takes "heads": [], "residual": true)");
    }
    if (field.one_of({"heads", "steps"}) == "heads") {
      field.forbid_keys({"initial", "blank"}, R"(a layer with "steps")");
      Attention attention{field["heads"].each([&](const JsonField& entry) { return head(entry); })};
      if (const auto residual = field.find("residual")) attention.residual = residual->flag();
      read.mixer = std::move(attention);
    } else {
      field.forbid_keys({"residual"}, R"(a layer with "heads")");
      Recurrence recurrence;
      recurrence.steps = affines(field["steps"]);
      recurrence.initial = constants(field["initial"]);
      if (const auto blank = field.find("blank")) recurrence.blank = constants(*blank);
      read.mixer = std::move(recurrence);
    }
    if (const auto mlp = field.find("mlp")) read.mlp = expressions(*mlp);
    return read;
  }

  Model model(const JsonField& field) {
    field.allow_keys({"embedding", "layers", "readout", "token_names", "class_names"});
    const JsonField embedding = field["embedding"];
    embedding.allow_keys({"table", "blank"});
    Model read;
    read.embedding.table =
        embedding["table"].each([&](const JsonField& tokens) { return matrix(tokens); });
    if (const auto blank = embedding.find("blank")) read.embedding.blank = constants(*blank);
    read.layers = field["layers"].each([&](const JsonField& entry) { return layer(entry); });
    if (const auto readout = field.find("readout")) {
      read.readout = static_cast<Readout>(readout->choice("readout", {"value", "argmax"}));
    }
    if (const auto names = field.find("token_names"))
      read.token_names = names->each(&JsonField::text);
    if (const auto names = field.find("class_names"))
      read.class_names = names->each(&JsonField::text);
    return read;
  }

  Promise promise(const JsonField& field) {
    field.allow_keys({"allowed", "symmetric_graph", "condition"});
    Promise read;
    if (const auto allowed = field.find("allowed"))
      read.allowed = allowed->each(read_token_numbers);
    if (const auto graph = field.find("symmetric_graph")) read.symmetric_graph = graph->flag();
    if (const auto test = field.find("condition")) read.condition = expressions_.expression(*test);
    return read;
  }

  /// A table's rows are left for table(), which needs the rest to be valid.
  decltype(Task::rule) rule(const std::string& form, const JsonField& field) {
    if (form == "table") return Table();
    if (form == "exists") {
      field.allow_keys({"arity", "conditions"});
      const std::size_t arity = field["arity"].whole();
      return Exists{arity, expressions(field["conditions"])};
    }
    if (form == "formula") {
      field.allow_keys({"output", "when"});
      Formula formula{expressions(field["output"])};
      if (const auto when = field.find("when")) formula.when = expressions_.expression(*when);
      return formula;
    }
    field.allow_keys({"next", "outputs"});
    Automaton automaton;
    automaton.next = field["next"].each(&JsonField::wholes);
    automaton.outputs = read_wanted(field["outputs"]);
    return automaton;
  }

  Task task(const JsonField& field) {
    field.allow_keys({"length", "exists", "formula", "table", "automaton", "positions", "promise"});
    Task read;
    const JsonField length = field["length"];
    if (!length.is_text() || lower_case(length.text()) != "all") read.length = length.whole();
    const std::string form = field.one_of({"exists", "formula", "table", "automaton"});
    read.rule = rule(form, field[form.c_str()]);
    if (const auto positions = field.find("positions")) read.positions = positions->wholes();
    if (const auto limits = field.find("promise")) read.promise = promise(*limits);
    return read;
  }

  static Table table(const Claim& claim, const JsonField& field) {
    Table read;
    for (const JsonField& row : field.items()) {
      row.allow_keys({"input", "wanted"});
      Input input = read_token_numbers(row["input"]);
      std::vector<Wanted> wanted = read_wanted(row["wanted"]);
      validate_table_row(claim, input, wanted, read.rows.size());
      if (!read.rows.emplace(std::move(input), std::move(wanted)).second) {
        row.fail("this input is listed twice; list it once");
      }
    }
    return read;
  }

  ExpressionReader expressions_;
};

AveragingUnit read_averaging(const JsonField& field) {
  field.allow_keys({"keys", "subset_size", "tolerance", "queries"});
  const auto queries = std::make_shared<std::map<Subset, std::vector<Rational>>>();
  AveragingUnit unit;
  unit.keys = field["keys"].each(&JsonField::numbers);
  unit.subset_size = field["subset_size"].whole();
  unit.tolerance = field["tolerance"].number();
  unit.query = [queries](const Subset& subset) { return queries->at(subset); };
  validate(unit);
  const std::size_t length = unit.keys.size();
  for (const JsonField& row : field["queries"].items()) {
    row.allow_keys({"subset", "query"});
    Subset subset = row["subset"].wholes();
    std::ranges::sort(subset);
    if (!is_subset_of(unit, subset)) {
      row["subset"].fail(
          fmt::format("give {} different positions from 1 to {}", unit.subset_size, length));
    }
    const auto [entry, is_new] = queries->emplace(std::move(subset), row["query"].numbers());
    if (!is_new) row.fail("this subset is listed twice; list it once");
    if (entry->second.size() != unit.keys[0].size()) {
      row["query"].fail(fmt::format("give it {} numbers, like the keys", unit.keys[0].size()));
    }
  }
  if (queries->size() != binomial(length, unit.subset_size)) {
    field["queries"].fail(fmt::format("it lists {} subsets of {}; list them all", queries->size(),
                                      describe_size(log10_binomial(length, unit.subset_size))));
  }
  return unit;
}

Format read_format(const JsonField& field) {
  field.allow_keys({"name", "fraction_bits"});
  const std::string name = field["name"].text();
  if (lower_case(name) != "fixed") {
    Format named = field["name"].blame([&] { return Format::named(name); });
    field.forbid_keys({"fraction_bits"}, R"(the name "fixed")");
    return named;
  }
  const long bits = field["fraction_bits"].integer();
  return field["fraction_bits"].blame([&] { return Format::fixed(bits); });
}

BuiltInName read_built_in_name(const JsonField& field) {
  field.allow_keys({"construction", "parameters"});
  BuiltInName read{field["construction"].text(), {}};
  for (const JsonField& entry : field["parameters"].items()) {
    const auto [name, value] = entry.two_items(R"(["N", "5"])");
    read.parameters.emplace_back(name.text(), value.text());
  }
  return read;
}

void require_known_version(const JsonField& document) {
  const auto version = document.find("attest_model");
  if (!version) {
    document.fail(
        fmt::format("it is no model file, or lacks its version; start it with \"attest_model\": {}",
                    kModelFileVersion));
  }
  if (version->whole() != kModelFileVersion) {
    version->fail(fmt::format("this attest reads version {}, not {}; {}", kModelFileVersion,
                              version->whole(),
                              version->whole() == 0 ? "correct it" : "upgrade attest"));
  }
}

}  // namespace

ModelDocument read_document(const std::string& text, const Options& options) {
  const Watch watch(at_once(options));
  const nlohmann::json tree = parse_exact_json(text);
  const JsonField document(tree);
  require_known_version(document);
  document.allow_keys({"attest_model", "note", "built_from", "format", "definitions", "model",
                       "task", "averaging"});
  ModelDocument read;
  if (const auto format = document.find("format")) read.format = read_format(*format);
  if (const auto source = document.find("built_from"))
    read.built_from = read_built_in_name(*source);
  if (document.one_of({"model", "averaging"}) == "model") {
    read.subject = ClaimReader(document).claim(document);
  } else {
    document.forbid_keys({"definitions", "task"}, R"(a file with "model")");
    read.subject = read_averaging(document["averaging"]);
  }
  return read;
}

}  // namespace attest
