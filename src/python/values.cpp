// Values that Python builds and then only hands back.
#include "numeric/default_rounding.hpp"
#include "numeric/machine.hpp"
#include "numeric/operators.hpp"
#include "python/bindings.hpp"

namespace attest {
namespace {

namespace py = pybind11;

template <class Value, class... Fields>
void bind_aggregate(py::module_& core, const char* name) {
  py::class_<Value>(core, name).def(py::init([](Fields... fields) {
    return Value{std::move(fields)...};
  }));
}

void bind_expressions(py::module_& core) {
  bind_aggregate<Expr, Rational>(core, "Node");
  core.def("call_with_default_rounding", [](const py::function& function) {
    const DefaultRounding rounding;
    return function();
  });
  core.def("apply", apply_operator);
  core.def("estimate", [](const Expr& expr) -> std::optional<Rational> {
    constexpr long kShownBits = 128;
    if (!ExprNode::of(expr).is_constant) return {};
    const Computed<Enclosure> known = enclose_constant(expr, kShownBits);
    if (known.trouble != Trouble::none) return {};
    return (known.value.lower() + known.value.upper()) / 2;
  });
}

void bind_models(py::module_& core) {
  using Names = std::vector<std::string>;
  using Affines = std::vector<Affine>;
  bind_aggregate<Affine, Matrix, Vector>(core, "Affine");
  bind_aggregate<Embedding, std::vector<Matrix>, std::optional<Vector>>(core, "Embedding");
  py::class_<Mask>(core, "Mask")
      .def(py::init())
      .def_static("causal", Mask::causal)
      .def_static("window", Mask::window);
  bind_aggregate<Head, Affine, Affines, Affines, Expr, Mask, std::map<long, Expr>,
                 std::optional<Expr>>(core, "Head");
  bind_aggregate<Attention, std::vector<Head>, bool>(core, "Attention");
  bind_aggregate<Recurrence, Affines, Vector, Vector>(core, "Recurrence");
  bind_aggregate<Layer, decltype(Layer::mixer), Vector>(core, "Layer");
  py::class_<Model>(core, "Model")
      .def(py::init([](Embedding embedding, std::vector<Layer> layers, bool argmax, Names tokens,
                       Names classes) {
        return Model{std::move(embedding), std::move(layers),
                     argmax ? Readout::argmax : Readout::value, std::move(tokens),
                     std::move(classes)};
      }));
}

void bind_tasks(py::module_& core) {
  using Lists = std::vector<std::vector<std::size_t>>;
  bind_aggregate<Exists, std::size_t, Vector>(core, "Exists");
  bind_aggregate<Formula, Vector, Expr>(core, "Formula");
  bind_aggregate<Automaton, Lists, std::vector<Wanted>>(core, "Automaton");
  bind_aggregate<Promise, Lists, bool, std::optional<Expr>, decltype(Promise::callback)>(core,
                                                                                         "Promise");
  using Rule = std::variant<Exists, Formula, Automaton, Callback>;
  py::class_<Task>(core, "Task")
      .def(py::init([](std::optional<std::size_t> length, const Rule& rule,
                       std::vector<std::size_t> positions, Promise promise) {
        Task task{length, {}, std::move(positions), std::move(promise)};
        std::visit([&](const auto& form) { task.rule = form; }, rule);
        return task;
      }));
}

template <class Kind>
Construction validated(std::string name, Kind subject) {
  validate(subject);
  return {std::move(name), std::move(subject)};
}

}  // namespace

void bind_values(py::module_& core) {
  bind_expressions(core);
  bind_models(core);
  bind_tasks(core);
  py::class_<Format>(core, "Format")
      .def_static("fixed", Format::fixed)
      .def_static("named", Format::named);
  py::class_<Construction>(core, "Construction")
      .def_readonly("name", &Construction::name)
      .def_readonly("parameters", &Construction::parameters);
  core.def("claim", [](std::string name, Model model, Task task) {
    return validated(std::move(name), Claim{std::move(model), std::move(task)});
  });
  core.def("averaging_unit", [](std::string name, decltype(AveragingUnit::keys) keys,
                                std::size_t size, decltype(AveragingUnit::query) query,
                                Rational tolerance) {
    return validated(std::move(name),
                     AveragingUnit{std::move(keys), size, std::move(query), std::move(tolerance)});
  });
}

}  // namespace attest
