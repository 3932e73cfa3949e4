# Links LLVM and libffi into the library, and exports none of their symbols. It then runs where
# neither is installed, and beside another LLVM in one process.
llvm_map_components_to_libnames(llvm_libraries ${llvm_components} frontendopenmp)

# MLIR's libraries ask for the shared LLVM, if the distribution builds one.
get_directory_property(imported_targets IMPORTED_TARGETS)
foreach(target ${imported_targets})
  get_target_property(needs ${target} INTERFACE_LINK_LIBRARIES)
  if(LLVM IN_LIST needs)
    list(REMOVE_ITEM needs LLVM)
    set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${needs}")
  endif()
endforeach()

# LLVM's archives ask for this, and Debian's package of them does not bring its headers.
if(LLVM_ENABLE_ZSTD AND NOT TARGET zstd::libzstd_shared)
  find_library(ZSTD_LIBRARY NAMES libzstd.so.1 REQUIRED)
  add_library(zstd::libzstd_shared INTERFACE IMPORTED)
  target_link_libraries(zstd::libzstd_shared INTERFACE ${ZSTD_LIBRARY})
endif()

find_library(LIBFFI_ARCHIVE NAMES libffi_pic.a libffi.a HINTS ${LIBFFI_LIBRARY_DIRS} REQUIRED)
set_target_properties(PkgConfig::LIBFFI PROPERTIES INTERFACE_LINK_LIBRARIES ${LIBFFI_ARCHIVE})

file(WRITE ${PROJECT_BINARY_DIR}/hidden.map "{ local: _Z*; };\n")
target_link_options(cotan PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed LINKER:-z,defs
  LINKER:--version-script=${PROJECT_BINARY_DIR}/hidden.map)
