margay_unit_test()
