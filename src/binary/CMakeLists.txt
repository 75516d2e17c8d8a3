margay_layer(USES support)
margay_use_libraries(margay_binary dw lz4 zstd)
target_compile_options(margay_binary PRIVATE -ffunction-sections -fdata-sections)
