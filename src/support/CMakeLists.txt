margay_layer()
target_link_libraries(margay_support PUBLIC fmt::fmt Threads::Threads)
# Lets the libraries that go into every process take a function without its neighbours' needs.
target_compile_options(margay_support PRIVATE -ffunction-sections -fdata-sections)

set(MARGAY_TOOLS ${PROJECT_SOURCE_DIR}/.deps/bin CACHE PATH "The last place to look for tools")
set_source_files_properties(tools.cpp PROPERTIES COMPILE_DEFINITIONS MARGAY_TOOLS="${MARGAY_TOOLS}")
