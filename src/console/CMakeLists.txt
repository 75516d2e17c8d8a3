margay_layer(USES binary debug numerics)
margay_use_libraries(margay_console edit)
