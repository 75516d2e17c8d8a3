margay_layer()
target_link_libraries(margay_support PUBLIC fmt::fmt Threads::Threads)
