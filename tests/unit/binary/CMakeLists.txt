margay_unit_test(${MARGAY_LIB_lz4} ${MARGAY_LIB_zstd})
