margay_unit_test(margay_ptx)

# The same tests on the handlers for older processors.
foreach(lacking AVX512F AVX2)
  add_test(NAME machine_without_${lacking} COMMAND machine_test)
  set_tests_properties(
    machine_without_${lacking}
    PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1;GLIBC_TUNABLES=glibc.cpu.hwcaps=-${lacking}")
endforeach()
