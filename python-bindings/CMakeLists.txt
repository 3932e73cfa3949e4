find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB core_sources CONFIGURE_DEPENDS core/*.c)
add_library(cotan-python MODULE ${core_sources})
target_compile_definitions(cotan-python PRIVATE Py_LIMITED_API=0x030B0000
  COTAN_VERSION="${PROJECT_VERSION}")
target_link_libraries(cotan-python PRIVATE cotan Python::Module)

# The package runs from the build folder, through links to its source: PYTHONPATH=build/python.
set(package ${PROJECT_BINARY_DIR}/python/cotan)
set_target_properties(cotan-python PROPERTIES OUTPUT_NAME _core PREFIX "" SUFFIX .abi3.so
  C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cotan cotan/[a-z]* cotan/_*.py*)
foreach(entry ${entries})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/cotan/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(cotan-python tensor-opt tensor-run PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS cotan cotan-python tensor-opt tensor-run DESTINATION cotan)
endif()
