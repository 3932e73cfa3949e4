# Finds LLVM 22 with MLIR, and its clang: the bridge must be compiled as MLIR was, or the two
# disagree on the identities of traits. Runs before project(), which fixes the compilers.
find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config NAMES_PER_DIR
  HINTS ${LLVM_ROOT} ENV LLVM_ROOT ${MLIR_DIR}/../../.. PATH_SUFFIXES bin NO_CACHE)
if(LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --version OUTPUT_VARIABLE llvm_version
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_prefix
    OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

if(NOT LLVM_CONFIG)
  set(missing "llvm-config was not found")
elseif(NOT llvm_version MATCHES "^22\\.")
  set(missing "${LLVM_CONFIG} is version ${llvm_version}")
elseif(NOT MLIR_DIR AND NOT EXISTS ${llvm_prefix}/lib/cmake/mlir/MLIRConfig.cmake)
  set(missing "the LLVM in ${llvm_prefix} has no MLIR")
elseif(NOT CMAKE_CXX_COMPILER AND NOT EXISTS ${llvm_prefix}/bin/clang++)
  set(missing "the LLVM in ${llvm_prefix} has no clang")
endif()
if(missing)
  message(FATAL_ERROR "Cotan needs LLVM 22 with MLIR and clang, but ${missing}.\n"
    "On Debian 12, `make` installs them. Elsewhere, set LLVM_ROOT to where they are installed.")
endif()

set(MLIR_DIR ${llvm_prefix}/lib/cmake/mlir CACHE PATH "The folder of MLIRConfig.cmake")
set(CMAKE_C_COMPILER ${llvm_prefix}/bin/clang CACHE FILEPATH "The C compiler")
set(CMAKE_CXX_COMPILER ${llvm_prefix}/bin/clang++ CACHE FILEPATH "The C++ compiler")
