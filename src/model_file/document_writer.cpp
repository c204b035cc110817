#include <fmt/format.h>

#include "model/oracle.hpp"
#include "model/structure.hpp"
#include "model/validate.hpp"
#include "model_file/document.hpp"
#include "model_file/expression_writer.hpp"
#include "model_file/json_field.hpp"
#include "run/job_size.hpp"
#include "run/multiset_order.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

using Tree = nlohmann::ordered_json;

template <class Items, class Write>
Tree list_of(const Items& items, const Write& write) {
  Tree list = Tree::array();
  for (const auto& item : items) list.push_back(write(item));
  return list;
}

Tree numbers_tree(const std::vector<Rational>& numbers) {
  return list_of(numbers, exact_number_json);
}

Tree wanted_tree(const std::vector<Wanted>& wanted) {
  return list_of(wanted, [](const Wanted& output) {
    if (!output) return Tree();
    return output->size() == 1 ? exact_number_json(output->front()) : numbers_tree(*output);
  });
}

Tree table_tree(const Table& table) {
  return list_of(table.rows, [](const auto& row) {
    return Tree{{"input", row.first}, {"wanted", wanted_tree(row.second)}};
  });
}

/// Leaves out whatever is at its default. Models with one text are taken to be one model, so each
/// part is taken apart by a structured binding, and a new field fails to compile here.
class ClaimWriter {
 public:
  explicit ClaimWriter(std::function<Tree(const Expr&)> expression)
      : expression_(std::move(expression)) {}

  [[nodiscard]] Tree model(const Model& given) const {
    const auto& [embedding, layers, readout, token_names, class_names] = given;
    Tree tree = Tree::object();
    if (!token_names.empty()) tree["token_names"] = token_names;
    if (!class_names.empty()) tree["class_names"] = class_names;
    const auto& [table, blank] = embedding;
    tree["embedding"]["table"] =
        list_of(table, [&](const Matrix& tokens) { return matrix(tokens); });
    if (blank) tree["embedding"]["blank"] = vector(*blank);
    tree["layers"] = list_of(layers, [&](const Layer& each) { return layer(each); });
    if (readout == Readout::argmax) tree["readout"] = "argmax";
    return tree;
  }

  /// `tabulated` stands in for a task that has a callback.
  [[nodiscard]] Tree task(const Task& given, const std::optional<Table>& tabulated) const {
    const auto& [length, rule, positions, promise] = given;
    Tree tree{{"length", length ? Tree(*length) : Tree("all")}};
    if (const auto* table = tabulated ? &*tabulated : std::get_if<Table>(&rule)) {
      tree["table"] = table_tree(*table);
    } else if (const auto* exists = std::get_if<Exists>(&rule)) {
      tree["exists"] = {{"arity", exists->arity}, {"conditions", vector(exists->conditions)}};
    } else if (const auto* formula = std::get_if<Formula>(&rule)) {
      tree["formula"]["output"] = vector(formula->output);
      if (!is_one(formula->when)) tree["formula"]["when"] = expression_(formula->when);
    } else {
      const auto& automaton = std::get<Automaton>(rule);
      tree["automaton"] = {{"next", automaton.next}, {"outputs", wanted_tree(automaton.outputs)}};
    }
    if (!positions.empty()) tree["positions"] = positions;
    const auto& [allowed, symmetric_graph, condition, callback] = promise;
    if (!allowed.empty()) tree["promise"]["allowed"] = allowed;
    if (symmetric_graph) tree["promise"]["symmetric_graph"] = true;
    if (condition) tree["promise"]["condition"] = expression_(*condition);
    return tree;
  }

 private:
  static bool is_one(const Expr& given) {
    return as_rational(given) != nullptr && *as_rational(given) == 1;
  }

  [[nodiscard]] Tree vector(const Vector& given) const { return list_of(given, expression_); }

  [[nodiscard]] Tree matrix(const Matrix& given) const {
    return list_of(given, [&](const Vector& row) { return vector(row); });
  }

  [[nodiscard]] Tree affine(const Affine& given) const {
    const auto& [weights, bias] = given;
    Tree tree;
    tree["weights"] = matrix(weights);
    if (!bias.empty()) tree["bias"] = vector(bias);
    return tree;
  }

  [[nodiscard]] Tree affines(const std::vector<Affine>& given) const {
    return list_of(given, [&](const Affine& each) { return affine(each); });
  }

  [[nodiscard]] Tree head(const Head& given) const {
    const auto& [query, keys, values, scale, mask, age_bias, kappa] = given;
    Tree tree{{"query", affine(query)}, {"keys", affines(keys)}, {"values", affines(values)}};
    if (!is_one(scale)) tree["scale"] = expression_(scale);
    if (mask.kind == Mask::Kind::causal) tree["mask"] = "causal";
    if (mask.kind == Mask::Kind::window) tree["window"] = mask.width;
    for (const auto& [age, bias] : age_bias) {
      tree["age_bias"].push_back(Tree::array({age, expression_(bias)}));
    }
    if (kappa) tree["kappa"] = expression_(*kappa);
    return tree;
  }

  [[nodiscard]] Tree layer(const Layer& given) const {
    const auto& [mixer, mlp] = given;
    Tree tree;
    if (const auto* attention = std::get_if<Attention>(&mixer)) {
      const auto& [heads, residual] = *attention;
      tree["heads"] = list_of(heads, [&](const Head& each) { return head(each); });
      if (residual) tree["residual"] = true;
    } else {
      const auto& [steps, initial, blank] = std::get<Recurrence>(mixer);
      tree["steps"] = affines(steps);
      tree["initial"] = vector(initial);
      if (!blank.empty()) tree["blank"] = vector(blank);
    }
    if (!mlp.empty()) tree["mlp"] = vector(mlp);
    return tree;
  }

  std::function<Tree(const Expr&)> expression_;
};

void add_subject(const Claim& claim, const Options& options, Tree& tree) {
  validate(claim);
  std::optional<Table> tabulated;
  if (has_callback(claim.task)) {
    if (!claim.task.length) throw InputError("a function is saved as a table; give one length N");
    const Watch watch(at_once(options));
    tabulated = tabulate(claim);
  }
  // A first pass lists the expressions, since what they share decides how each is written.
  std::vector<Expr> uses;
  const ClaimWriter lister([&](const Expr& used) {
    if (as_rational(used) == nullptr) uses.push_back(used);
    return Tree();
  });
  std::ignore = lister.model(claim.model);
  std::ignore = lister.task(claim.task, tabulated);
  const ExpressionWriter expressions(std::move(uses));
  const ClaimWriter writer(std::cref(expressions));
  if (!expressions.definitions().empty()) tree["definitions"] = expressions.definitions();
  tree["model"] = writer.model(claim.model);
  tree["task"] = writer.task(claim.task, tabulated);
}

void add_subject(const AveragingUnit& unit, const Options& options, Tree& tree) {
  validate(unit);
  MultisetOrder order = subset_order(unit.keys.size(), unit.subset_size);
  const Integer subsets = order.size();
  if (subsets * (unit.subset_size + unit.keys[0].size() + 3) > kMostJsonValues) {
    throw LimitError(fmt::format(
        "the queries of {} subsets are past the limit of {} values in a file; use smaller sizes",
        describe_size(log10_of(subsets)), kMostJsonValues));
  }
  Tree queries = Tree::array();
  for (std::uint64_t rank = 0; rank < subsets; ++rank) {
    require_time_left(options);
    order.seek(rank);
    const Subset subset = as_subset(order.runs());
    queries.push_back({{"subset", subset}, {"query", numbers_tree(query_of(unit, subset))}});
  }
  tree["averaging"] = {{"keys", list_of(unit.keys, numbers_tree)},
                       {"subset_size", unit.subset_size},
                       {"tolerance", exact_number_json(unit.tolerance)}};
  tree["averaging"]["queries"] = std::move(queries);
}

/// Whether it has no more values than `room`, which it uses up.
bool fits_in(const Tree& tree, long& room) {
  if (--room < 0) return false;
  return !tree.is_structured() ||
         std::ranges::all_of(tree, [&](const Tree& child) { return fits_in(child, room); });
}

/// A vector, an expression or any small part takes one line.
void lay_out_tree(const Tree& tree, const std::string& indent, std::string& text) {
  long room = 24;
  if (fits_in(tree, room) || (tree.is_array() && !tree.front().is_structured())) {
    text += tree.dump(-1, ' ', false, Tree::error_handler_t::replace);
    return;
  }
  const std::string deeper = indent + "  ";
  text += tree.is_array() ? "[\n" : "{\n";
  for (auto child = tree.begin(); child != tree.end(); ++child) {
    text += tree.is_array() ? deeper : deeper + '"' + child.key() + "\": ";
    lay_out_tree(*child, deeper, text);
    text += std::next(child) == tree.end() ? "\n" : ",\n";
  }
  text += indent + (tree.is_array() ? ']' : '}');
}

void require_readable_size(const std::string& text, const Options& options) {
  try {
    if (text.size() > kMostModelFileMebibytes << 20U) {
      throw InputError(fmt::format("it is past the limit of {} MiB; use smaller sizes",
                                   kMostModelFileMebibytes));
    }
    const Watch watch(at_once(options));
    std::ignore = parse_exact_json(text);
  } catch (const InputError& refusal) {
    throw LimitError(fmt::format("the model file would not open again: {}", refusal.what()));
  }
}

}  // namespace

std::string document_text(const ModelDocument& document, const Options& options) {
  Tree tree{{"attest_model", kModelFileVersion}};
  if (const auto& source = document.built_from) {
    tree["built_from"]["construction"] = source->name;
    tree["built_from"]["parameters"] = list_of(source->parameters, [](const auto& entry) {
      return Tree::array({entry.first, entry.second});
    });
  }
  if (const auto& format = document.format) {
    tree["format"]["name"] = format->name();
    if (format->kind() == Format::Kind::fixed) {
      tree["format"]["fraction_bits"] = format->fraction_bits();
    }
  }
  std::visit([&](const auto& each) { add_subject(each, options, tree); }, document.subject);
  std::string text;
  lay_out_tree(tree, "", text);
  return text += '\n';
}

std::string write_document(const ModelDocument& document, const Options& options) {
  std::string text = document_text(document, options);
  require_readable_size(text, options);
  return text;
}

bool is_same_subject(const Subject& first, const Subject& second, const Options& options) {
  return document_text({first}, options) == document_text({second}, options);
}

}  // namespace attest
