margay_layer(USES binary machine ptx sass report)
margay_use_libraries(margay_device xxhash)
