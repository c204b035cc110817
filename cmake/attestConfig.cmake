# What find_package(attest) reads. The library is static, so its user links all that it needs.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.71)
find_dependency(fmt)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/c_libraries.cmake")
if(attest_missing_packages)
  set(attest_FOUND FALSE)
  set(attest_NOT_FOUND_MESSAGE "It needs more libraries. On Debian, install${attest_missing_packages}")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/attestTargets.cmake")
