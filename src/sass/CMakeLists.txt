margay_layer(USES binary ir)
