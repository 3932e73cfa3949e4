add_executable(tensor-opt tensor-opt/main.c)
target_link_libraries(tensor-opt PRIVATE cotan-internal)

file(GLOB tensor_run_sources CONFIGURE_DEPENDS tensor-run/*.c)
add_executable(tensor-run ${tensor_run_sources})
target_link_libraries(tensor-run PRIVATE cotan-internal)
