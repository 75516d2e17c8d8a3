margay_layer(USES ir)
# Lane functions that cannot be vectorised are still correct as loops.
target_compile_options(margay_machine PRIVATE -Wno-pass-failed -Wno-psabi)
