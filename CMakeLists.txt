cmake_minimum_required(VERSION 3.22)
include(cmake/Toolchain.cmake)
project(Cotan VERSION 0.1.0 LANGUAGES C CXX)

option(COTAN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(COTAN_TESTS "Build the tests" ON)
option(COTAN_STATIC "Link LLVM into the library and hide it, as the wheel does" OFF)
option(COTAN_PYTHON "Build the Python package, in python/ of the build folder" ON)
set(COTAN_PYTEST "" CACHE FILEPATH "A pytest that has tools/requirements.txt, for the Python tests")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

find_package(MLIR REQUIRED CONFIG)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBFFI REQUIRED IMPORTED_TARGET libffi)
find_package(dlpack REQUIRED CONFIG)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
  "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wvla;-Wmissing-prototypes;-D_GNU_SOURCE>")
if(EXISTS ${LLVM_TOOLS_BINARY_DIR}/ld.lld)
  add_link_options(--ld-path=${LLVM_TOOLS_BINARY_DIR}/ld.lld)
endif()
if(COTAN_SANITIZE)
  # Only the C code: MLIR's inline functions poison memory when they are instrumented, and its
  # libraries, which are not, would never unpoison it.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C>:-O1;-fsanitize=address,undefined;-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS dialect/*.c lib/*.c)
add_library(cotan SHARED ${sources} dialect/bridge.cpp)
target_include_directories(cotan PUBLIC lib/include PRIVATE . lib)
target_include_directories(cotan SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  set_source_files_properties(dialect/bridge.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti)
endif()
set(llvm_components orcjit passes x86codegen aarch64codegen)
if(COTAN_STATIC)
  include(cmake/Static.cmake)
elseif(LLVM_LINK_LLVM_DYLIB)
  set(llvm_libraries LLVM)
else()
  llvm_map_components_to_libnames(llvm_libraries ${llvm_components})
endif()
target_link_libraries(cotan
  PUBLIC dlpack::dlpack
  PRIVATE -Wl,--whole-archive MLIRCAPIIR -Wl,--no-whole-archive MLIRCAPIConversion MLIRCAPITarget MLIRCAPITransforms
          MLIRCAPIArith MLIRCAPIControlFlow MLIRCAPIFunc MLIRCAPILinalg MLIRCAPILLVM MLIRCAPIMath
          MLIRCAPISCF MLIRCAPITensor MLIRCAPIVector
          MLIRFuncInlinerExtension MLIRBuiltinToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation
          MLIROptLib ${llvm_libraries} PkgConfig::LIBFFI ZLIB::ZLIB Threads::Threads m)
target_link_options(cotan PRIVATE LINKER:--gc-sections LINKER:-Bsymbolic LINKER:--build-id=sha1)

# The tools and tests also use the library's own headers.
add_library(cotan-internal INTERFACE)
target_include_directories(cotan-internal INTERFACE . lib)
target_include_directories(cotan-internal SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_link_libraries(cotan-internal INTERFACE cotan Threads::Threads m)

# For plug-ins that build elsewhere, with a C compiler alone.
list(GET MLIR_INCLUDE_DIRS 0 mlir_headers)
configure_file(cmake/cotan-plugin.pc.in cotan-plugin.pc @ONLY)

add_subdirectory(tools)
add_subdirectory(docs/examples)
if(COTAN_PYTHON)
  add_subdirectory(python-bindings)
endif()
if(COTAN_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
