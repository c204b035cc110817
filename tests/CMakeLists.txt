find_package(Catch2 REQUIRED)

# A few units, each with its folders, keep the build short.
attest_sources(core_tests helpers numeric model)
attest_sources(checker_tests check precision constructions)
attest_sources(surface_tests typed lower_bounds model_file coq report cli)
set_source_files_properties(${core_tests} PROPERTIES UNITY_GROUP core)
set_source_files_properties(${checker_tests} PROPERTIES UNITY_GROUP checker)
set_source_files_properties(${surface_tests} PROPERTIES UNITY_GROUP surface)

add_executable(attest_tests ${core_tests} ${checker_tests} ${surface_tests})
attest_configure(attest_tests)
target_include_directories(attest_tests PRIVATE .)
target_compile_definitions(attest_tests PRIVATE ATTEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           ATTEST_SANITIZE="${ATTEST_SANITIZE}")
# Tests spend their time in the library, and compile three times as fast unoptimised.
target_compile_options(attest_tests PRIVATE -O0)
target_precompile_headers(attest_tests PRIVATE helpers/test.hpp)
target_link_libraries(attest_tests PRIVATE attest_commands attest::mpfi fmt::fmt
                      nlohmann_json::nlohmann_json)
if(TARGET Catch2::Catch2WithMain)
  target_link_libraries(attest_tests PRIVATE Catch2::Catch2WithMain)
else() # some builds of Catch2 v2 ship only the header
  file(CONFIGURE OUTPUT catch_main.cpp
       CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  add_library(attest_catch_main OBJECT "${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp")
  target_link_libraries(attest_catch_main PUBLIC Catch2::Catch2)
  target_link_libraries(attest_tests PRIVATE attest_catch_main)
endif()

add_executable(example_majority "${PROJECT_SOURCE_DIR}/examples/majority.cpp")
attest_configure(example_majority)
target_compile_options(example_majority PRIVATE -O0)
target_link_libraries(example_majority PRIVATE attest::attest)
add_test(NAME "the majority example runs" COMMAND example_majority)
set_tests_properties("the majority example runs" PROPERTIES PASS_REGULAR_EXPRESSION
                     "N=101: least 2 bits, stable 9 bits.*N=100: least 2 bits, stable 8 bits")

# Programs that were written against a release. If a line of their output was wrong, give a sed
# script that corrects it after the name, and say why in a comment.
function(attest_add_released_program name)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/data/release-1/programs/${name}.cpp")
  add_executable(released_${name} "${source}")
  attest_configure(released_${name})
  target_compile_options(released_${name} PRIVATE -O0 -Wno-switch) # an enum may gain a value
  target_link_libraries(released_${name} PRIVATE attest::attest)
  add_test(NAME "the released program ${name} keeps its output"
           COMMAND bash -o pipefail -c [["$0" | diff <(sed -e "$2" "$1") -]]
                   $<TARGET_FILE:released_${name}> "${source}.txt" "${ARGN}")
endfunction()
attest_add_released_program(majority)
attest_add_released_program(every_name)

if(ATTEST_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  function(attest_add_pytest name selection)
    add_test(NAME "${name}" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
             COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider -k "${selection}")
    # The cost makes these long ones start first.
    set_tests_properties("${name}" PROPERTIES COST 1000 ENVIRONMENT
      "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PATH=${PROJECT_BINARY_DIR}:$ENV{PATH}")
  endfunction()
  attest_add_pytest("the Python package" "not coq")
  attest_add_pytest("Coq: the Python package" "coq")
endif()

include(Catch)
catch_discover_tests(attest_tests)
