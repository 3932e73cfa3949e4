# These see only cotan.h, as any host does.
add_executable(quick-start quick_start.c)
target_link_libraries(quick-start PRIVATE cotan)

add_executable(fashion-mnist fashion_mnist.c)
target_link_libraries(fashion-mnist PRIVATE cotan ZLIB::ZLIB m)

add_library(example-plugin MODULE plugin.c)
target_link_libraries(example-plugin PRIVATE cotan-internal)
