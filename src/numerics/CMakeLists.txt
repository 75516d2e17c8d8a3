margay_layer(USES support)
