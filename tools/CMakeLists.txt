add_executable(tensor-opt tensor-opt/main.c)
target_link_libraries(tensor-opt PRIVATE cotan-internal)
