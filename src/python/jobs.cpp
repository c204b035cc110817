// Each job returns the command line's own text and JSON.
#include "check/method.hpp"
#include "jobs/option_ranges.hpp"
#include "jobs/search_job.hpp"
#include "model/structure.hpp"
#include "precision/scaled_family.hpp"
#include "python/interruptible.hpp"
#include "python/keywords.hpp"
#include "report/bound_json.hpp"
#include "report/bound_text.hpp"
#include "report/evaluation_report.hpp"
#include "report/json_report.hpp"
#include "report/sweep_plots.hpp"
#include "report/table.hpp"
#include "report/text_report.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

namespace py = pybind11;

using Report = std::pair<std::string, std::string>;
using MaybePath = std::optional<std::filesystem::path>;
using ConstructionFamily = std::function<Construction(const Rational&)>;

/// In Python the options come first, and the job's own arguments follow.
template <class Result, class... Arguments>
void bind_job(py::module_& core, const char* name, Result (*job)(const Options&, Arguments...)) {
  core.def(name, [job](const PythonOptions& options, Arguments... arguments) {
    return run_interruptibly(options,
                             [&](const Options& watched) { return job(watched, arguments...); });
  });
}

template <class Result>
Result respelt(Result result) {
  result.limit = in_keywords(result.limit);
  return result;
}

void respell(SweepRow& row) {
  for (std::string* text : {&row.problem, &row.precision.limit, &row.tuned.limit}) {
    *text = in_keywords(*text);
  }
  for (CoqVerdict* said : RowProofs::all_of(row.coq)) said->problem = in_keywords(said->problem);
  for (CheckResult& checked : row.checks) checked.limit = in_keywords(checked.limit);
}

Family subjects_of(const ConstructionFamily& family) {
  return [family](const Rational& c) { return family(c).subject; };
}

Construction build_job(const Options& options, const std::string& name,
                       const NamedValues& parameters) {
  return build(name, parameters, options);
}

std::pair<Construction, std::optional<Format>> load_job(const Options& options,
                                                        const std::filesystem::path& path) {
  ModelFile file = load_model(path, options);
  return {std::move(file.construction), file.format};
}

std::monostate save_job(const Options& options, const Construction& construction,
                        const std::optional<Format>& format, const std::filesystem::path& path) {
  save_model({construction, format}, path, options);
  return {};
}

Report check_job(const Options& options, const Construction& construction, const Format& format) {
  CheckResult result = respelt(check(construction.subject, format, options));
  result.margin_limit = in_keywords(result.margin_limit);
  const DeltaReport delta = respelt(delta_to_report(construction.subject, false, options));
  return {check_text(construction, result, delta), check_json(construction, result, delta)};
}

Report precision_job(const Options& options, const Construction& construction,
                     std::optional<long> max_bits) {
  const PrecisionResult result =
      respelt(precision(construction.subject, options, max_bits.value_or(kDefaultMaxBits)));
  return {precision_text(construction, result), precision_json(construction, result)};
}

Report floats_job(const Options& options, const Construction& construction,
                  std::optional<long> max_bits) {
  const FloatPrecisionResult result =
      respelt(float_precision(construction.subject, options, max_bits.value_or(kDefaultMaxBits)));
  return {floats_text(construction, result), floats_json(construction, result)};
}

/// Without a family, the construction is a built-in.
Report tune_job(const Options& options, const Construction& shown, const ConstructionFamily& family,
                std::optional<long> max_bits) {
  const Family subjects =
      family ? subjects_of(family) : temperature_family(shown.name, shown.parameters, options);
  const TunedResult result = respelt(tune_up_to(subjects, options, max_bits));
  return {tuned_text(shown, result), tuned_json(shown, result)};
}

std::pair<Report, std::optional<Construction>> search_job(const Options& options,
                                                          const Construction& given,
                                                          const std::optional<std::string>& file) {
  const WeightSearchResult result = respelt(search_and_save(given, file, options));
  return {{search_text(given, result, file), search_json(given, result, file)},
          result.claim ? std::optional(Construction{given.name, *result.claim}) : std::nullopt};
}

Report prove_job(const Options& options, const Construction& construction,
                 const std::optional<Format>& format, Minimum minimum,
                 const std::filesystem::path& folder, const CoqLimits& limits,
                 std::optional<long> max_bits) {
  ProofResult result =
      respelt(format ? prove(construction, *format, folder, options, limits)
                     : prove(construction, minimum, folder, options, limits, max_bits));
  if (result.minimum_limit) result.minimum_limit = in_keywords(*result.minimum_limit);
  return {proof_text(construction, result), proof_json(construction, result)};
}

Report with_plot_saved(const EvaluationReport& report, const MaybePath& plot,
                       const Options& options) {
  if (plot) save_figure(report.figure.value(), *plot, options.interrupted);
  return {report.text, report.json};
}

Report evaluate_job(const Options& options, const Construction& construction, const Format& format,
                    const TypedRuns& typed, const MaybePath& plot) {
  return with_plot_saved(report_evaluation(construction, format, typed, plot.has_value(), options),
                         plot, options);
}

Report average_job(const Options& options, const Construction& construction, const Format& format,
                   const std::vector<Subset>& subsets, const decltype(AveragingInput::data)& data,
                   const MaybePath& plot) {
  return with_plot_saved(
      report_evaluation(construction, format, AveragingInput{subsets, data}, plot.has_value()),
      plot, options);
}

Sweep table_job(const Options& options, const std::vector<SweepRow>& rows,
                const std::vector<Format>& formats, const std::vector<std::string>& arith_names,
                bool tunes, std::optional<long> max_bits, const MaybePath& proof_folder,
                const CoqLimits& limits) {
  Sweep sweep{.rows = rows, .formats = formats, .tune = tunes, .max_bits = max_bits};
  std::vector<Arith> ariths;
  std::ranges::transform(arith_names, std::back_inserter(ariths), Arith::named);
  sweep.choose_arithmetics(ariths);
  const std::optional<CoqFolder> folder(proof_folder);
  run_sweep(sweep, options);
  if (folder) prove_sweep(sweep, *folder, options, limits);
  std::ranges::for_each(sweep.rows, respell);
  return sweep;
}

Report bound_job(const Options& options, bool attacks, const std::string& name,
                 const NamedValues& parameters,
                 const std::variant<std::monostate, std::filesystem::path, NumberTable>& matrix,
                 const Construction* model, const std::optional<Format>& format,
                 const std::optional<Format>& own_format) {
  Suspect suspect{.format = format, .own_format = own_format};
  if (model != nullptr) suspect.subject = model->subject;
  if (const auto* table = std::get_if<NumberTable>(&matrix)) suspect.matrix = *table;
  if (const auto* path = std::get_if<std::filesystem::path>(&matrix))
    suspect.read_matrix(*path, options);
  const auto reported = [](const auto& result) {
    return Report{report_text(result), report_json(result)};
  };
  if (!attacks) return reported(respelt(check_bound(name, parameters, suspect, options)));
  const auto found = attack_with_bound(name, parameters, suspect, options);
  if (!found)
    throw InputError("there is nothing to attack; `attest bound` lists what each adversary takes");
  return reported(*found);
}

void bind_settings(py::module_& core) {
  core.attr("ARITHMETICS") = Arith::names();
  core.attr("MOST_THREADS") = kMostThreads;
  core.attr("MOST_STATES") = kMostStates;
  core.attr("MOST_SECONDS_OR_GIBIBYTES") = kMostSecondsOrGibibytes;
  core.attr("MOST_FAILING") = kMostFailingInputs;
  core.attr("MOST_ROWS") = kMostSweepRows;
  core.attr("MOST_FRACTION_BITS") = Format::kMostFractionBits;
  core.attr("WORKING_BITS") = std::pair(kLeastWorkingBits, kMostWorkingBits);
  core.attr("LONGEST_INPUT") = kLongestInput;
  py::class_<PythonOptions>(core, "Options")
      .def(py::init())
      .def_readwrite("progress", &PythonOptions::progress)
      .def_readwrite("count", &Options::count)
      .def_readwrite("margin", &Options::margin)
      .def_readwrite("failing", &Options::failing)
      .def_readwrite("least", &Options::least)
      .def_readwrite("kernel", &Options::kernel)
      .def_readwrite("threads", &Options::threads)
      .def_readwrite("max_steps", &Options::max_steps)
      .def_readwrite("max_states", &Options::max_states)
      .def_readwrite("working_bits", &Options::working_bits)
      .def("set_method", [](PythonOptions& options,
                            std::string_view name) { options.method = method_named(name); })
      .def("set_arith", [](PythonOptions& options,
                           std::string_view name) { options.arith = Arith::named(name); })
      .def("set_timeout", [](PythonOptions& options, double seconds) {
        options.deadline = deadline_after(seconds);
      });
  py::enum_<Minimum>(core, "Minimum")
      .value("least", Minimum::least)
      .value("stable", Minimum::stable)
      .value("tuned", Minimum::tuned);
  py::class_<CoqLimits>(core, "CoqLimits")
      .def(py::init([](std::optional<long> seconds, std::optional<std::size_t> gibibytes) {
        CoqLimits limits;
        if (seconds) limits.time = std::chrono::seconds(*seconds);
        if (gibibytes) limits.memory_gibibytes = *gibibytes;
        return limits;
      }));
}

void bind_sweeps(py::module_& core) {
  py::class_<SweepRow>(core, "SweepRow")
      .def(py::init([](const Construction& own, const ConstructionFamily& family) {
        return SweepRow{own.name, own.parameters, own, family ? subjects_of(family) : Family()};
      }));
  core.def("sweep_rows", sweep_rows);
  py::class_<Sweep>(core, "Sweep")
      .def("write",
           [](const Sweep& sweep, const std::string& style) {
             return write_table(sweep, table_style_named(style));
           })
      .def("grid",
           [](const Sweep& sweep) {
             const auto [header, rows, notes, word_columns] = table_grid(sweep);
             return std::tuple(header, rows, notes, word_columns);
           })
      .def("draw", [](const Sweep& sweep, const std::filesystem::path& path, bool grid) {
        require_figure_path(path);
        const Figure figure = grid ? pass_fail_figure(sweep) : precision_figure(sweep);
        run_interruptibly({}, [&](const Options& watched) {
          save_figure(figure, path, watched.interrupted);
          return true;
        });
      });
  core.def("renamed", [](Construction construction, std::string name, NamedValues parameters) {
    construction.name = std::move(name);
    construction.parameters = std::move(parameters);
    construction.origin = Construction::Origin::code;
    return construction;
  });
}

}  // namespace

void bind_jobs(py::module_& core) {
  bind_settings(core);
  bind_sweeps(core);
  bind_job(core, "build", build_job);
  bind_job(core, "load", load_job);
  bind_job(core, "save", save_job);
  bind_job(core, "check", check_job);
  bind_job(core, "precision", precision_job);
  bind_job(core, "float_precision", floats_job);
  bind_job(core, "tune", tune_job);
  bind_job(core, "search", search_job);
  bind_job(core, "prove", prove_job);
  bind_job(core, "evaluate", evaluate_job);
  bind_job(core, "average", average_job);
  bind_job(core, "table", table_job);
  bind_job(core, "bound", bound_job);
}

}  // namespace attest
