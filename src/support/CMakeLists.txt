margay_layer()
target_link_libraries(margay_support PUBLIC fmt::fmt Threads::Threads)
# Lets the libraries that go into every process take a function without its neighbours' needs.
target_compile_options(margay_support PRIVATE -ffunction-sections -fdata-sections)
