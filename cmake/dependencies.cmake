# Everything comes from the system. Nothing is downloaded.
find_package(Boost 1.71 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)

# These ship no CMake package. Further arguments are the libraries that this one needs.
function(attest_import_c_library name header)
  find_path(ATTEST_${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(ATTEST_${name}_LIBRARY ${name} REQUIRED)
  add_library(attest::${name} UNKNOWN IMPORTED)
  set_target_properties(attest::${name} PROPERTIES
                        IMPORTED_LOCATION "${ATTEST_${name}_LIBRARY}"
                        INTERFACE_INCLUDE_DIRECTORIES "${ATTEST_${name}_INCLUDE_DIR}"
                        INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

attest_import_c_library(gmp gmp.h)
attest_import_c_library(cddgmp cddlib/cdd.h attest::gmp)
attest_import_c_library(mpfr mpfr.h attest::gmp)
attest_import_c_library(mpfi mpfi.h attest::mpfr)
