margay_layer(USES support numerics)
