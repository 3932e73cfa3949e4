# These see only cotan.h, as any host does.
add_executable(quick-start quick_start.c)
target_link_libraries(quick-start PRIVATE cotan)

find_package(ZLIB)
if(ZLIB_FOUND)
  add_executable(fashion-mnist fashion_mnist.c)
  target_link_libraries(fashion-mnist PRIVATE cotan ZLIB::ZLIB m)
endif()
