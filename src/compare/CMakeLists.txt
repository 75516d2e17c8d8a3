margay_layer(USES checks)
