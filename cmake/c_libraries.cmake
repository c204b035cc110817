# The libraries that ship no CMake package. The build and the installed package both read this.
set(attest_missing_packages "")

# Further arguments are the libraries that this one needs.
function(attest_import_c_library name header debian_package)
  find_path(ATTEST_${name}_INCLUDE_DIR ${header})
  find_library(ATTEST_${name}_LIBRARY ${name})
  if(NOT ATTEST_${name}_INCLUDE_DIR OR NOT ATTEST_${name}_LIBRARY)
    set(attest_missing_packages "${attest_missing_packages} ${debian_package}" PARENT_SCOPE)
  elseif(NOT TARGET attest::${name})
    add_library(attest::${name} UNKNOWN IMPORTED)
    set_target_properties(attest::${name} PROPERTIES
                          IMPORTED_LOCATION "${ATTEST_${name}_LIBRARY}"
                          INTERFACE_INCLUDE_DIRECTORIES "${ATTEST_${name}_INCLUDE_DIR}"
                          INTERFACE_LINK_LIBRARIES "${ARGN}")
  endif()
endfunction()

attest_import_c_library(gmp gmp.h libgmp-dev)
attest_import_c_library(cddgmp cddlib/cdd.h libcdd-dev attest::gmp)
attest_import_c_library(csv csv.h libcsv-dev)
attest_import_c_library(mpfr mpfr.h libmpfr-dev attest::gmp)
attest_import_c_library(mpfi mpfi.h libmpfi-dev attest::mpfr)
