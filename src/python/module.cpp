#include "numeric/gmp_memory.hpp"
#include "python/bindings.hpp"
#include "python/keywords.hpp"

namespace {

template <class Error>
void register_error(pybind11::module_& core, const char* name, pybind11::handle base) {
  static const pybind11::handle kType = pybind11::exception<Error>(core, name, base).release();
  pybind11::register_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      const std::string text = attest::in_keywords(error.what());
      const auto message = pybind11::reinterpret_steal<pybind11::object>(
          PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
      PyErr_SetObject(kType.ptr(), message.ptr());
    }
  });
}

}  // namespace

PYBIND11_MODULE(_core, core) {
  core.attr("version") = ATTEST_VERSION;
  attest::throw_when_gmp_runs_out();
  register_error<attest::InputError>(core, "InputError", PyExc_ValueError);
  register_error<attest::LimitError>(core, "LimitError", PyExc_RuntimeError);
  attest::bind_values(core);
  attest::bind_jobs(core);
}
