margay_layer(USES binary machine ptx report)
margay_use_libraries(margay_device xxhash)
