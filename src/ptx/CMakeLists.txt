margay_layer(USES support ir)
