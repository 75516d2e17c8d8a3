margay_layer(USES device)
