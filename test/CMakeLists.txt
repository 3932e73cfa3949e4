pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each *_test.c is a program, linked with the other C files of its folder and of cases/ in it.
file(GLOB_RECURSE test_programs CONFIGURE_DEPENDS *_test.c)
foreach(source ${test_programs})
  get_filename_component(name ${source} NAME_WE)
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(topic ${folder} NAME)
  file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c ${folder}/cases/*.c)
  list(FILTER helpers EXCLUDE REGEX "_test\\.c$")
  if(helpers AND NOT TARGET ${topic}-helpers)
    add_library(${topic}-helpers OBJECT ${helpers})
    target_link_libraries(${topic}-helpers PRIVATE cotan-internal PkgConfig::CMOCKA)
  endif()
  add_executable(${name} ${source})
  if(helpers)
    target_link_libraries(${name} PRIVATE ${topic}-helpers)
  endif()
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE cotan-internal PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS c TIMEOUT 600)
endforeach()

target_compile_definitions(host_test PRIVATE EXAMPLE_PLUGIN="$<TARGET_FILE:example-plugin>")
target_compile_definitions(reference_test PRIVATE REFERENCE="${PROJECT_SOURCE_DIR}/docs/ops.md")
add_dependencies(host_test example-plugin)

find_program(LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_test(NAME lit COMMAND ${LIT} --succinct --verbose --no-progress-bar
  --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR}
  ${CMAKE_CURRENT_SOURCE_DIR})

# The longest start first, and the others share the remaining cores.
set_tests_properties(ops_test PROPERTIES COST 3)
set_tests_properties(random_test programs_test lit PROPERTIES COST 1)
if(COTAN_PYTEST)
  add_test(NAME python COMMAND ${COTAN_PYTEST} --quiet WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES COST 2)
endif()
